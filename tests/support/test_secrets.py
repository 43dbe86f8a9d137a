import json

import pytest

from hookreplay.support.secrets import Redactor
from sample_secrets import SECRETS

ORDINARY = [
    "token = get_token(user)",
    'password = os.environ["PASSWORD"]',
    "connect(password=password, max_tokens=4096)",
    "def login(password: str, token: Optional[str] = None)",
    "TOKEN=$(cat file) API_KEY=$API_KEY PWD=/srv/app TOKEN_FILE=/run/token",
    "git checkout 3fa41c09be773fa41c09be773fa41c09be773fa4 && mkdir -p build",
    "/usr/lib/task-runner-configuration-manager/secret_guard.py:12",
    "token=other\npassword = other\nget(password=other)\nPassword: enter it here\nself.password=self.given",
    "pul-request-handling-for-the-configuration-of-all-repositories favicon-ico-converter ghs_report.json",
    "sorted(items, key=len); self.token = self.next_token",
    "http://localhost:8080/a@b git@github.com:org/repo.git",
]


@pytest.mark.parametrize(("template", "secret"), SECRETS)
def test_a_secret_is_found_bare_and_within_json(template, secret):
    for text in (template.format(secret), json.dumps({"command": template.format(secret)})):
        assert secret[-5:] not in Redactor().text(text)


@pytest.mark.parametrize("text", ORDINARY)
def test_code_hashes_and_paths_stay_readable(text):
    assert Redactor().text(text) == text


def test_json_keeps_its_bytes_unless_it_holds_a_secret_and_a_known_value_is_found_anywhere():
    redactor = Redactor(["sesame"])
    assert redactor.output('{"a":"b" }') == '{"a":"b" }'
    assert (
        redactor.output('{"a":"sesame","password":"x"}')
        == '{"a": "[REDACTED:secret]", "password": "[REDACTED:secret]"}'
    )
    assert redactor.text("sesamesesame") == "[REDACTED:secret]" * 2
