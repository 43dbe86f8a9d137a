"""Readying one world so that its hooks' calls are noted, and choosing which programs really run."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from hookreplay.agents.model import Hook
from hookreplay.corpus.surroundings import FAILS, IS_MISSING, REALLY_RUNS
from hookreplay.model.step import Step
from hookreplay.shim.disk import remove
from hookreplay.world.calls import first_on_path, kinds, notes
from hookreplay.world.calls.folders import ASIDE, packages_of
from hookreplay.world.calls.naming import Named, named_by
from hookreplay.world.contents.layout import Layout
from hookreplay.world.contents.reach import joined
from hookreplay.world.pathmap import WorldPaths
from hookreplay.world.restoring.undoable_writes import UndoableWrites
from hookreplay.world.stage import Stage

CALLS = "HOOKREPLAY_CALLS"
"""Where a run's calls are noted."""
REAL = "HOOKREPLAY_REAL"
"""The programs that really run."""
_STAND_INS = "HOOKREPLAY_STAND_INS"
# So often in one conversation may a hook really run a test suite or a build.
_REAL_SUITE_RUNS = 3
# A shell's complaint has the script's name and a line's number, which a sound edit may change.
_NOT_FOUND = (
    r"""(?<![^\s"])[^\s"]++(?<=:) (?:line )?\d+: (?:exec: )?(?:\S*/)?({}): """
    r"(?:(?:command )?not found|No such file or directory)"
)


