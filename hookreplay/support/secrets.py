"""Finding secrets in text. Every pattern takes linear time, since a text can be megabytes long."""

import hashlib
import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any
from urllib.parse import quote

from hookreplay.support import jsonvalue
from hookreplay.support.passphrases import settings_of_several_words
from hookreplay.support.private_keys import key_lines
from hookreplay.support.tokens import token_spans

# Each row: the kind, words of which one must be in the text, and the pattern. Group 1, if any, is the secret.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))"
_ARGUMENT = r"""(?:\\*["'])?((?<=')[^'\n]{1,200}+(?=')|(?<=")[^"\n\\$]{1,200}+(?=\\*")|[^\s"'\\$-][^\s"'\\]*+)"""
_SECRET_PATTERNS = [
    (
        "private-key",
        "private key",
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----(?:[\w\s+/=\\:,]|-(?!----))*+(?:-----END [A-Z ]++-----)?",
    ),
    ("private-key", "key-data", r"""key-data\\*+["']?[:= ] ?\\*+["']?([A-Za-z0-9+/]{16,}+={0,2})"""),
    ("private-key", "age-secret", r"AGE-SECRET-KEY-1[A-Z0-9]{20,}"),
    ("aws-key", "akia|asia|abia|acca", _START + r"A(?:[KSB]IA|CCA)[A-Z0-9]{16}\b"),
    ("github-token", "gh|github_pat_", _START + r"(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,})"),
    # An app's token may also be its id and a JWT.
    ("github-token", "ghs_", _START + r"ghs_(?=[\w.-]{36})[\w-]++(?:\.[\w-]++)*+"),
    ("gitlab-token", "glpat-|glrt-|gldt-", r"gl(?:pat|rt|dt)-[\w-]{16,}+(?:(?:\.[0-9a-z]{2})?\.[0-9a-z]{9}\b)?"),
    ("api-key", "q~", r"(?<![\w~.])[\w~.]{3}\dQ~[\w~.-]{31,34}"),  # Microsoft Entra
    ("api-key", ".atlasv1.", r"[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{60,}"),  # Terraform
    ("api-key", "pat", _START + r"pat[A-Za-z0-9]{14}\.[0-9a-f]{64}"),  # Airtable
    ("webhook", ".webhook.office.com", r"\.webhook\.office\.com/webhookb2/([\w@/-]{36,})"),
    ("slack-token", "xox|xapp-", _START + r"(?:xox[a-z]|xapp)-[\w-]{10,}"),
    (
        "webhook",
        "hooks.slack|/api/webhooks/",
        r"(?:hooks\.slack\.com/\w+|discord\w*\.com/api/webhooks)/([\w/-]{16,})",
    ),
    ("stripe-key", "k_live_|k_test_|whsec_", _START + r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{10,}"),
    ("api-key", "sk-", _START + r"sk-(?:(?:ant|proj|or|svcacct|admin)-[\w-]{16,}|[A-Za-z0-9]{20,})"),
    ("google-key", "aiza|ya29.|gocspx-", _START + r"(?:AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,})"),
    ("jwt", "eyj", r"(?:(?<![\w-])|(?<=\\[nrt]))eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+"),
    ("registry-token", "npm_|pypi-|dckr_", r"npm_[A-Za-z0-9]{30,}|pypi-[\w-]{40,}|dckr_pat_[\w-]{20,}"),
    ("api-key", "hf_|gsk_|xai-", _START + r"(?:hf_|gsk_|xai-)[A-Za-z0-9]{30,}"),
    ("api-key", "sg.", _START + r"SG\.[\w-]{16,64}\.[\w-]{16,}"),
    ("api-key", "sk|dop_v1_|shp|dapi", _START + r"(?:SK|dop_v1_|shp(?:at|ss|ca)_|dapi)[0-9a-f]{32,}"),
    ("api-key", "hvs.|lin_api_", _START + r"(?:hvs\.|lin_api_)[\w-]{24,}"),
    ("bot-token", ":aa", r"\d{8,10}:AA[\w-]{30,}"),
    (
        "authorization",
        "authorization",
        r"""(?i)authorization\\*+["']?[:=] ?\\*+["']?(?:bearer|basic|token|digest) ([\w.~+/=-]{6,})""",
    ),
    ("authorization", "bearer ", r"(?i)\bbearer ((?=[a-z_.-]{0,40}\d)[\w.~+/=-]{16,})"),
    ("cookie", "cookie: ", r"""(?i)\bcookie: (\w{1,60}=[^\n"'\\]++)"""),
    ("password", "://", r"""://[^/\s:@"']{0,200}+:([^/\s"'$\{][^/\s"']{0,200})@"""),
    ("password", "--", r"--(?:[a-z]{1,12}-)?(?:password|passphrase|token|secret|api-key) " + _ARGUMENT),
    ("password", "mysql|mariadb", r"\b(?:mysql\w{0,8}|mariadb)\b[^\n|;]{0,200}? -p" + _ARGUMENT),
    ("password", "sshpass|login", r"\b(?:sshpass|login\b[^\n|;]{0,200}?) -p ?" + _ARGUMENT),
    ("password", "redis-cli", r"\bredis-cli\b[^\n|;]{0,200}? -a " + _ARGUMENT),
    (
        "password",
        "curl",
        r"""\bcurl\b[^\n|;]{0,400}? (?:-u|--user)[ =]?\\*+["']?[^\s:"']{1,200}+:""" + _ARGUMENT,
    ),
    ("password", "machine ", r"\blogin \S{1,100}+\s+password " + _ARGUMENT),
    ("password", "secret_access_key ", r"secret_access_key ([\w/+]{30,})"),
    ("password", "password |identified by", r"(?i)\b(?:with password|identified by) '([^'\n]{1,200})'"),
]
_PATTERNS_BY_WORD: dict[str, list[tuple[str, str]]] = {}
for _kind, _words, _pattern in _SECRET_PATTERNS:
    for _word in _words.split("|"):
        _PATTERNS_BY_WORD.setdefault(_word, []).append((_kind, _pattern))
# Most of them are never needed.
_compiled = cache(re.compile)

_SECRET_NAME = re.compile(
    r"""(?i:passw(?:or)?d|passphrase|secret|credential|token(?![a-z])
          |(?:api|access|private|account|signing|encryption|license|master)[_-]?key)
      | (?:^|_)(?:KEY|PASS|PAT|AUTH|COOKIE|DSN|WEBHOOK)(?:_|$) | (?i:[_-](?:pwd|pass|auth)$)""",
    re.VERBOSE,
)
_A_QUANTITY = re.compile(r"(?i)(?:count|limit|budget|length|size|usage|ttl)$")
_ABOUT_A_SECRET = re.compile(r"(?i)(?:file|path|dir|name|[_-]id|type|url|env|var|pattern|mode|guard|stdin)s?$")
_NAME_WORDS = ("pass", "pwd", "secret", "credential", "token", "key", "auth", "pat", "cookie", "dsn")
_ASSIGNED = re.compile(r"""(?<![\w-])([\w-]{3,64}+)(?:\\*+["']\]?)?+([ \t]{0,20}(?::=|=>|=(?!=)|:(?!:))[ \t]{0,20})""")
_QUOTED = re.compile(r"""(\\*+["'])((?:(?!\1)[^\n]){1,2000}+)\1""")
_BARE = re.compile(r"""(?:[^\s"'\\,;&)}`]|,(?=\w++[^=]|\w++$)){1,2000}+""")
_NAMED_VALUE = re.compile(r"""name\\*+["']?: *\\*+["']?(\w{3,64}+)(?:[\s,"'\\]|(?<=\\)n){1,40}+value\\*+["']?: *""")
# As in `token == "…"`, `getenv("TOKEN", "…")` and `env.TOKEN || "…"`. A digit tells the value from a word.
_COMPARED_OR_DEFAULT = re.compile(
    r"""(?<![\w-])([\w-]{3,64}+)["'\])}]{0,3} ?(?:[=!]==?|,|\|\||\?\?|or) ?"""
    r"""["']?((?=[^\s"'`]{0,200}\d)[\w+/=~@#!-]{8,}+)(?![.(\[])"""
)
# One base64 key in 64 starts with a slash. Unlike a path, it keeps changing to upper case within its words.
KEY_LIKE_A_PATH = r"/(?=[A-Za-z\d/+=]{11,200}$)(?>.*?[a-z\d][A-Z]){2}"
_NOT_A_VALUE = re.compile(
    r"""\$[({] | \$[A-Z_][A-Z_\d]*$ | \$[a-z_]+$ | \$\d$ | <[\w -]*>$ | \{[{\w.]*\}*$ | \{\{ | %[(s] | %\w+%$
      | \[REDACTED | [\[(](?:$|[\])])
      | (?i:true|false|null|none|str|string|\d{1,3}|\*+)$
      | <noise: | \d+\.\.\d+>  # A baseline's placeholder, and the end of `<noise:token:6..8>`.
    """
    + rf"| (?!{KEY_LIKE_A_PATH}) [~.]{{0,2}}/[\w./-]{{0,60}}$",
    re.VERBOSE,
)
_CODE = re.compile(r"[A-Za-z_.]+(?:$|:$)|[\w.]+[(\[]|[a-z]+\.[a-z_]\w*$")
_CALL = re.compile(r"[\w.]+[(\[]")
_KEY_HEADER = re.compile(r"-----BEGIN [A-Z ]++-----")
_ENCODED = re.compile(r"\+?([A-Za-z0-9+/]++={0,2})")
_MARK = re.compile(r"\[REDACTED(?::[\w-]{1,20})?\]")
_PASSPHRASE_WORDS = ("pass", "pwd", "secret", "token", "key")
# Not `Password: enter it here`, which is prose.
_PASSWORD_KEY = re.compile(r"pass(?:word|phrase)$|PASS(?:WORD|PHRASE)$")
# As a whole argument, it needs no scheme such as `Bearer` to be known for a header.
_HEADER_ARGUMENT = re.compile(r"(?i)(?:-H|--header=)?(?:proxy-)?authorization: *+(?:[a-z]++ )?+(?!\[REDACTED)(.++)")
_COMMAND_KEYS = ("command", "cmd")
_SHORTEST_KNOWN = 6
# Fewer characters of a secret say little, and match by chance.
_SHORTEST_CUT = 4

Mark = Callable[[str, str], str]
Span = tuple[int, int, str]
"""The start, end and kind of a secret."""


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name)) and not _A_QUANTITY.search(name)


