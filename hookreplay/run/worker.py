"""Taking one side through some steps, in one world."""

import copy
import os
import shutil
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from hookreplay.model.file_kinds import as_compared
from hookreplay.model.result import Result
from hookreplay.model.stage_settings import RunOptions
from hookreplay.model.step import Step
from hookreplay.plan.baseline import Baseline
from hookreplay.plan.side import Side
from hookreplay.run import permissions
from hookreplay.run.runner import Runner, RunSettings, take_file
from hookreplay.run.visit import Visit
from hookreplay.support.spool import Spool
from hookreplay.system.process import Spawner
from hookreplay.system.requests import WarmStartFailed
from hookreplay.world.contents.layout import Layout
from hookreplay.world.jails import lasting_folders
from hookreplay.world.made_up.files import name_of
from hookreplay.world.made_up.sessions import in_its_session
from hookreplay.world.stage import Stage
from hookreplay.world.world import World

T = TypeVar("T")
LINE_NOTES = "run/lines"
"""The place in a world where marked scripts note what ran."""


@dataclass(frozen=True)
class Turn:
    """One side's way through some steps."""

    results: Sequence[Result | None]
    """One for each step; None where a baseline lacks the event."""
    written_paths: frozenset[str] | None
    """Scratch files too. None if that is not known, as of a baseline."""
    warm_hooks: frozenset[str] = frozenset()
    """The names of those that ran warm at least once."""


@dataclass(frozen=True)
class Look:
    """What one side's hooks looked for in vain on an event. Files have the names that a surrounding gives them."""

    missed: dict[str, frozenset[str]]
    """By the hook's name. Interpreters and other programs look for files of their own, and those are here too."""
    written: frozenset[str]
    """What the hooks wrote, on that event or before it."""


