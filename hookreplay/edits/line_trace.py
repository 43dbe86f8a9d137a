"""Following which lines of the edited hooks run.

A *traced turn* repeats some steps in a world whose scripts have marks. Its answers are never compared.
"""

import itertools
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from hookreplay.agents.model import Run
from hookreplay.edits.marked_side import MarkedSide
from hookreplay.edits.pairing import Pair
from hookreplay.lines.changes import changed_statements
from hookreplay.lines.definitions import loads_the_same
from hookreplay.lines.reasons import Barrier, Coverage
from hookreplay.lines.statements import Script, Statement
from hookreplay.model.edit import ChangedLine
from hookreplay.model.result import DISPATCHER, FLEET, ROLES, Result
from hookreplay.model.step import Step
from hookreplay.run.worker import Worker
from hookreplay.support.languages import GRAMMARS, language_of
from hookreplay.world.contents.reach import Source
from hookreplay.world.stage import Stage

ONE_SIDED = "only one side has the file"
# Lines that need not run are listed, but are not worth doubling a long replay for.
_STEPS_FOR_A_LIST = 40


@dataclass(frozen=True)
class Trace:
    """What one step's traced runs showed."""

    statements: frozenset[Statement] = frozenset()
    faithful: frozenset[str] = frozenset()
    """These commands ended as they do without marks."""
    unfaithful: frozenset[str] = frozenset()
    """These ended otherwise, so their marks do not count."""