def secrets_among(variables: Mapping[str, str]) -> list[str]:
    """The values that their names show to be secret. A path or a switch, as in `TOKEN_FILE`, is none."""
    return [value for name, value in variables.items() if _holds_secret(name, value)]


def by_kind(kind: str, secret: str) -> str:
    return f"[REDACTED:{kind}]"


def by_digest(kind: str, secret: str) -> str:
    """For a baseline, which must notice that a secret changed."""
    return f"[REDACTED:{hashlib.sha256(secret.encode(errors='replace')).hexdigest()[:8]}]"


def masked_in_code(code: str) -> str:
    """Masks what code compares a secret with, or falls back on. A `Redactor` finds what is assigned to one."""

    def masked(found: re.Match[str]) -> str:
        if not _names_a_secret(found[1]):
            return found[0]
        return found[0].removesuffix(found[2]) + by_kind("secret", found[2])

    return _COMPARED_OR_DEFAULT.sub(masked, code)


class Redactor:
    """Puts a mark in the place of each secret, which it knows by its shape, its name or its value."""

    def __init__(self, known: Iterable[str] = (), mark: Mark = by_kind) -> None:
        """`known` are values that are secret wherever they stand."""
        values = {value for value in known if len(value) >= _SHORTEST_KNOWN}
        self._known = {spelling for value in values for spelling in _spellings(value)}
        self._mark = mark

    def text(self, text: str, *, is_command: bool = False) -> str:
        """In a text that `is_command`, the words after `PASSWORD=x` are what runs, and stay."""
        return self._text(text, is_command, key_parts=())

    def known_values(self, text: str) -> str:
        """Leaves alone what only looks like a secret."""
        return self._marked(text, [], list(self._known_spans(text)))

    def value(self, value: Any) -> Any:
        # A key's lines may be strings of their own, as in a patch, and only together show what they are.
        joined = "\n".join(jsonvalue.strings(value))
        key_parts = {joined[start:end] for start, end in key_lines(joined)}
        return self._within(value, "", key_parts, is_command=False)

    def output(self, text: str) -> str:
        """For a text that may be JSON, whose escapes would hide a secret's edges."""
        value = jsonvalue.parse_structure(text)
        if value is None:
            return self.text(text)
        return text if (redacted := self.value(value)) == value else jsonvalue.as_output(redacted)

    def _within(self, value: Any, key: str, key_parts: Collection[str], *, is_command: bool) -> Any:
        is_command = is_command or key in _COMMAND_KEYS
        if isinstance(value, dict):
            # As in a container's environment: {"name": "DB_PASSWORD", "value": …}.
            named = jsonvalue.text_at(value, "name")
            names = jsonvalue.map_strings(dict.fromkeys(value), self.text)
            items = [
                self._within(item, named if name == "value" else name, key_parts, is_command=False)
                for name, item in value.items()
            ]
            redacted = dict(zip(names, items, strict=True))
            arguments = value.get("arguments")
            if isinstance(arguments, list | tuple) and all(isinstance(argument, str) for argument in arguments):
                program = jsonvalue.text_at(value, "program")
                redacted["arguments"] = type(arguments)(self._arguments(program, arguments, key_parts))
            return redacted
        if isinstance(value, list | tuple):
            return type(value)(self._within(item, "", key_parts, is_command=is_command) for item in value)
        if isinstance(value, str | int) and _holds_secret(key, str(value)):
            return self._mark("secret", str(value))
        return self._text(value, is_command, key_parts) if isinstance(value, str) else value

    def _arguments(self, program: str, arguments: Sequence[str], key_parts: Collection[str]) -> Iterator[str]:
        for argument, spans in zip(arguments, _spans_in_arguments(program, arguments), strict=True):
            yield self._text(argument, False, key_parts, spans)

    def _text(self, text: str, is_command: bool, key_parts: Collection[str], from_outside: Sequence[Span] = ()) -> str:
        """`from_outside` are the secrets in it that only its neighbours show."""
        if len(text) < _SHORTEST_KNOWN and not (key_parts or from_outside):
            return text
        shapes = [*found_in(text), *from_outside]
        if self._mark is by_kind:
            shapes = [_without_words_after_a_header(text, span) for span in shapes]
        others = [*self._known_spans(text), *self._passphrase_spans(text, is_command)]
        others += [(start, end, "private-key") for start, end in key_lines(text)]
        if key_parts:
            others += [(*run.span(1), "private-key") for run in _ENCODED.finditer(text) if run[1] in key_parts]
            others += [(*run.span(), "private-key") for run in _ENCODED.finditer(text) if run[0] in key_parts]
        return self._marked(text, shapes, others)

    def _marked(self, text: str, shapes: list[Span], others: list[Span]) -> str:
        """Where two start together the shape goes first, so that its digest is the same whichever values are known."""
        ranked = [(start, 0, -end, kind) for start, end, kind in shapes]
        ranked += [(start, 1, -end, kind) for start, end, kind in others]
        pieces, done = [], 0
        for start, _, negated_end, kind in sorted(ranked, key=lambda span: span[:3]):
            end = -negated_end
            if start >= done:
                pieces += [text[done:start], self._mark(kind, text[start:end])]
            elif end > done and self._mark is not by_kind:
                # The rest of a longer secret needs a digest too, or a change in it would go unseen.
                pieces.append(self._mark(kind, text[done:end]))
            done = max(done, end)
        return "".join([*pieces, text[done:]])

    def _known_spans(self, text: str) -> Iterator[Span]:
        marks = [found.span() for found in _MARK.finditer(text)] if self._known else []
        inside_marks = {position for start, end in marks for position in range(start, end)}
        yield from (span for span in _occurrences(self._known, text, "secret") if span[0] not in inside_marks)
        if text.endswith("…"):
            # A summary may have been cut in the middle of a value.
            end = len(text) - 1
            for value in self._known:
                start = text.find(value[:_SHORTEST_CUT], max(end - len(value), 0))
                if start >= 0 and value.startswith(text[start:end]):
                    yield start, end, "secret"

    def _passphrase_spans(self, text: str, is_command: bool) -> Iterator[Span]:
        if not any(map(text.casefold().__contains__, _PASSPHRASE_WORDS)):
            return
        for found in settings_of_several_words(text, is_command=is_command):
            name, first = found["name"], found["first"]
            if not _names_a_secret(name) or (found["sign"] != "=" and not _PASSWORD_KEY.search(name)):
                continue
            if not _NOT_A_VALUE.match(first):
                yield found.start("first"), found.end("rest"), "secret"
            elif _MARK.fullmatch(first) and self._mark is not by_kind:
                # A stored baseline may have a digest for the first word alone.
                yield *found.span("rest"), "secret"