class Worker:
    """Owns one world, and so belongs to one thread at a time. Both sides use it in turn, and see the same paths."""

    def __init__(
        self, stage: Stage, root: str, spawner: Spawner, options: RunOptions, cold_hooks: Container[str] = ()
    ) -> None:
        self._options = options
        self._cold_hooks = cold_hooks
        self._is_cold = False
        # It is a list, so that a cold twin shares it.
        self._neighbours: list[Worker] = []
        self._stage = stage
        self._world = World(root)
        self._spawner = spawner
        self._reads_files = options.reads_files
        self._runners = {}
        for role, blueprint in stage.blueprints.items():
            self._runners[role] = Runner(stage, blueprint.side, root, spawner, options)
        # Each side's jail must outlast the other side's turns too.
        mount_ends: set[str] = set()
        if stage.jail_plan:
            for blueprint in stage.blueprints.values():
                mount_ends |= stage.jail_plan.mount_ends(root, blueprint)
        self._lasting = {role: lasting_folders(mount_ends, side.layout) for role, side in stage.blueprints.items()}

    def run(self, side: Side, steps: Sequence[Step], patience: float | None = None, cold: bool = False) -> Turn:
        """Starts in a fresh world, whose state lasts from each step to the next.

        `patience` caps every run's time limit, in seconds. `cold` starts new processes, even in a warm pool.
        """
        if side.baseline:
            return Turn(Spool(_saved(side.baseline, side.role, steps)), None)
        if side is not self._stage.blueprints[side.role].side:
            raise ValueError(f"the stage was set for another {side.role}")
        if not any(step.hooks[side.role] for step in steps):
            return self._idle_turn(steps, side.role)
        try:
            return self._turn(side, steps, RunSettings(patience, cold or self._is_cold, self._cold_hooks))
        except WarmStartFailed:
            return self._turn(side, steps, RunSettings(patience, cold=True))

    def look(self, side: Side, steps: Sequence[Step], patience: float) -> Look | None:
        """Takes a turn to see what the hooks miss on its last step. Returns None where nothing can watch that."""
        plan = self._stage.jail_plan
        if not (plan and plan.sandbox.is_watched):
            return None
        runner = self._runners[side.role]
        run_settings = RunSettings(patience, cold=True)
        with runner.looking():
            turn = self._turn(side, steps, run_settings)

        last_step = in_its_session(steps[-1])

        def names(paths: Iterable[str]) -> frozenset[str]:
            return frozenset(name_of(path, runner.paths, last_step) for path in paths) - {""}

        missed = {}
        for hook in last_step.hooks[side.role]:
            missed[hook.name] = names(run_settings.missed.get(hook.name, ()))
        written_paths = map(runner.paths.from_stable, turn.written_paths or ())
        return Look(missed, names(written_paths))

    def run_marked(
        self, side: Side, steps: Sequence[Step], layout: Layout, patience: float | None
    ) -> list[tuple[Result, list[int]]]:
        """Takes a turn in a layout whose scripts have marks. Returns each result with the numbers that they noted."""

        def take_all(visit: Visit) -> list[tuple[Result, list[int]]]:
            return [(visit.take(step), self._take_numbers()) for step in steps]

        return self.within_a_visit(side, take_all, patience, layout)

    def within_a_visit(
        self, side: Side, work: Callable[[Visit], T], patience: float | None = None, marked: Layout | None = None
    ) -> T:
        """Does the work in a fresh world, and all over again if a warm start fails. `marked` is a layout with marks."""
        run_settings = RunSettings(patience, self._is_cold, self._cold_hooks, is_marked=marked is not None)
        try:
            return work(self.visit(side, run_settings, marked))
        except WarmStartFailed:
            return work(self.visit(side, replace(run_settings, cold=True), marked))

    def _take_numbers(self) -> list[int]:
        notes = take_file(f"{self._world.root}/{LINE_NOTES}") or b""
        return [int(word) for word in notes.split() if word.isdigit()]

    def cold(self) -> "Worker":
        """Returns a worker in the same world, all of whose turns are cold."""
        twin = copy.copy(self)
        twin._is_cold = True
        return twin

    def run_elsewhere(self, side: Side, steps: Sequence[Step]) -> Turn:
        """Takes a cold turn in a world with another path, which is as long as this one's."""
        if not self._neighbours:
            folder, name = os.path.split(self._world.root)
            self._neighbours.append(Worker(self._stage, f"{folder}/{name[::-1]}", self._spawner, self._options))
        return self._neighbours[0].run(side, steps, cold=True)

    def visit(self, side: Side, run_settings: RunSettings, layout: Layout | None = None) -> Visit:
        """Resets the world for a caller who chooses each step in turn. A warm step may raise `WarmStartFailed`."""
        runner = self._runners[side.role]
        layout = runner.call_watch.layout_to_run(layout or self._stage.blueprints[side.role].layout)
        self._world.reset(layout, self._lasting[side.role])
        runner.call_watch.begin_turn()
        runner.sharing_watch.begin_turn()
        if runner.jail:
            runner.jail.close_if_stale()
        self._spawner.await_starts()
        return Visit(self._stage, self._world, runner, side.role, run_settings, self._spawner)

    def _turn(self, side: Side, steps: Sequence[Step], run_settings: RunSettings) -> Turn:
        visit = self.visit(side, run_settings)
        results = Spool[Result | None](map(visit.take, steps[:-1]))
        last = visit.take(steps[-1])
        files = visit.leave(self._reads_files)
        if self._reads_files:
            last = replace(last, files=as_compared(files), in_any_order=visit.ran_in_parallel)
        results.add(last)
        return Turn(results, frozenset(files), frozenset(run_settings.ran_warm))

    def close(self) -> None:
        for neighbour in self._neighbours:
            neighbour.close()
        self._world.close()
        for runner in self._runners.values():
            runner.close()

    def keep(self, folder: Path) -> None:
        """Copies the world as the last side left it."""
        if self._world.layout:
            shutil.copytree(self._world.root, folder, symlinks=True, copy_function=_copy_if_file)

    def _idle_turn(self, steps: Sequence[Step], role: str) -> Turn:
        results = [permissions.added_to(Result(), step, role) for step in steps]
        if self._reads_files and results:
            results[-1] = replace(results[-1], files={})
        return Turn(results, frozenset())


def _saved(baseline: Baseline, role: str, steps: Sequence[Step]) -> Iterator[Result | None]:
    for step in steps:
        result = baseline.result(step.event.key, step.hooks[role], step.agent, step.trigger)
        if result and role not in step.permissions:
            result = replace(result, rulings=())
        yield result


def _copy_if_file(source: str, target: str) -> None:
    """A hook may have left a named pipe or a socket."""
    if Path(source).is_file():
        shutil.copy2(source, target)
