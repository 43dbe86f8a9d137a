"""Reading the values of --fleet and --dispatcher."""

import os
import re
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from hookreplay.agents import AGENTS
from hookreplay.agents.base import Agent
from hookreplay.agents.model import Hook, Setup
from hookreplay.errors import HookreplayError
from hookreplay.plan import settings
from hookreplay.plan.baseline import Baseline, read_baseline
from hookreplay.plan.naming import names_for, only_records
from hookreplay.plan.settings import Source
from hookreplay.system import git
from hookreplay.system.private import is_too_wide
from hookreplay.system.shell import command_line

IN_PROJECT = "."
_LABELLED = re.compile(r"([\w.-]+)=(.*)", re.DOTALL)
_FILE_SUFFIXES = (".json", ".jsonl", ".toml")


@dataclass
class Side:
    role: str
    readings: list[str] = field(default_factory=list)
    """How each value was read."""
    commands: list[Hook] = field(default_factory=list)
    labelled: bool = False
    sources: list[Source] = field(default_factory=list)
    tree: Path | None = None
    """The folder that stands in for the project's files."""
    plugins: dict[str, Path] = field(default_factory=dict)
    """By their place in the world."""
    baseline: Baseline | None = None

    @property
    def description(self) -> str:
        return ", ".join(self.readings)

    @property
    def has_settings(self) -> bool:
        return not self.commands

    def setup(self, agent: Agent) -> Setup:
        if self.commands:
            return Setup(tuple(self.commands))
        loaded = agent.load([source.config for source in self.sources if source.serves(agent)])
        hooks = [hook for hook in loaded.hooks if not only_records(command_line(hook))]
        names = names_for(command_line(hook) for hook in hooks if hook.kind == "command" and not hook.name)
        named = (replace(hook, name=hook.name or names.get(command_line(hook), hook.kind)) for hook in hooks)
        return replace(loaded, hooks=tuple(named))


