"""The baseline file: a header line, then a side's results, one event to a line."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import MISSING, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Literal, TextIO

import xxhash

from hookreplay.agents import AGENTS
from hookreplay.agents.base import Agent
from hookreplay.agents.model import Answer, Hook, Occasion, Run
from hookreplay.errors import HookreplayError
from hookreplay.model.result import Result
from hookreplay.support import files, jsonvalue, limits, shapes
from hookreplay.support.jsonvalue import Object
from hookreplay.support.spool import Spool

VERSION = 1
_RUN_KEYS = {each.name for each in fields(Run)}
_UNSAVED = {"command", "duration_ms", "dropped", "stock_reason"}


@dataclass(frozen=True)
class Header:
    hookreplay_baseline: int = VERSION
    holds: Literal["effect", "output", "bytes"] = "effect"
    """With `effect`, a line has each hook's answer; otherwise, its output."""
    compare: Literal["effect", "output", "bytes"] | None = None
    form: Literal["settings", "commands", "labelled"] = "settings"
    hooks: dict[str, str] = field(default_factory=dict)
    """Their commands, by name."""
    mask: tuple[str, ...] = ()
    files: bool = False
    clock: Literal["now", "recorded"] = "now"


@dataclass(frozen=True)
class Line:
    event: str
    about: str = ""
    agent: str = ""
    hooks: tuple[dict[str, Any], ...] = ()
    not_replayed: tuple[str, ...] = ()
    unstable: tuple[str, ...] = ()
    files: dict[str, str | None] | None = None
    in_any_order: bool = False


class Baseline:
    def __init__(self, header: Header, name: str) -> None:
        self.header, self.name = header, name
        self.digest = xxhash.xxh64(ascii(header).encode())
        self._lines = Spool[tuple[Line, list[tuple[Run, Answer]]]]()
        self._places: dict[str, list[int]] = {}

    @property
    def commands(self) -> list[Hook]:
        named = () if self.header.form == "settings" else self.header.hooks.items()
        return [Hook(command, name) for name, command in named]

    @property
    def events(self) -> set[str]:
        return set(self._places)

    def add(self, line: Line, where: str) -> None:
        if line.agent and line.agent not in AGENTS:
            raise HookreplayError(f"{where}: `agent` must be one of {', '.join(AGENTS)}")
        if line.event in self._places and self.header.form != "labelled":
            raise HookreplayError(f"{where}: event {line.event} has a line already")
        self.digest.update(ascii(line).encode())
        pairs = [self._pair(each, where) for each in line.hooks]
        self._places.setdefault(line.event, []).append(self._lines.add((line, pairs)))

    def line(self, event: str) -> Line | None:
        return self._lines[self._places[event][0]][0] if event in self._places else None

    def result(self, event: str, hooks: Sequence[Hook], agent: Agent, occasion: Occasion) -> Result | None:
        """None if the baseline lacks the event, or one of its labels."""
        found = [self._lines[place] for place in self._places.get(event, ())]
        if self.header.form == "labelled":
            wanted = {hook.name for hook in hooks}
            found = [(line, pairs) for line, pairs in found if any(run.hook in wanted for run, _ in pairs)]
            if wanted - {run.hook for _, pairs in found for run, _ in pairs}:
                return None
        elif not found:
            return None
        runs = tuple(run for _, pairs in found for run, _ in pairs)
        answers = tuple(answer for _, pairs in found for _, answer in pairs)
        if self.header.holds != "effect":
            answers = tuple(agent.read(Hook(run.command, run.hook), run, occasion) for run in runs)
        last = found[-1][0] if found else Line(event)
        unstable = frozenset(name for line, _ in found for name in line.unstable)
        return Result(runs, answers, None, last.files, last.in_any_order, unstable)

    def _pair(self, saved: Object, where: str) -> tuple[Run, Answer]:
        of_run = {key: value for key, value in saved.items() if key in _RUN_KEYS}
        of_answer = {key: value for key, value in saved.items() if key == "hook" or key not in _RUN_KEYS}
        answer = shapes.load(Answer, of_answer, where, strict=True)
        # An edit that is never read would pass for one that is checked.
        unread = saved.keys() & {"stdout", "stderr"} if self.header.holds == "effect" else of_answer.keys() - {"hook"}
        if unread:
            raise HookreplayError(f"{where}: `{min(unread)}` has no place in a baseline of {self.header.holds}")
        run = shapes.load(Run, {"command": self.header.hooks.get(answer.hook, ""), **of_run}, where)
        if re.search("[\ud800-\udc7f\udd00-\udfff]", run.stdout + run.stderr):
            raise HookreplayError(f"{where}: no process can write half of a surrogate pair")
        if run.stopped and not run.flooded and run.timed_out is None:
            raise HookreplayError(f"{where}: `exit_code` must be a number")
        return run, answer


def is_baseline(path: Path) -> bool:
    with path.open("rb") as file:
        return b'"hookreplay_baseline"' in file.read(4096)


def read_baseline(path: Path, name: str) -> Baseline:
    baseline = None
    with path.open("rb") as file:
        for number, data in files.lines(file, limits.BASELINE_LINE_BYTES):
            where = f"{name}:{number}"
            if data is None:
                raise HookreplayError(f"{where}: longer than {limits.BASELINE_LINE_BYTES // limits.MIB} MiB")
            if not (text := _decoded(data, where)).strip():
                continue
            try:
                value = jsonvalue.parse(text)
            except ValueError as error:
                raise HookreplayError(f"{where}: not valid JSON: {getattr(error, 'msg', error)}") from None
            if baseline is None:
                baseline = Baseline(_header(value, where), name)
            else:
                baseline.add(shapes.load(Line, value, where, strict=True), where)
    if baseline is None:
        raise HookreplayError(f"{name}: the baseline is empty")
    return baseline


def write_baseline(file: TextIO, header: Header, results: Iterable[tuple[Line, Result]]) -> None:
    _write(file, shapes.plain(header))
    for line, result in results:
        hooks = tuple(_saved(run, answer, header) for run, answer in zip(result.runs, result.answers, strict=True))
        line = replace(line, hooks=hooks, unstable=tuple(sorted(result.unstable)), files=result.files)
        _write(file, _set_fields(replace(line, in_any_order=result.in_any_order)))


def _saved(run: Run, answer: Answer, header: Header) -> Object:
    facts = _set_fields(run)
    if header.holds == "effect":
        facts = _set_fields(answer) | _set_fields(replace(run, stdout="", stderr=""))
    return {key: value for key, value in facts.items() if key not in _UNSAVED}


def _set_fields(value: Any) -> Object:
    defaults = {it.name: it.default if it.default_factory is MISSING else it.default_factory() for it in fields(value)}
    return {name: item for name, item in shapes.plain(value).items() if item != defaults[name]}


def _write(file: TextIO, value: Object) -> None:
    file.write(json.dumps(value, ensure_ascii=False) + "\n")


def _decoded(data: bytes, where: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise HookreplayError(f"{where}: not UTF-8 text; save the file as UTF-8") from None


def _header(value: Any, where: str) -> Header:
    version = value.get("hookreplay_baseline") if isinstance(value, dict) else None
    if version is None:
        raise HookreplayError(f"{where}: not a baseline: the first line has no `hookreplay_baseline`")
    if version != VERSION:
        raise HookreplayError(f"{where}: baseline version {version} is not one that this hookreplay reads; upgrade it")
    return shapes.load(Header, value, where, strict=True)