def _spans_in_arguments(program: str, arguments: Sequence[str]) -> Iterator[list[Span]]:
    """Yields each argument's secrets as the whole command shows them: in `--token X`, only the flag gives X away."""
    line = program
    starts = []
    for argument in arguments:
        quote_mark = "'" if " " in argument else ""
        line += f" {quote_mark}"
        starts.append(len(line))
        line += argument + quote_mark
    in_line = list(found_in(line))
    for before, argument, offset in zip(["", *arguments], arguments, starts, strict=False):
        spans = []
        for start, end, kind in in_line:
            if offset <= start < offset + len(argument):
                spans.append((start - offset, min(end - offset, len(argument)), kind))
        follows_a_flag = before.startswith("-") and "=" not in before and not argument.startswith("-")
        if follows_a_flag and _holds_secret(before, argument):
            spans.append((0, len(argument), "secret"))
        header = _HEADER_ARGUMENT.match(argument)
        if header:
            spans.append((*header.span(1), "authorization"))
        yield spans


def _spellings(value: str) -> set[str]:
    """As it stands in plain text, in JSON and in a URL."""
    in_json = (json.dumps(value, ensure_ascii=is_ascii)[1:-1] for is_ascii in (True, False))
    return {value, *in_json, quote(value, safe="", errors="replace")}


