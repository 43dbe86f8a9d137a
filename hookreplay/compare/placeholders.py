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
_ANY_PLACEHOLDER = re.compile(f"({'|'.join(_FITS)})")
# A search tries the pattern at every position, which can take quadratic time.
_LONGEST_SEARCHED = 65_536


def has_noise(text: str) -> bool:
    return "<noise:" in text


def same_text(expected: str, actual: str) -> bool:
    if expected == actual:
        return True
    return has_noise(expected) and pattern(expected).fullmatch(actual) is not None


def same_value(expected: Any, actual: Any) -> bool:
    """Unlike `==`, this tells 1 from true."""
    if expected == VALUE:
        return jsonvalue.is_number(actual) or actual in (VALUE, MASKED)
    if isinstance(expected, str):
        return isinstance(actual, str) and same_text(expected, actual)
    if isinstance(expected, dict):
        same_keys = isinstance(actual, dict) and expected.keys() == actual.keys()
        return same_keys and all(same_value(item, actual[key]) for key, item in expected.items())
    if isinstance(expected, list):
        same_length = isinstance(actual, list) and len(expected) == len(actual)
        return same_length and all(map(same_value, expected, actual))
    if isinstance(expected, bool) != isinstance(actual, bool):
        return False
    return bool(expected == actual)


def end_of_start(expected: str, actual: str) -> int | None:
    """Where `expected` ends, if `actual` starts with it."""
    if has_noise(expected):
        found = pattern(expected).match(actual)
        if found:
            return found.end()
    elif actual.startswith(expected):
        return len(expected)
    return None


def find(expected: str, actual: str) -> tuple[int, int] | None:
    """Where `expected` first starts and ends within `actual`, if it is there."""
    if has_noise(expected):
        found = pattern(expected).search(actual[:_LONGEST_SEARCHED])
        if found:
            return found.span()
        return None
    start = actual.find(expected)
    if start < 0:
        return None
    return start, start + len(expected)


@lru_cache(maxsize=256)
def pattern(template: str) -> re.Pattern[str]:
    """Matches the texts that fit the template. A placeholder also fits itself, and a masked text."""
    # Literal texts and placeholders take turns, with a literal text, perhaps empty, at either end.
    parts = _ANY_PLACEHOLDER.split(template)
    literals, placeholders = parts[::2], parts[1::2]
    pieces = [re.escape(literals[0])]
    for placeholder, literal in zip(placeholders, literals[1:], strict=True):
        # Each group ends with the text that follows it and is never tried again, so nothing backtracks far.
        following = re.escape(literal[:1])
        pieces.append(f"(?>(?:{placeholder}|{MASKED}|{_FITS[placeholder]})(?={following}))")
        pieces.append(re.escape(literal))
    return re.compile("".join(pieces))
