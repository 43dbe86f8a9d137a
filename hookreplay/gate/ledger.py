"""The rows and warnings of one suite, as its conversations finish."""

import threading
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from hookreplay.agents.model import Run
from hookreplay.compare import effects
from hookreplay.compare.judge import Judgement
from hookreplay.compare.raw_output import what
from hookreplay.edits.line_trace import LineTrace
from hookreplay.edits.witness import Witness
from hookreplay.gate.stopwatch import Stopwatch
from hookreplay.model.obstacles import Obstacle
from hookreplay.model.result import FLEET, ROLES, Result
from hookreplay.model.step import Step
from hookreplay.support.notices import Notice, notice
from hookreplay.support.spool import HELD_BYTES_OF_ROWS, Spool
from hookreplay.verdict.report import Row
from hookreplay.verdict.rows import RowMaker, reconsidered

# A hook that prints a large object, such as a report of its own, would fill the screen.
_MOST_UNKNOWN_KEYS = 10


class Ledger:
    """Any thread may add to it. Rows come out in the plan's order, whichever finished first."""

    def __init__(self, maker: RowMaker, tolerated: Container[str], witness: Witness | None, lines: LineTrace) -> None:
        """`tolerated` are the commands whose failures are only warnings. The `witness` and `lines` get every result."""
        self._lines = lines
        self._tolerated = tolerated
        self._witness = witness
        self.notices: set[Notice] = set()
        self._failing_at_the_root: set[str] = set()
        self.stopwatch = Stopwatch()
        self._maker = maker
        self._rows = Spool[Row](held_bytes=HELD_BYTES_OF_ROWS)
        self._places: dict[int, int] = {}
        """By a step's order: its row's place in the spool."""
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._places)

    def warn(self, notices: Iterable[Notice]) -> None:
        with self._lock:
            self.notices.update(notices)

    def row(self, step: Step, judgement: Judgement, fleet: Result | None, dispatcher: Result | None) -> Row:
        """Makes a row, and keeps its warnings. The row itself counts only once it is added."""
        results = (fleet or Result(), dispatcher or Result())
        # A drill's failures and races were planted.
        if not step.is_a_drill:
            self._take_note(step, judgement, results)
        return self._maker.row(step, judgement, *results)

    def row_to_count(self, step: Step, judgement: Judgement, fleet: Result, dispatcher: Result) -> Row:
        """Does as `row`, for an event that is shown only if the sides differ on it."""
        if judgement.status != "match" or step.is_a_drill:
            return self.row(step, judgement, fleet, dispatcher)
        self._take_note(step, judgement, (fleet, dispatcher))
        return self._maker.only_to_count(step, fleet)

    def _take_note(self, step: Step, judgement: Judgement, results: tuple[Result, Result]) -> None:
        if any(_is_race(step, result) for result in results):
            self.warn([notice("race", f"{step.trigger.event} {step.trigger.tool}".strip())])
        by_role = dict(zip(ROLES, results, strict=True))
        if any(run.command not in self._tolerated for result in results for run in result.runs):
            self.stopwatch.see(step, by_role)
        self._lines.see(step, by_role)
        if self._witness:
            self._witness.see(step, by_role)
        for role, result in zip(ROLES, results, strict=True):
            self.warn(notice("network-refused", hook=run.hook, side=role) for run in result.runs if run.lacks_server)
        for run in results[0].runs:
            if run.cannot_start:
                self._note_failure_to_start(step, run)
            self.warn(self._about_failure(step, run))
        for key in judgement.unknown_keys[:_MOST_UNKNOWN_KEYS]:
            self.warn([notice("unknown-output", self._maker.text(key), self._maker.text(step.trigger.event))])
        if judgement.noise:
            self.warn(notice("noise", field, side=FLEET) for field in judgement.noise)

    def _about_failure(self, step: Step, run: Run) -> Iterator[Notice]:
        """Yields a warning for a failure that keeps no row from matching."""
        if step.is_in_a_made_up_folder and run.cannot_start:
            return
        if step.event.is_written and run.crash:
            yield notice("crashed", hook=run.hook)
        elif run.command in self._tolerated and (run.cannot_start or run.crash or run.stopped):
            yield notice("unedited-failed", what(run), hook=run.hook, side=FLEET)

    def _note_failure_to_start(self, step: Step, run: Run) -> None:
        """The folder is to blame only if the hook does start at the root. Either run may come first."""
        warning = notice("cannot-start-elsewhere", hook=run.hook)
        with self._lock:
            if not step.is_in_a_made_up_folder:
                self._failing_at_the_root.add(run.hook)
            if run.hook in self._failing_at_the_root:
                self.notices.discard(warning)
            else:
                self.notices.add(warning)

    def add(self, steps: Sequence[Step], rows: Sequence[Row]) -> None:
        with self._lock:
            for step, row in zip(steps, rows, strict=True):
                self._places[step.order] = self._rows.add(row)

    def append(self, row: Row) -> None:
        """A row that has no step in the plan comes after all that have one."""
        with self._lock:
            order = max(self._places, default=-1) + 1
            self._places[order] = self._rows.add(replace(row, order=order))

    def remove(self, steps: Sequence[Step]) -> None:
        with self._lock:
            for step in steps:
                self._places.pop(step.order, None)

    def rows(self, obstacles: Mapping[int, Obstacle]) -> Iterator[Row]:
        """`obstacles` are those that showed only in the end, by a step's order."""
        for order, place in sorted(self._places.items()):
            row = self._rows[place]
            if order in obstacles:
                row = reconsidered(row, [obstacles[order]])
            yield row


def _is_race(step: Step, result: Result) -> bool:
    return len(result.answers) > 1 and effects.is_race(effects.outcomes(result.answers, step.agent, step.trigger))
