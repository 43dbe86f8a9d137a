"""Sets of characters such as `[^[:space:];]`, put into Python's syntax."""

import re
from collections.abc import Callable

_POSIX_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "ascii": r"\x00-\x7f",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r"\s",
    "upper": "A-Z",
    "word": r"\w",
    "xdigit": "0-9a-fA-F",
}
POSIX_CLASS = r"\[:[a-z]+:\]"
ESCAPE = r"\\(?:[pPxuN]\{[^}]*\}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|x[0-9a-fA-F]{2}|[0-7]{1,3}|.)"


def translate_set(inside: str, member: str, translate_escape: Callable[[str], str] = re.escape) -> str:
    """`inside` stands between the brackets, and `member` is the dialect's pattern for one of its members."""
    negation = "^" if inside.startswith("^") else ""
    members = []
    for found in re.finditer(f"({member})(?:-({member}))?", inside.removeprefix("^"), re.DOTALL):
        ends = [_translate_member(end, translate_escape) for end in found.groups() if end]
        # Beside a class, as in [\w-.], a dash makes no range.
        has_class = any(re.fullmatch(r"\\[dDsSwW]|.+-.+", end) for end in ends)
        dash = r"\-" if has_class else "-"
        members.append(dash.join(ends))
    return f"[{negation}{''.join(members)}]"


def _translate_member(member: str, translate_escape: Callable[[str], str]) -> str:
    if member.startswith("[:"):
        if member[2:-2] not in _POSIX_CLASSES:
            raise re.error(f"unknown class {member}")
        return _POSIX_CLASSES[member[2:-2]]
    if len(member) > 1:
        return translate_escape(member)
    return re.escape(member)