class LineTrace:
    """Holds the changed statements of a suite's edited hooks, and which statements have run so far.

    Any thread may call `see` and `trace`. The rest is for one thread, so that the workers' order cannot matter.
    """

    def __init__(self, edited: Collection[Pair] = (), stage: Stage | None = None) -> None:
        """The default traces nothing."""
        self._sides: dict[str, MarkedSide] = {}
        self._changed: dict[Pair, set[Statement]] = {}
        self._far_files = stage.far_files if stage and edited else frozenset()
        self._edited_code = {pair: _edited_code(pair, self._far_files) for pair in edited}
        traceable = [pair for pair in edited if self._edited_code[pair]]
        # In place, there is no copy to mark. A baseline has no scripts.
        if traceable and stage and not stage.is_in_place and len(stage.blueprints) == len(ROLES):
            for role, blueprint in stage.blueprints.items():
                self._sides[role] = MarkedSide(blueprint)
            for pair in traceable:
                self._mark(pair)
        self._endings: dict[tuple[str, str, str], int] = {}
        """It holds how each run ended without marks, by its event's key, its role and its command."""
        self._seen: set[Statement] = set()
        self._faithful: set[str] = set()
        self._unfaithful: set[str] = set()
        self._steps_traced = 0
        self._lines: dict[Pair, list[ChangedLine]] = {}
        """The changed lines of each hook, kept until a trace brings news."""

    def _mark(self, pair: Pair) -> None:
        for role, version in pair.versions.items():
            self._sides[role].commands.add(version.command)
            for file in version.files.values():
                # A far file that both sides have may hold the only call of an edited function.
                is_left_out = file.source in self._far_files and _is_one_sided(pair, file.source.name)
                if file.tie == "own" and file.source.is_code and not is_left_out:
                    self._sides[role].add(file.source)
        self._changed[pair] = changed_statements(self._scripts_of(pair, FLEET), self._scripts_of(pair, DISPATCHER))

    def awaited_roles(self) -> list[str]:
        """Returns the sides that are still worth tracing."""
        wants_all = self._steps_traced < _STEPS_FOR_A_LIST
        lines = [line for pair in self._changed for line in self.lines_of(pair)]
        awaited = {line.side for line in lines if not line.ran and (wants_all or not line.excuse)}
        return [role for role in ROLES if role in awaited]

    def owes_any(self) -> bool:
        return any(line.is_owed for pair in self._changed for line in self.lines_of(pair))

    def changed_count(self) -> int:
        return sum(map(len, self._changed.values()))

    def see(self, step: Step, results: Mapping[str, Result]) -> None:
        """Keeps how each edited hook ended without marks. `results` are by role."""
        for role, side in self._sides.items():
            for run in results[role].runs:
                if run.command in side.commands:
                    self._endings[step.event.key, role, run.command] = _ending(run)

    def trace(
        self, worker: Worker, roles: Collection[str], steps: Sequence[Step], patience: float | None
    ) -> list[Trace]:
        """Runs the steps with marks, and returns a trace for each. They must have been shown to `see`."""
        traces = [Trace()] * len(steps)
        if not steps:
            return traces
        for role in roles:
            side = self._sides[role]
            traced = worker.run_marked(side.side, steps, side.layout, patience)
            for index, (result, numbers) in enumerate(traced):
                statements = side.statements_of(numbers)
                traces[index] = self._with_turn(traces[index], statements, steps[index], role, result)
        return traces

    def _with_turn(self, trace: Trace, statements: set[Statement], step: Step, role: str, result: Result) -> Trace:
        """The marks count only if the edited hooks end as they did without them."""
        runs = [run for run in result.runs if run.command in self._sides[role].commands]
        commands = {run.command for run in runs}
        if any(_ending(run) != self._endings.get((step.event.key, role, run.command)) for run in runs):
            return Trace(trace.statements, trace.faithful, trace.unfaithful | commands)
        return Trace(trace.statements | statements, trace.faithful | commands, trace.unfaithful)

    def note(self, trace: Trace) -> bool:
        """Takes in a trace, and returns whether a statement ran that never had."""
        if trace.faithful:
            self._steps_traced += 1
        is_new = not trace.statements <= self._seen
        if is_new or not (trace.faithful <= self._faithful and trace.unfaithful <= self._unfaithful):
            self._lines.clear()
        self._faithful |= trace.faithful
        self._unfaithful |= trace.unfaithful
        self._seen |= trace.statements
        return is_new

    def barriers(self) -> list[Barrier]:
        """Returns what stands in front of the changed lines that have yet to run."""
        nearest: dict[Barrier, Coverage] = {}
        for pair in self._changed:
            for _, file, statement, coverage in self._changes_of(pair):
                if coverage.has_run(statement) or _is_one_sided(pair, file):
                    continue
                for barrier, excuse in coverage.barriers(file, statement):
                    if not excuse:
                        nearest[barrier] = coverage
        barriers = []
        for barrier, coverage in nearest.items():
            barriers += [barrier, *coverage.barriers_behind(barrier)]
        return list(dict.fromkeys(barriers))

    def further_barriers(self, *, anywhere: bool) -> list[Barrier]:
        """Returns the shut conditions of the new side that depend on a changed line. With `anywhere`, all of them.

        The one with the most code behind it comes first.
        """
        behind = Counter[Barrier]()
        for pair, changed in self._changed.items():
            side = self._sides[DISPATCHER]
            coverage = Coverage(side.scripts, self._seen, side.commands)
            for name, script in self._scripts_of(pair, DISPATCHER).items():
                if pair.versions[DISPATCHER].files[name].source in self._far_files:
                    continue
                shut = Counter[Barrier]()
                for statement in itertools.filterfalse(coverage.has_run, script.statements):
                    shut.update(barrier for barrier, excuse in coverage.barriers(name, statement) if not excuse)
                changed_lines = {statement.line for statement in changed if statement.script is script}
                for barrier, count in shut.items():
                    if anywhere or (barrier.file == name and barrier.deciding_lines() & changed_lines):
                        behind[barrier] += count
        return [barrier for barrier, _ in behind.most_common() if barrier.statement]

    def lines_of(self, pair: Pair) -> list[ChangedLine]:
        """Returns the hook's changed lines. One with several changed statements has run once they all have."""
        if pair not in self._lines:
            self._lines[pair] = self._work_out_lines(pair)
        return self._lines[pair]

    def _work_out_lines(self, pair: Pair) -> list[ChangedLine]:
        lines: dict[tuple[str, str, int], ChangedLine] = {}
        for role, file, statement, coverage in self._changes_of(pair):
            line = ChangedLine(role, file, statement.line, statement.last_line, ran=True)
            if not coverage.has_run(statement):
                # A way without an excuse sorts first, since one such way is enough for the line to be owed.
                barrier, excuse = min(coverage.barriers(file, statement), key=lambda way: way[1])
                if _is_one_sided(pair, file):
                    excuse = ONE_SIDED
                line = ChangedLine(role, file, statement.line, statement.last_line, False, barrier.in_words(), excuse)
            known = lines.get(line.place, line)
            lines[line.place] = max(known, line, key=lambda candidate: (candidate.is_owed, not candidate.ran))
        return list(lines.values())

    def untraced_files(self, pair: Pair) -> list[str]:
        """Returns the hook's edited scripts whose lines cannot be traced."""
        return [name for name in self._edited_code[pair] if not self._is_traced(pair, name)]

    def only_moves_code(self, pair: Pair) -> bool:
        """Tells whether the hook's code was only moved or renamed, which nothing that it ran without can hide."""
        names = self._edited_code[pair]
        only_code_differs = names == list(pair.differing_files) and not pair.differing_variables
        if not (names and only_code_differs) or self.untraced_files(pair):
            return False
        old, new = pair.versions.values()
        changes = self._changed[pair]
        return old.settings == new.settings and all(statement.is_an_import for statement in changes)

    def runs_the_same_code(self, pair: Pair) -> bool:
        """Tells whether the hook's code was only moved or renamed, and loads nothing new either."""
        if not self.only_moves_code(pair):
            return False
        return loads_the_same(self._scripts_of(pair, FLEET), self._scripts_of(pair, DISPATCHER))

    def _is_traced(self, pair: Pair, name: str) -> bool:
        if pair not in self._changed:
            return False
        for role, version in pair.versions.items():
            breaks_when_marked = version.command in self._unfaithful - self._faithful
            if breaks_when_marked or (name in version.files and name not in self._sides[role].scripts):
                return False
        return True

    def _changes_of(self, pair: Pair) -> Iterator[tuple[str, str, Statement, Coverage]]:
        """Yields each changed statement, after its side's role and its file's name."""
        names = [name for name in self._edited_code[pair] if self._is_traced(pair, name)]
        if not names:
            return
        for role in (DISPATCHER, FLEET):
            side = self._sides[role]
            coverage = Coverage(side.scripts, self._seen, side.commands)
            for name in names:
                if name not in side.scripts:
                    continue
                for statement in side.scripts[name].statements:
                    if statement in self._changed[pair]:
                        yield role, name, statement, coverage

    def _scripts_of(self, pair: Pair, role: str) -> dict[str, Script]:
        scripts = self._sides[role].scripts
        return {name: scripts[name] for name in pair.versions[role].files if name in scripts}


def _edited_code(pair: Pair, far_files: Collection[Source]) -> list[str]:
    """Returns the names of the hook's own programs that differ, whether or not their language can be traced."""
    names = []
    for name, tie in pair.differing_files.items():
        [source, *_] = [version.files[name].source for version in pair.versions.values() if name in version.files]
        is_a_program = language_of(name, source.text) in (*GRAMMARS, "other") or source.unread == "binary"
        if tie == "own" and source.is_code and is_a_program and source not in far_files:
            names.append(name)
    return names


def _is_one_sided(pair: Pair, name: str) -> bool:
    return any(name not in version.files for version in pair.versions.values())


def _ending(run: Run) -> int:
    """Returns a digest that leaves out the texts, in which times and line numbers may differ."""
    return hash((run.exit_code, run.failed, bool(run.stdout), len(run.calls)))