@dataclass(frozen=True)
class SideReader:
    project: Path
    scratch: Path
    agent: Agent | None

    def read(self, role: str, values: Sequence[str]) -> Side:
        if not values:
            raise HookreplayError(f"--{role} is missing: give a settings file, a folder, git:REF or a command")
        side = Side(role)
        for value in values:
            self._add(side, value)
        if side.baseline and len(values) > 1:
            raise HookreplayError(f"--{role}: a baseline stands in for the whole side, so give nothing else")
        if side.commands and side.sources:
            raise HookreplayError(f"--{role} mixes commands with settings; give one kind")
        if side.sources and not any(_has_entries(source) for source in side.sources):
            names = ", ".join(f"{source.config.name}:1" for source in side.sources)
            raise HookreplayError(f"{names}: no hooks: {_why_no_hooks(side.sources[0])}")
        _name_commands(side)
        return side

    def _add(self, side: Side, value: str) -> None:
        path = os.path.expanduser(value)
        is_file_name = value.lower().endswith(_FILE_SUFFIXES)
        labelled = _LABELLED.fullmatch(value)
        if value.startswith("cmd:"):
            _add_command(side, "", value[4:])
        elif value.startswith("git:"):
            self._add_ref(side, value)
        elif os.path.isdir(path):
            side.readings.append(f"folder {value}")
            self._add_folder(side, Path(path).resolve(), f"{value.rstrip('/')}/", self.project)
        elif is_file_name and os.path.exists(path):
            self._add_file(side, Path(path), value)
            side.readings.append(f"{'baseline' if side.baseline else 'settings'} {value}")
        elif labelled:
            _add_command(side, labelled[1], labelled[2])
        elif is_file_name and not re.search(r"\s", value):
            raise HookreplayError(f"--{side.role} {value}: no such file; to run it as a command, write cmd:{value}")
        elif re.fullmatch(r"[\w/-]+", value) and not shutil.which(value) and git.is_ref(self.project, value):
            raise HookreplayError(f"--{side.role} {value} is no command; did you mean git:{value}?")
        else:
            _add_command(side, "", value)

    def _add_file(self, side: Side, path: Path, name: str) -> None:
        if path.suffix.lower() == ".jsonl":
            side.baseline = read_baseline(path, name)
            side.commands, side.labelled = side.baseline.commands, side.baseline.header.form == "labelled"
        else:
            plugin = settings.plugin_of(path)
            place = self._mount(side, plugin) if plugin else ""
            side.sources.append(settings.read_file(path, name, self.agent, place))

    def _add_folder(self, side: Side, folder: Path, name: str, root: Path) -> None:
        """`root` is the folder that this side's project would otherwise come from."""
        found = list(settings.read_project(folder, name, self.agent))
        if found and folder != self.project:
            found = list(settings.read_project(folder, name, self.agent, self._ignored_settings()))
        if found or folder == root:
            self._use_tree(side, folder)
        if any(settings.read_plugin(folder, name, IN_PROJECT)):
            found += settings.read_plugin(folder, name, self._mount(side, folder))
        if not found:
            agents = [self.agent] if self.agent else list(AGENTS.values())
            wanted = [file for each in agents for file in (*each.project_files[:1], each.plugin_file) if file]
            raise HookreplayError(
                f"--{side.role} {name.rstrip(':')}: no hooks: it has none of {', '.join(dict.fromkeys(wanted))} "
                f"(the project is {self.project}; --cwd names another)"
            )
        side.sources += found

    def _add_ref(self, side: Side, value: str) -> None:
        ref, _, inner = value[4:].partition(":")
        top = git.top_of(self.project)
        if top is None:
            raise HookreplayError(f"{value}: {self.project} is not in a git repository; --cwd names another")
        copy = Path(tempfile.mkdtemp(prefix="ref-", dir=self.scratch))
        within = self.project.relative_to(top)
        paths = [os.path.normpath(each) for each in (within / inner, inner)]
        paths = [each for each in paths if not each.startswith(("/", ".."))] if inner else [str(within)]
        git.export(top, ref, [str(within), *paths], copy)
        path = next((copy / each for each in paths if (copy / each).exists()), None)
        if path is None:
            raise HookreplayError(f"{value}: {ref} has no {inner or within}")
        side.readings.append(f"git ref {value[4:]}")
        if path.is_dir():
            self._add_folder(side, path, f"{value.rstrip('/')}{'/' if inner else ':'}", copy / within)
        else:
            self._add_file(side, path, value)
        if side.tree is None and not side.baseline and (copy / within).is_dir():
            side.tree = copy / within

    def _use_tree(self, side: Side, folder: Path) -> None:
        if is_too_wide(folder):
            return
        if side.tree not in (None, folder):
            raise HookreplayError(f"--{side.role} names two projects; a side has one, and any number of plugins")
        side.tree = folder

    def _mount(self, side: Side, plugin: Path) -> str:
        if plugin == (side.tree or self.project):
            return IN_PROJECT
        place = f"plugins/{len(side.plugins)}"
        side.plugins[place] = plugin
        return place

    def _ignored_settings(self) -> list[Path]:
        patterns = (pattern for agent in AGENTS.values() for pattern in agent.project_files)
        present = [path for pattern in patterns for path in self.project.glob(pattern)]
        ignored = git.ignored(self.project) if present and git.top_of(self.project) else []
        return [path for path in present if any(path.is_relative_to(self.project / each) for each in ignored)]


def _add_command(side: Side, label: str, command: str) -> None:
    if not command.strip():
        raise HookreplayError(f"--{side.role} {label}{'=' if label else ''}: the command is empty")
    if side.commands and side.labelled != bool(label):
        raise HookreplayError(
            f"--{side.role} mixes LABEL=COMMAND with plain commands; cmd: marks one that starts with NAME="
        )
    if label and any(hook.name == label for hook in side.commands):
        raise HookreplayError(f"--{side.role} has two commands labelled {label}")
    side.labelled = bool(label)
    side.commands.append(Hook(command, label))
    side.readings.append(f"label {label}" if label else f"command `{command}`")


def _name_commands(side: Side) -> None:
    names = names_for(hook.command for hook in side.commands)
    side.commands = [replace(hook, name=hook.name or names[hook.command]) for hook in side.commands]


def _has_entries(source: Source) -> bool:
    hooks = source.config.data.get("hooks")
    return isinstance(hooks, dict) and any(hooks.values())


def _why_no_hooks(source: Source) -> str:
    data = source.config.data
    if "hooks" in data:
        return "`hooks` is empty" if isinstance(data["hooks"], dict) else "`hooks` must be an object"
    near = next((key for key in data if key.lower().strip() in ("hook", "hooks")), None)
    return f"`{near}` must be spelled `hooks`" if near else "there is no `hooks` key"