def _occurrences(values: Iterable[str], text: str, kind: str) -> Iterator[Span]:
    for value in values:
        if value in text:
            yield from ((*found.span(), kind) for found in re.finditer(re.escape(value), text))


def _without_words_after_a_header(text: str, span: Span) -> Span:
    """What follows a key's first line may be a command, if no last line closes it. `key_lines` finds any body."""
    start, end, kind = span
    header = _KEY_HEADER.match(text, start)
    if header and text.find("-----END ", start, end) < 0:
        return start, header.end(), kind
    return span


def _holds_secret(name: str, value: str) -> bool:
    return bool(value.strip()) and _names_a_secret(name) and not _NOT_A_VALUE.match(value)


def found_in(text: str) -> Iterator[Span]:
    """The start, end and kind of each secret. They can overlap."""
    lower = text.lower()
    words = filter(lower.__contains__, _PATTERNS_BY_WORD)
    for kind, source in dict.fromkeys(row for word in words for row in _PATTERNS_BY_WORD[word]):
        pattern = _compiled(source)
        spans = (found.span(pattern.groups) for found in pattern.finditer(text))
        yield from ((start, end, kind) for start, end in spans if not text.startswith("[REDACTED", start))
    for start, end in token_spans(text):
        yield start, end, "api-key"
    if any(map(lower.__contains__, _NAME_WORDS)):
        for found in _ASSIGNED.finditer(text):
            if span := _names_a_secret(found[1]) and _assigned_value(found):
                yield *span, "secret"
        for found in _NAMED_VALUE.finditer(text) if "value" in text else ():
            value = _names_a_secret(found[1]) and (_QUOTED.match(text, found.end()) or _BARE.match(text, found.end()))
            if value:
                yield *value.span(value.lastindex or 0), "secret"


