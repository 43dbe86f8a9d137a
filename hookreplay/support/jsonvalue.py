"""JSON by structure: `1` equals `1.0` but not `true`, and large integers stay exact."""

import json
import math
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any, NoReturn

from hookreplay.support import limits

Object = dict[str, Any]


class TooDeep(ValueError):
    def __init__(self) -> None:
        super().__init__(f"JSON is nested more than {limits.JSON_DEPTH} deep")


def parse(text: str) -> Any:
    """Raises ValueError for what is not JSON, `NaN` included."""
    try:
        value = _DECODER.decode(text)
    except RecursionError:
        raise TooDeep from None
    if text.count("[") + text.count("{") > limits.JSON_DEPTH:
        _check_depth(value)
    return value


def parse_object(text: str) -> Object | None:
    try:
        value = parse(text)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def parse_structure(text: str) -> Object | list[Any] | None:
    """The object or array that a text holds, if it holds one."""
    try:
        return parse(text) if text.lstrip().startswith(("{", "[")) else None
    except ValueError:
        return None


def canonical(value: Any) -> str:
    return json.dumps(value, sort_keys=True, ensure_ascii=False)


def as_output(value: Any) -> str:
    """As a hook could have printed it."""
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()


def compact(value: Any) -> bytes:
    """As agents write a payload. A lone surrogate comes out as its JSON escape."""
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode(errors="backslashreplace")


def map_strings(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        changed: Object = {}
        for key, item in value.items():
            name = change(key)
            # Two keys that come out the same must both survive.
            while name in changed:
                name += "'"
            changed[name] = map_strings(item, change)
        return changed
    if isinstance(value, list | tuple):
        return type(value)(map_strings(item, change) for item in value)
    return value


def strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def text_at(value: Any, *keys: str) -> str:
    """The first of an object's `keys` that holds some text."""
    found = (value.get(key) for key in keys) if isinstance(value, dict) else ()
    return next((item for item in found if isinstance(item, str) and item), "")


def object_at(value: Any, key: str) -> Object:
    item = value.get(key) if isinstance(value, dict) else None
    return item if isinstance(item, dict) else {}


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _number(text: str) -> int | float | str:
    number = float(text)
    if math.isinf(number):
        return text
    if number and number.is_integer() and (exact := Decimal(text)) == int(exact):
        return int(exact)
    return number or 0


def _refuse(text: str) -> NoReturn:
    raise ValueError(f"{text} is not JSON")


def _check_depth(value: Any) -> None:
    level = [value]
    for _ in range(limits.JSON_DEPTH + 1):
        nested = [each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list)]
        if not nested:
            return
        level = [item for items in nested for item in items]
    raise TooDeep


_DECODER = json.JSONDecoder(parse_float=_number, parse_constant=_refuse)
