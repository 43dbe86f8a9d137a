"""Finding out, by experiment, which written files hooks read back. Such a file is their own business."""

import os
import stat
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from hookreplay.compare import values
from hookreplay.compare.criteria import Criteria
from hookreplay.corpus.events import Event
from hookreplay.errors import HookreplayError
from hookreplay.model.file_kinds import is_log, shape_of
from hookreplay.model.result import Result
from hookreplay.model.step import Step
from hookreplay.plan.side import Side
from hookreplay.run.visit import Visit
from hookreplay.run.worker import Turn, Worker
from hookreplay.system import git
from hookreplay.world.pathmap import STABLE_PROJECT
from hookreplay.world.stage import Stage

# Each costs a turn. A hook that writes more files than this keeps them for people.
_MOST_FILES_WITHHELD = 5


@dataclass
class _Watched:
    """What was seen of some files while a side lived through a conversation twice."""

    read: set[str] = field(default_factory=set)
    growing: set[str] = field(default_factory=set)
    decisions: list[object] = field(default_factory=list)


class StateFinder:
    """Adds what it finds to `criteria.private_files`, which no comparison counts from then on."""

    def __init__(self, stage: Stage, criteria: Criteria, known_steps: Iterable[Step]) -> None:
        self._stage = stage
        self._criteria = criteria
        # The hook that reads a file may wait for an event that the conversation lacks, so one of each kind is added.
        self._visitors: dict[object, Step] = {}
        for step in known_steps:
            hooks = tuple(hook.name for of_side in step.hooks.values() for hook in of_side)
            self._visitors.setdefault((step.trigger.event, step.trigger.tool, hooks), step)

    def settle(
        self, worker: Worker, sides: Mapping[str, Side], steps: Sequence[Step], turns: Mapping[str, Turn]
    ) -> None:
        """Looks into the files in which the sides differ, or into all those of a side that stands alone."""
        # In place, a second turn would find what the first one left.
        if not (steps and self._criteria.trusts_noise):
            return
        for role, turn in turns.items():
            other = next((other for other_role, other in turns.items() if other_role != role), None)
            in_doubt = self._in_doubt(steps, self._files(turn), self._files(other) if other else {})
            if not in_doubt or sides[role].baseline:
                continue
            own_paths = turn.written_paths or frozenset()
            other_paths = (other.written_paths if other else None) or frozenset()
            # Where the other side has files of its own instead, a list that is read back has moved.
            moved = own_paths - other_paths if other_paths - own_paths else frozenset()
            found = self._state_among(in_doubt, moved, worker, sides[role], steps)
            self._criteria.private_files.update(map(shape_of, found))

    def _files(self, turn: Turn) -> dict[str, str | None]:
        return self._criteria.cleaned(self._criteria.without_state(turn.results[-1] or Result())).files or {}

    def _in_doubt(
        self, steps: Sequence[Step], files: Mapping[str, str | None], others: Mapping[str, str | None]
    ) -> dict[str, str | None]:
        differing = {difference.path for difference in values.in_files(files, others, in_any_order=False)}
        return {
            path: text
            for path, text in files.items()
            if path in differing and not is_log(path) and not self._is_of_the_project(path, steps)
        }

    def _is_of_the_project(self, path: str, steps: Sequence[Step]) -> bool:
        """A formatter reads the file that it rewrites, which makes that no state of its own."""
        if not path.startswith(STABLE_PROJECT):
            return False
        name = path.removeprefix(f"{STABLE_PROJECT}/")
        if f"{self._stage.project.place}/{name}" in self._tracked_places:
            return True
        for step in steps:
            is_made_for_it = name in f"{step.delivery.staged}\n{step.delivery.present}".split("\n")
            if is_made_for_it or any(os.fsencode(f'{start}{name}"') in step.event.payload for start in '/"'):
                return True
        return False

    @cached_property
    def _tracked_places(self) -> set[str]:
        """Without git, every file that the project holds counts as tracked."""
        project = self._stage.project
        with suppress(HookreplayError):
            if project.top:
                return {project.place_of(entry.name) for entry in git.tracked(project.top)}
        return {place for blueprint in self._stage.blueprints.values() for place in blueprint.layout}

    def _state_among(
        self, files: Mapping[str, str | None], moved: Collection[str], worker: Worker, side: Side, steps: Sequence[Step]
    ) -> set[str]:
        # An empty file is a mark, and a hook need not open it to see that it is there.
        state = {path for path, text in files.items() if text == ""}
        paths = [path for path in files if path not in state]
        if not paths:
            return state
        visitors = [_in_conversation_of(steps[-1], visitor) for visitor in self._visitors.values()]
        twice = [*steps, *visitors, *steps]
        watched = worker.within_a_visit(side, partial(_watch, twice, paths, len(twice) - len(steps)))
        # A list that is read only to be added to is a log.
        state |= {path for path in watched.read if path in moved or path not in watched.growing}
        for path in [path for path in paths if path not in state][:_MOST_FILES_WITHHELD]:
            if worker.within_a_visit(side, partial(_decisions_without, path, twice)) != watched.decisions:
                state.add(path)
        return state


def _in_conversation_of(host: Step, step: Step) -> Step:
    old, new = (os.fsencode(f'"{each.event.conversation}"') for each in (step, host))
    if not step.event.conversation:
        return step
    return replace(step, event=Event.of(step.event.payload.replace(old, new), step.delivery))


def _watch(steps: Sequence[Step], paths: Sequence[str], second_start: int, visit: Visit) -> _Watched:
    """A read shows in a file's access time. The file is held open, since a hook may put another in its place."""
    watched = _Watched()
    sizes = {}
    for index, step in enumerate(steps):
        if index == second_start:
            sizes = {path: _size(visit, path) for path in paths}
        with ExitStack() as stack:
            opened = {}
            for path in paths:
                with suppress(OSError):
                    file = stack.enter_context(open(_plain_file(visit, path), "rb"))
                    os.utime(file.fileno(), ns=(0, os.fstat(file.fileno()).st_mtime_ns))
                    opened[path] = file.fileno()
            watched.decisions.append(_decisions(visit.take(step)))
            watched.read.update(path for path, descriptor in opened.items() if os.fstat(descriptor).st_atime_ns)
    # A counter gains a digit at most.
    watched.growing = {path for path in paths if _size(visit, path) > sizes[path] + 1}
    return watched


def _decisions_without(path: str, steps: Sequence[Step], visit: Visit) -> list[object]:
    """Not every file system keeps access times, and a hook may only ask whether the file is there."""
    decisions = []
    for step in steps:
        decisions.append(_decisions(visit.take(step)))
        with suppress(OSError):
            os.unlink(_plain_file(visit, path))
    return decisions


def _decisions(result: Result) -> object:
    return [(answer.verdict, answer.speaks) for answer in result.answers]


def _size(visit: Visit, path: str) -> int:
    with suppress(OSError):
        return os.path.getsize(_plain_file(visit, path))
    return 0


def _plain_file(visit: Visit, path: str) -> str:
    """Raises for anything else, since a hook may have left a pipe, or a link that leads out of the world."""
    on_disk = visit.paths.from_stable(path)
    in_the_world = os.path.realpath(visit.paths.root) + on_disk.removeprefix(visit.paths.root)
    if os.path.realpath(on_disk) != in_the_world or not stat.S_ISREG(os.lstat(on_disk).st_mode):
        raise FileNotFoundError(path)
    return on_disk