@lru_cache(maxsize=4096)
def _names_a_secret(name: str) -> bool:
    return is_secret_name(name) and not _ABOUT_A_SECRET.search(name)


def _assigned_value(assignment: re.Match[str]) -> tuple[int, int] | None:
    """The start and end of what follows `NAME=`. None if that is a placeholder or code."""
    quoted = _QUOTED.match(assignment.string, assignment.end())
    if quoted:
        return None if _NOT_A_VALUE.match(quoted[2]) else quoted.span(2)
    bare = _BARE.match(assignment.string, assignment.end())
    if not bare or _NOT_A_VALUE.match(bare[0]):
        return None
    if not _CODE.match(bare[0]):
        return bare.span()
    # It could be a variable in a program, so it counts only where it stands as no program would have it.
    if _is_in_shell_or_url(assignment) and not _CALL.match(bare[0]):
        return bare.span()
    if _is_password_setting(assignment, bare):
        return bare.span()
    return None


def _is_in_shell_or_url(assignment: re.Match[str]) -> bool:
    """As in `TOKEN=word`, `--token=word` and `?token=word`."""
    name, sign = assignment.groups()
    is_in_query = assignment.string.endswith(("?", "&", ";"), 0, assignment.start())
    return sign == "=" and (name.isupper() or name.startswith("--") or is_in_query)


def _is_password_setting(assignment: re.Match[str], value: re.Match[str]) -> bool:
    """As in `password: word`, but neither `password=password`, which is code, nor `password: enter it here`."""
    name, sign = assignment[1].lower(), assignment[2]
    if sign not in ("=", ": ") or "pass" not in name:
        return False
    if not value[0].isalpha() or value[0].lower() in name:
        return False
    following = value.string[value.end() : value.end() + 1]
    if following == " ":
        return sign == "="
    return following in ("", "\n", "\r", "\\", '"')
