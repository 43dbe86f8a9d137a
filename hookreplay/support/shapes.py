"""Dataclasses as stored JSON: written, checked on the way back in, and described by a schema."""

import dataclasses
import difflib
import types
import typing
from collections.abc import Iterable
from functools import cache
from typing import Any, Literal, TypeVar, cast

from hookreplay.errors import HookreplayError
from hookreplay.support.jsonvalue import Object

T = TypeVar("T")
_NAMES: dict[Any, str] = {str: "string", bool: "boolean", int: "integer", float: "number", type(None): "null"}


def load(shape: type[T], value: Any, where: str, *, strict: bool = False) -> T:
    """Without `strict`, unknown keys are taken to come from a later release, and are skipped."""
    return cast(T, _load(shape, value, where, strict))


def plain(value: Any) -> Object:
    """One level of a dataclass; give it to `json.dumps` as `default`."""
    return {name: getattr(value, name) for name in value.__dataclass_fields__}


def unknown_key(key: str, known: Iterable[str]) -> str:
    nearest = difflib.get_close_matches(key.lower(), list(known), 1, 0)
    return f"unknown key `{key}`" + (f"; did you mean `{nearest[0]}`?" if nearest else "")


def schema(shape: Any, definitions: Object) -> Object:
    origin, arguments = typing.get_origin(shape), typing.get_args(shape)
    if isinstance(shape, type) and dataclasses.is_dataclass(shape):
        properties = {name: schema(hint, definitions) for name, hint in _hints(shape).items()}
        definitions[shape.__name__] = {
            "type": "object",
            "required": list(properties),
            "properties": properties,
        }
        return {"$ref": f"#/$defs/{shape.__name__}"}
    if origin in (types.UnionType, typing.Union):
        return {"anyOf": [schema(each, definitions) for each in arguments]}
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin is dict:
        return {"type": "object", "additionalProperties": schema(arguments[1], definitions)}
    if origin:
        return {"type": "array", "items": schema(arguments[0], definitions)}
    return {} if shape is Any else {"type": _NAMES[shape]}


@cache
def _hints(shape: type) -> Object:
    return typing.get_type_hints(shape)


def _load(shape: Any, value: Any, where: str, strict: bool) -> Any:
    if shape is Any or type(value) is shape or (shape is float and type(value) is int):
        return value
    origin, arguments = typing.get_origin(shape), typing.get_args(shape)
    if origin in (types.UnionType, typing.Union):
        return None if value is None else _load(arguments[0], value, where, strict)
    if origin is Literal:
        if value not in arguments:
            raise HookreplayError(f"{where} must be one of {', '.join(map(str, arguments))}")
        return value
    if isinstance(shape, type) and dataclasses.is_dataclass(shape) and isinstance(value, dict):
        return _load_fields(shape, value, where, strict)
    if origin is dict and isinstance(value, dict):
        return {key: _load(arguments[1], item, f"{where}: `{key}`", strict) for key, item in value.items()}
    if origin not in (None, dict) and isinstance(value, list):
        return tuple(_load(arguments[0], item, f"{where}[{at}]", strict) for at, item in enumerate(value))
    raise HookreplayError(
        f"{where} must be of type {_NAMES.get(shape, 'object' if origin in (None, dict) else 'array')}"
    )


def _load_fields(shape: type, value: Object, where: str, strict: bool) -> Any:
    hints = _hints(shape)
    if strict and (unknown := value.keys() - hints.keys()):
        raise HookreplayError(f"{where}: {unknown_key(min(unknown), hints)}")
    for field in dataclasses.fields(shape):
        if field.name not in value and field.default is field.default_factory is dataclasses.MISSING:
            raise HookreplayError(f"{where}: `{field.name}` is missing")
    present = (name for name in hints if name in value)
    return shape(**{name: _load(hints[name], value[name], f"{where}: `{name}`", strict) for name in present})
