"""Texts and JSON values in which `<noise:…>` stands for a word that varies from run to run."""

import re
from collections import Counter
from functools import lru_cache
from typing import Any

from hookreplay.compare import kinds
from hookreplay.support import jsonvalue

VALUE = "<noise:value>"
"""Any JSON number. With a kind after `value:`, a JSON number of that kind."""
MASKED = "<masked>"
PLACEHOLDER = re.compile(f"<noise:({kinds.KIND})>")
VALUE_OF_A_KIND = re.compile(f"<noise:value:({kinds.KIND})>")
# The kinds that are wide enough to hold the narrower ones, when one baseline meets another.
_WIDE_KINDS = ("number", "word", "text")
# A search tries the pattern at every position, which can take quadratic time.
_LONGEST_SEARCHED = 65_536


def placeholder(kind: str) -> str:
    return f"<noise:{kind}>"


def lasting(text: str, *, clock_moves: bool) -> str:
    """With placeholders that a baseline can keep."""

    def renewed(found: re.Match[str]) -> str:
        return found[0].replace(found[1], kinds.lasting(found[1], clock_moves=clock_moves))

    return PLACEHOLDER.sub(renewed, VALUE_OF_A_KIND.sub(renewed, text))


def has_noise(text: str) -> bool:
    return "<noise:" in text


def same_text(expected: str, actual: str) -> bool:
    if expected == actual:
        return True
    return has_noise(expected) and _fits(expected, pattern(expected).fullmatch(actual))


def same_value(expected: Any, actual: Any) -> bool:
    """Unlike `==`, this tells 1 from true."""
    if expected == VALUE:
        return jsonvalue.is_number(actual) or str(actual).startswith(("<noise:value", MASKED))
    if isinstance(expected, str):
        return _fits_string(expected, actual)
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
        if found and _fits(expected, found):
            return found.end()
    elif actual.startswith(expected):
        return len(expected)
    return None


def find(expected: str, actual: str) -> tuple[int, int] | None:
    """Where `expected` first starts and ends within `actual`, if it is there."""
    if has_noise(expected):
        for found in pattern(expected).finditer(actual[:_LONGEST_SEARCHED]):
            if _fits(expected, found):
                return found.span()
        return None
    start = actual.find(expected)
    if start < 0:
        return None
    return start, start + len(expected)


def _fits_string(expected: str, actual: Any) -> bool:
    """A string in a template is a text, or stands for a JSON number of some kind."""
    number = VALUE_OF_A_KIND.fullmatch(expected)
    if not number:
        return isinstance(actual, str) and same_text(expected, actual)
    if jsonvalue.is_number(actual):
        return same_text(placeholder(number[1]), str(actual).removesuffix(".0"))
    # `actual` comes from a baseline too.
    return actual in (expected, VALUE, MASKED)


def _fits(template: str, found: re.Match[str] | None) -> bool:
    """Whether the values that the template's pattern found are of their placeholders' kinds."""
    if found is None:
        return False
    used = Counter[tuple[str, str]]()
    template_kinds = PLACEHOLDER.findall(template)
    for kind, value in zip(template_kinds, found.groups(), strict=True):
        if value is None:
            continue
        if not kinds.fits(kind, value):
            return False
        if kind.startswith("shuffled:"):
            # A shuffle has each of its words once. A text may repeat the whole shuffle.
            words = kind.removeprefix("shuffled:").split("|")
            shuffles = max(template_kinds.count(kind) // len(words), 1)
            used[kind, value] += 1
            if used[kind, value] > words.count(value) * shuffles:
                return False
    return True


@lru_cache(maxsize=256)
def pattern(template: str) -> re.Pattern[str]:
    """Matches texts of the template's form, with a group for each value.

    A placeholder also fits itself, and a masked text. Its group is then None.
    """
    # Literal texts and kinds take turns, with a literal text, perhaps empty, at either end.
    parts = PLACEHOLDER.split(template)
    literals, template_kinds = parts[::2], parts[1::2]
    pieces = [re.escape(literals[0])]
    for kind, literal in zip(template_kinds, literals[1:], strict=True):
        itself = re.escape(placeholder(kind))
        if kind in _WIDE_KINDS:
            itself = f"<noise:(?:{kinds.KIND})>"
        # Each group ends with the text that follows it and is never tried again, so nothing backtracks far.
        following = re.escape(literal[:1])
        pieces.append(f"(?>(?:{itself}|{MASKED}|({kinds.form(kind)}))(?={following}))")
        pieces.append(re.escape(literal))
    return re.compile("".join(pieces))
