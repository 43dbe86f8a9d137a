"""Texts and JSON values in which `<noise:…>` stands for a word that varies from run to run."""

import re
from functools import lru_cache
from typing import Any

from hookreplay.support import jsonvalue

NUMBER, WORD, TEXT, VALUE = "<noise:number>", "<noise:word>", "<noise:text>", "<noise:value>"
MASKED = "<masked>"
NUMBER_LIKE = (
    r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?"
    r"|\d\d?:\d\d:\d\d(?:[.,]\d+)?|\d++(?:\.\d++(?:e-\d+)?)?"
)
UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_FITS = {NUMBER: NUMBER_LIKE, WORD: rf"{UUID}|\w+", TEXT: r"\S+"}
_ANY = re.compile(f"({'|'.join(_FITS)})")


def has_noise(text: str) -> bool:
    return "<noise:" in text


def same_text(expected: str, actual: str) -> bool:
    return expected == actual or (has_noise(expected) and bool(pattern(expected).fullmatch(actual)))


def same_value(expected: Any, actual: Any) -> bool:
    """Unlike `==`, this tells 1 from true."""
    if isinstance(expected, str):
        if expected == VALUE:
            return jsonvalue.is_number(actual) or actual in (VALUE, MASKED)
        return isinstance(actual, str) and same_text(expected, actual)
    if isinstance(expected, dict):
        same_keys = isinstance(actual, dict) and expected.keys() == actual.keys()
        return same_keys and all(same_value(item, actual[key]) for key, item in expected.items())
    if isinstance(expected, list):
        same_length = isinstance(actual, list) and len(expected) == len(actual)
        return same_length and all(map(same_value, expected, actual))
    return isinstance(expected, bool) == isinstance(actual, bool) and bool(expected == actual)


def end_of_start(expected: str, actual: str) -> int | None:
    """Where `expected` ends, if `actual` starts with it."""
    if not has_noise(expected):
        return len(expected) if actual.startswith(expected) else None
    found = pattern(expected).match(actual)
    return found.end() if found else None


def find(expected: str, actual: str) -> tuple[int, int] | None:
    if not has_noise(expected):
        start = actual.find(expected)
        return None if start < 0 else (start, start + len(expected))
    found = pattern(expected).search(actual[:65536])
    return found.span() if found else None


@lru_cache(maxsize=256)
def pattern(template: str) -> re.Pattern[str]:
    parts = _ANY.split(template)
    pieces = []
    for at, part in enumerate(parts):
        if at % 2 == 0:
            pieces.append(re.escape(part))
        else:
            # Each group ends with the text that follows it and is never tried again, so nothing backtracks far.
            following = re.escape(parts[at + 1][:1])
            pieces.append(f"(?>(?:{part}|{MASKED}|{_FITS[part]})(?={following}))")
    return re.compile("".join(pieces))
