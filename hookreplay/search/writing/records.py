"""Making up what a JSON, YAML or TOML file holds, from the keys that a hook's code asks for."""

import json
import random
import re
from collections.abc import Iterator, Sequence
from typing import Any

from hookreplay.search.writing.uses import Uses
from hookreplay.support.jsonvalue import Object

SUFFIXES = (".json", ".jsonl", ".toml", ".yaml", ".yml")
# A chain such as `["limits"]["daily"]` or `.get("limits", {}).get("daily")`.
_QUOTED_KEYS = re.compile(r"""(?:\.get\(["']\w+["'](?:, *\{\})?\)?|\[["']\w+["']\])+""")
# The `config` of `config = JSON.parse(text)` and of `config?.limit`.
_PARSED = re.compile(r"\b(\w+) *=.*JSON\.parse|(?<![\w.])(\w+)\?\.")
# A chain such as `.limits?.daily`, without any method that is called at its end.
_DOTTED_KEYS = r"((?:\??\.[A-Za-z_]\w*\b(?!\())+)"
# These keys are read from the payload or the environment, and not from a file.
_OF_A_PAYLOAD = re.compile(r"tool_\w+|session_id|hook_event_name|transcript_path|cwd|stop_hook_active|[A-Z_]+")
_COMPARES_SIZES = re.compile(r"\s(?:-[gl][te]\s|[<>]=?\s+[\w(])")
_AMOUNTS = (100, 0)
_MOST_KEYS = 8
_VALUES_OF_A_KEY = 6
_RANDOM_MIXES = 16

KeyPath = tuple[str, ...]


def texts_for(suffix: str, uses: Uses, lines: Sequence[str]) -> Iterator[str]:
    """Yields all the keys together, then each alone, then some at random. The nearest of the `lines` come first."""
    keys = _keys_in(lines, uses)[:_MOST_KEYS]
    values = {path: _values_of(path[-1], uses, keys) for path in keys}
    yield _as_text({path: values[path][0] for path in keys}, suffix)
    for rank in range(_VALUES_OF_A_KEY):
        yield from (_as_text({path: values[path][rank]}, suffix) for path in keys if rank < len(values[path]))
    yield _as_text({}, suffix)
    chance = random.Random(0)
    for _ in range(_RANDOM_MIXES):
        yield _as_text({path: chance.choice(values[path]) for path in keys if chance.random() < 0.6}, suffix)


def with_other_values(record: Object, uses: Uses, lines: Sequence[str]) -> Iterator[Object]:
    """Yields the record with each key that the lines ask for given another value, or taken out."""
    keys = _keys_in(lines, uses)
    # One key often refers to another, as the name of the current stage does.
    held = [value for value in record.values() if isinstance(value, str)][-1:]
    values = {}
    for path in keys:
        likeliest, *others = _values_of(path[-1], uses, keys)
        values[path] = [likeliest, None, *held, *others]
    for rank in range(_VALUES_OF_A_KEY):
        for path in keys:
            if rank < len(values[path]):
                yield _with_value(record, path, values[path][rank])


def _with_value(holder: Object, path: KeyPath, value: Any) -> Object:
    """The code does not show which object a key is asked of, so those in the holder's lists get it too."""
    key, *inner_keys = path
    changed = {}
    for name, old in holder.items():
        is_a_list_of_records = isinstance(old, list) and all(isinstance(item, dict) for item in old)
        changed[name] = [_with_value(item, path, value) for item in old] if is_a_list_of_records else old
    if inner_keys:
        inner = changed.get(key)
        value = _with_value(inner if isinstance(inner, dict) else {}, tuple(inner_keys), value)
    changed[key] = value
    if value is None:
        del changed[key]
    return changed


def _keys_in(lines: Sequence[str], uses: Uses) -> list[KeyPath]:
    parsed = "|".join(dict.fromkeys(map("".join, _PARSED.findall("\n".join(uses.lines))))) or "(?!)"
    paths = []
    for line in lines:
        for chain in _QUOTED_KEYS.findall(line):
            paths.append(tuple(re.findall(r"""["'](\w+)["']""", chain)))
        start = r"""[\s'"(]""" if re.search(r"\b[jy]q\b", line) else rf"\b(?:{parsed})"
        for chain in re.findall(start + _DOTTED_KEYS, line):
            paths.append(tuple(re.findall(r"\w+", chain)))
    return [path for path in dict.fromkeys(paths) if not _OF_A_PAYLOAD.fullmatch(path[0])]


def _values_of(key: str, uses: Uses, keys: Sequence[KeyPath]) -> list[Any]:
    lines = [uses.lines[place] for place in uses.places(key)]
    other_keys = [path[-1] for path in _keys_in(lines, uses) if key not in path]
    names = {*other_keys, *(name for path in keys for name in path)}
    words = [word for word in uses.values(key) if not word.startswith(".") and word not in names]
    # A key whose default is `[]` holds a list, of records if other keys are asked for beside it.
    if any(re.search(rf"""{key}["']?(?:, *| *(?:\|\||\?\?|//) *)?\[\]""", line) for line in lines):
        items = [dict.fromkeys(other_keys, True)] if other_keys else []
        return [[item] for item in [*items, *words, "example"]]
    values = [json.loads(word) if re.fullmatch(r"true|false|0|[1-9]\d*", word) else word for word in words]
    if any(map(_COMPARES_SIZES.search, lines)):
        # `true` would compare as 1, but no program writes it for an amount.
        return [value for value in values if not isinstance(value, bool)] or list(_AMOUNTS)
    if not values or isinstance(values[0], bool):
        values += [True, False, "example"]
    return values


def _as_text(values: dict[KeyPath, Any], suffix: str) -> str:
    # A key that holds others has no value of its own.
    holders = {path[:length] for path in values for length in range(1, len(path))}
    leaves = {path: value for path, value in values.items() if path not in holders}
    if suffix == ".toml":
        return "".join(f"{'.'.join(path)} = {json.dumps(value)}\n" for path, value in leaves.items())
    fields: dict[str, Any] = {}
    for path, value in leaves.items():
        holder = fields
        for key in path[:-1]:
            holder = holder.setdefault(key, {})
        holder[path[-1]] = value
    if fields and suffix in (".yaml", ".yml"):
        return "".join(f"{key}: {json.dumps(value)}\n" for key, value in fields.items())
    return json.dumps(fields) + "\n"