class CallWatch:
    """For one side in one world."""

    def __init__(self, stage: Stage, role: str, paths: WorldPaths) -> None:
        self._folders = stage.stand_in_folders
        self._tracer = stage.blueprints[role].tracer
        self._has_sandbox = stage.jail_plan is not None
        self._has_a_search = stage.has_a_search
        self._paths = paths
        self._project = Path(paths.on_disk(paths.project))
        self._named: dict[int, Named] = {}
        self._silencers = self._folders.silencers()
        self._suite_runs = Counter[tuple[str, str]]()
        sources = joined(stage.blueprints[role].reaches).sources
        self._scripts_that_change_path = first_on_path.scripts_that_change_it(sources)
        self._layouts: dict[int, Layout] = {}
        """By the id of the layout that each is made from. Those last as long as the stage."""

    def layout_to_run(self, layout: Layout) -> Layout:
        """Returns a copy whose shell scripts keep the stand-ins first on PATH. Reports use the original."""
        if not self._scripts_that_change_path:
            return layout
        if id(layout) not in self._layouts:
            self._layouts[id(layout)] = first_on_path.in_scripts(layout, self._scripts_that_change_path)
        return self._layouts[id(layout)]

    def begin_turn(self) -> None:
        self._suite_runs.clear()

    def variables(self, hook: Hook, index: int, step: Step, env: Mapping[str, str]) -> dict[str, str]:
        """Returns what to add to the hook's environment."""
        named = self._named_by(hook)
        folders = env.get("PATH", os.defpath).split(os.pathsep)
        missing = _in_state(step, IS_MISSING)
        folders = [*self._silencers, *folders]
        if missing:
            folders = [self._folders.without(missing, folder, self._paths.on_disk(folder)) for folder in folders]
        silencers = folders[: len(self._silencers)]
        if not named.programs:
            return {"PATH": os.pathsep.join(folders), first_on_path.FIRST: os.pathsep.join(silencers)}
        own = self._folders.for_hook(named, missing)
        added = {
            "PATH": os.pathsep.join([f"{own}/bin", *folders]),
            first_on_path.FIRST: os.pathsep.join([f"{own}/bin", *silencers]),
            _STAND_INS: str(own),
            CALLS: f"{self._paths.root}/run/calls-{index}",
            REAL: " ".join(sorted(self._real_programs(hook, step))),
        }
        if named.uses_a_login_shell and "BASH_ENV" not in env:
            # A profile may set PATH anew. Bash reads this file after it.
            added["BASH_ENV"] = f"{own}/bash-env"
        if named.modules:
            added["PYTHONPATH"] = os.pathsep.join(filter(None, [f"{own}/modules", env.get("PYTHONPATH")]))
        return added

    def background_marker(self, hook: Hook, env: Mapping[str, str]) -> str:
        """Returns the variable by which its background processes are known, if they are worth waiting for."""
        if CALLS in env and self._named_by(hook).uses_background:
            return f"{CALLS}={env[CALLS]}"
        return ""

    @contextmanager
    def stand_ins_in_project(self, hooks: Sequence[Hook], step: Step) -> Iterator[None]:
        """Meanwhile, stand-ins have the places of the programs that the hooks name by a path in the project."""
        places = {place for hook in hooks for place in self._places_of_programs(self._named_by(hook), step)}
        with ExitStack() as undoing:
            for place in sorted(places):
                # With --in-place the project is no part of the world, and is left alone.
                with suppress(OSError):
                    self._take_place(place, _in_state(step, IS_MISSING), undoing)
            yield

    def take_calls(self, step: Step, env: Mapping[str, str], payload: bytes) -> tuple[dict[str, Any], ...]:
        """Returns the calls of the run that had that environment. They can be taken only once."""
        if CALLS not in env:
            return ()
        calls = notes.take_calls(env[CALLS], payload, self._paths.stable)
        for program in kinds.SUITES.intersection(call["program"] for call in calls):
            self._suite_runs[step.event.conversation, program] += 1
        return calls

    def _named_by(self, hook: Hook) -> Named:
        # The tracer keeps every reach, so an id is never used twice.
        reach = self._tracer.reach(hook)
        if id(reach) not in self._named:
            self._named[id(reach)] = named_by(reach, self._folders.installed)
        return self._named[id(reach)]

    @cached_property
    def _packages(self) -> list[Path]:
        return packages_of(self._project)

    def _places_of_programs(self, named: Named, step: Step) -> Iterator[Path]:
        """Yields each place where a program is installed, or where the hook's source says that it is."""
        for name, is_spelt_out in named.in_project.items():
            for package in self._packages:
                has_the_file = os.fsencode(f"/{package.name}/") in step.event.payload
                is_meant = package == self._project or package.name in named.words or has_the_file
                if (is_spelt_out and is_meant) or os.path.lexists(package / name):
                    yield package / name

    def _real_programs(self, hook: Hook, step: Step) -> set[str]:
        if step.event.is_written and not self._has_sandbox:
            return set()
        names = set(self._named_by(hook).programs)
        if step.event.is_searched:
            # Any other program may be one to which the hook hands its decision.
            tools = (names & kinds.TOOLS) | (names & kinds.LAUNCHERS)
            names -= tools - _in_state(step, REALLY_RUNS)
        if self._has_a_search and step.delivery.tags and "before" not in step.moments:
            # The search scripts each result of these, and a real run for each of a pack's sessions could take an hour.
            names -= kinds.SUITES
        for name in names & kinds.SUITES:
            if self._suite_runs[step.event.conversation, name] >= _REAL_SUITE_RUNS:
                names.remove(name)
        # The stand-in itself finds out whether the others are installed.
        return {name for name in names if name not in kinds.TOOLS or self._folders.has(name, self._packages)}

    def _take_place(self, path: Path, missing: frozenset[str], undoing: ExitStack) -> None:
        writes = UndoableWrites(self._paths.root)
        undoing.callback(writes.undo)
        writes.make_folder(path.parent)
        aside = f"{path}{ASIDE}"
        if os.path.lexists(path):
            os.rename(path, aside)
        undoing.callback(_put_back, path, aside, writes)
        if path.name not in missing:
            os.symlink(self._folders.stand_in, path)


def has_scripted_trouble(step: Step) -> bool:
    """Tells whether the event makes a program fail or go missing."""
    return bool(_in_state(step, IS_MISSING) or _in_state(step, FAILS))


def with_plain_complaints(output: str, step: Step) -> str:
    """Returns a hook's output with the same words for a program that was made missing, whichever shell missed it."""
    for name in _in_state(step, IS_MISSING):
        if name in output:
            output = re.sub(_NOT_FOUND.format(re.escape(name)), r"\1: not found", output)
    return output


def _in_state(step: Step, state: str) -> frozenset[str]:
    """The names of the programs that the event's surroundings put in that state."""
    surroundings = step.delivery.surroundings
    if not surroundings:
        return frozenset()
    return frozenset(entry.name for entry in surroundings if entry.kind == "program" and entry.state == state)


def _put_back(path: Path, aside: str, writes: UndoableWrites) -> None:
    """A hook may have left anything there, such as a link out of the world."""
    if writes.holds(path.parent):
        with suppress(OSError):
            remove(str(path))
            os.rename(aside, path)
