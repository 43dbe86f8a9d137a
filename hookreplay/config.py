"""hookreplay.toml: defaults, suites and acceptances."""

import json
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from hookreplay.errors import HookreplayError
from hookreplay.options import Options, Values, listed, names_in
from hookreplay.report.model import Acceptance
from hookreplay.support import files, shapes
from hookreplay.support.jsonvalue import Object

FILE = Path("hookreplay.toml")
VERSION = 1
_FOR_ONE_CALL = ("shard", "until", "keep_worlds")
_OPTIONS = {each.name: each for each in fields(Options) if each.name not in _FOR_ONE_CALL}
_TOP_KEYS = ("version", "suites", "accepted")


@dataclass(frozen=True)
class Config:
    defaults: Object = field(default_factory=dict)
    suites: dict[str, Object] = field(default_factory=dict)
    acceptances: tuple[Acceptance, ...] = ()

    def options(self, flags: Object, *, needs_dispatcher: bool) -> dict[str, Options]:
        """By suite. Flags that describe a whole replay make it one of its own, with no name."""
        has_corpus = flags.keys() & {"payload_dir", "pack"}
        is_whole = has_corpus and "fleet" in flags and ("dispatcher" in flags or not needs_dispatcher)
        names_a_suite = {it.lower() for it in names_in(flags.get("only", ()))} & set(map(str.lower, self.suites))
        suites = self.suites if self.suites and (names_a_suite or not is_whole) else {"": {}}
        chosen = {}
        for name, own in suites.items():
            layers = (self.defaults, own, flags)
            env = [each for layer in layers for each in listed(layer.get("env", ()))]
            chosen[name] = Options(**{**self.defaults, **own, **flags, "env": env})
        return chosen


def read_config() -> Config:
    return _parse(files.read_text(FILE)) if FILE.exists() else Config()


def add_acceptance(acceptance: Acceptance) -> bool:
    """Appends it as text, so that the user's comments stay. False if the file has it already."""
    with files.locked(files.lock_for(FILE)):
        known = (replace(each, why=acceptance.why, title=acceptance.title) for each in read_config().acceptances)
        if acceptance in known:
            return False
        before = FILE.read_bytes().decode() if FILE.exists() else f"version = {VERSION}\n"
        lines = [
            "",
            "[[accepted]]",
            *(f"{key} = {_quoted(getattr(acceptance, key))}" for key in ("id", "why", "title")),
        ]
        lines += _events(
            "unless", acceptance.unless, "These events are alike, and matched. A change on them is a new one."
        )
        lines += _events("only", acceptance.only, "What differs on these events is unknown, so no other is covered.")
        newline = "\r\n" if "\r\n" in before else "\n"
        after = before + ("" if before.endswith("\n") else newline) + newline.join([*lines, ""])
        _parse(after.removeprefix("\ufeff"))
        with files.replacing(FILE) as file:
            file.write(after)
    return True


def _events(key: str, names: Sequence[str], comment: str) -> list[str]:
    lines = (f"  {', '.join(map(_quoted, names[at : at + 5]))}," for at in range(0, len(names), 5))
    return [f"# {comment}", f"{key} = [", *lines, "]"] if names else []


def _quoted(text: str) -> str:
    return json.dumps(text.encode(errors="replace").decode(), ensure_ascii=False).replace("\x7f", "\\u007f")


def _parse(text: str) -> Config:
    try:
        data = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise HookreplayError(f"{FILE}: not valid TOML: {error}") from None
    if (version := data.pop("version", VERSION)) != VERSION:
        raise HookreplayError(f"{FILE}: version {version!r} is not one that this hookreplay reads; upgrade it")
    suites = shapes.load(dict[str, dict[str, Any]], data.pop("suites", {}), f"{FILE}: `suites`")
    accepted = shapes.load(tuple[Acceptance, ...], data.pop("accepted", []), f"{FILE}: `accepted`", strict=True)
    if any(not name.strip() or "," in name for name in suites):
        raise HookreplayError(f"{FILE}: a suite's name must not be empty or hold a comma")
    checked = {name: _checked(table, f"{FILE}: suite {name}", ()) for name, table in suites.items()}
    return Config(_checked(data, str(FILE), _TOP_KEYS), checked, accepted)


def _checked(table: Object, where: str, other_keys: tuple[str, ...]) -> Object:
    checked = {}
    for key, value in table.items():
        name = key.replace("-", "_")
        if name not in _OPTIONS:
            raise HookreplayError(f"{where}: {shapes.unknown_key(key, (*_OPTIONS, *other_keys))}")
        shape: Any = _OPTIONS[name].type
        if shape is Values:
            shape = dict[str, str] if isinstance(value, dict) else tuple[str, ...] if isinstance(value, list) else str
            value = {key: _as_text(it) for key, it in value.items()} if isinstance(value, dict) else value
        elif name in ("payload_dir", "cwd"):
            shape = str
        checked[name] = shapes.load(shape, value, f"{where}: `{key}`")
    try:
        Options(**checked)
    except HookreplayError as error:
        raise HookreplayError(f"{where}: {error}") from None
    return checked


def _as_text(value: Any) -> Any:
    """People write `STRICT = 1` for a variable."""
    return json.dumps(value) if isinstance(value, int | float) else value
