"""Services whose tokens can be known by how they start. The list was checked against the providers of gitleaks."""

import re
from functools import cache

_ALNUM = "A-Za-z0-9"
_HEX = "a-fA-F0-9"
_URL_SAFE = r"\w-"
_BASE64 = r"\w+/=-"

# Each row: the service, its prefixes, the characters that follow, and the fewest of them.
# A body that may hold `_` or `-` needs a rarer prefix or more length, or it would fit names in code.
_SERVICES = (
    ("1Password", "ops_eyJ", _BASE64, 100),
    ("Adobe", "p8e-", _ALNUM, 32),
    ("Alibaba Cloud", "LTAI", _ALNUM, 20),
    ("Amazon Bedrock", "ABSK bedrock-api-key-", _BASE64, 60),
    ("Artifactory", "AKCp cmVmd", _ALNUM, 59),
    ("Atlassian", "ATATT3 ATCTT3", _BASE64, 100),
    ("Brevo", "xkeysib-", _URL_SAFE, 64),
    ("Clojars", "CLOJARS_", _ALNUM, 60),
    ("DigitalOcean", "doo_v1_ dor_v1_", _HEX, 64),
    ("Doppler", "dp.pt.", _ALNUM, 40),
    ("Duffel", "duffel_test_ duffel_live_", _BASE64, 43),
    ("Dynatrace", "dt0c01.", r"\w.", 80),
    ("EasyPost", "EZAK EZTK", _ALNUM, 54),
    ("Facebook", "EAAM EAAC", _ALNUM, 100),
    ("Flutterwave", "FLWSECK- FLWSECK_TEST-", _URL_SAFE, 12),
    ("Fly.io", "fo1_ fm1a_ fm1r_ fm2_", _BASE64, 43),
    ("Frame.io", "fio-u-", _BASE64, 64),
    ("GitLab", "glcbt- glffct- glft- glimt- glagent- gloas- glptt- glsoat- GR1348941", _URL_SAFE, 20),
    ("Grafana", "glc_ glsa_ eyJrIjoi", _BASE64, 32),
    ("Heroku", "HRKU-", _URL_SAFE, 36),
    ("Hugging Face", "api_org_", _ALNUM, 34),
    ("Infracost", "ico-", _ALNUM, 32),
    ("Notion", "ntn_", _ALNUM, 40),
    ("OpenShift", "sha256~", _URL_SAFE, 43),
    ("Perplexity", "pplx-", _ALNUM, 40),
    ("PlanetScale", "pscale_tkn_ pscale_oauth_ pscale_pw_", r"\w=.-", 32),
    ("Postman", "PMAK-", _URL_SAFE, 59),
    ("Prefect", "pnu_", _ALNUM, 36),
    ("Pulumi", "pul-", _HEX, 40),
    ("ReadMe", "rdme_", _ALNUM, 70),
    ("RubyGems", "rubygems_", _HEX, 48),
    ("Scalingo", "tk-us-", _URL_SAFE, 48),
    ("Sentry", "sntrys_ sntryu_", _BASE64, 60),
    ("SettleMint", "sm_aat_ sm_pat_ sm_sat_", _ALNUM, 16),
    ("Shippo", "shippo_live_ shippo_test_", _HEX, 40),
    ("Shopify", "shppa_", _HEX, 32),
    ("Sourcegraph", "sgp_", r"\w", 40),
    ("Square", "sq0atp- sq0csp-", _URL_SAFE, 22),
    ("Stripe", "sk_prod_ rk_prod_", _ALNUM, 10),
    ("Vault", "hvb.", _URL_SAFE, 100),
)


@cache
def _any_token() -> re.Pattern[str]:
    """One pass for all services. Each choice starts with a plain letter, so that `re` can skip ahead to those."""
    choices = []
    for _, prefixes, characters, fewest in _SERVICES:
        for prefix in prefixes.split():
            literal = re.escape(prefix)
            starts_a_word = rf"(?:(?<![{_ALNUM}]{literal})|(?<=\\[nrt]{literal}))"
            choices.append(f"{literal}{starts_a_word}[{characters}]{{{fewest},}}+")
    return re.compile("|".join(choices))


# No token is shorter. Ordinary text has few such runs, and only they are searched for the prefixes.
_LONG_RUN = re.compile(r"(?<![\w+/=.~-])[\w+/=.~-]{18,}+", re.ASCII)


def token_spans(text: str) -> list[tuple[int, int]]:
    spans = []
    for run in _LONG_RUN.finditer(text):
        spans += [found.span() for found in _any_token().finditer(text, *run.span())]
    return spans
