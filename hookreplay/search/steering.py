"""Working toward the changed lines that have not run yet, and toward the code that depends on them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from hookreplay.edits.line_trace import LineTrace, Trace
from hookreplay.lines.reasons import Barrier
from hookreplay.lines.statements import Statement
from hookreplay.model.result import DISPATCHER
from hookreplay.run.worker import Worker
from hookreplay.search.drafts import oddity
from hookreplay.search.probing import PATIENCE, Observation
from hookreplay.search.writing.agenda import Attempt
from hookreplay.search.writing.aiming import Condition
from hookreplay.search.writing.writer import Writer

# More at once would leave a round no room for anything else.
_BARRIERS_IN_A_ROUND = 3
# One that stays shut gets its next few clues, on the simplest attempt that has reached it by then.
_AIMS_AT_A_BARRIER = 4
# No verdict waits for the further barriers, which stand in front of lines that did not change.
_MOST_FURTHER = 3
_AIMS_AT_A_FURTHER_ONE = 3


class Steering:
    """Traces one search's trials, and aims at barriers. Once none is left to aim at, it costs nothing."""

    def __init__(self, lines: LineTrace, writer: Writer, lacks_an_effect: Callable[[], bool]) -> None:
        """`lacks_an_effect` tells whether an edit has yet to be seen at work. Any line may be the one that acts."""
        self._lacks_an_effect = lacks_an_effect
        self._further: list[Barrier] = []
        self._lines = lines
        self._writer = writer
        self._simplest_to_reach: dict[Statement, tuple[tuple[int, ...], Attempt]] = {}
        """For each statement, it holds the least odd attempt that reached it, after that attempt's oddity."""
        self._aims = Counter[Barrier]()

    def roles_to_trace(self) -> list[str]:
        """Returns the sides that still have lines to show."""
        roles = self._lines.awaited_roles()
        if self._further and DISPATCHER not in roles:
            roles.append(DISPATCHER)
        return roles

    def trace(self, worker: Worker, roles: Sequence[str], batch: Sequence[Observation]) -> list[Trace]:
        """Runs the batch again with marks."""
        for observation in batch:
            self._lines.see(observation.step, observation.results)
        return self._lines.trace(worker, roles, [observation.narrowed_step for observation in batch], PATIENCE)

    def reached_a_new_line(self, attempt: Attempt, trace: Trace) -> bool:
        # Most events are not traced, and the oddity of a command takes a parser.
        rank = oddity(attempt.trial) if trace.statements else ()
        for statement in trace.statements:
            known = self._simplest_to_reach.get(statement)
            if known is None or rank < known[0]:
                self._simplest_to_reach[statement] = rank, attempt
        return self._lines.note(trace)

    def aim(self) -> list[Attempt]:
        """Has the writer work on the conditions in front of those lines. Returns the attempts that got up to them."""
        attempts = []
        further = self._lines.further_barriers(anywhere=self._lacks_an_effect())[:_MOST_FURTHER]
        self._further = [barrier for barrier in further if self._aims[barrier] < _AIMS_AT_A_FURTHER_ONE]
        nearest = self._lines.barriers()
        # The barrier with the most code behind it goes first, then those in front of changed lines.
        barriers = dict.fromkeys([*self._further[:1], *nearest, *self._further])
        for barrier in sorted(barriers, key=lambda barrier: self._aims[barrier]):
            attempt = self._nearest_to(barrier)
            if attempt is None or self._aims[barrier] >= _AIMS_AT_A_BARRIER:
                continue
            self._aims[barrier] += 1
            self._writer.aim(attempt, _condition_of(barrier), is_new=self._aims[barrier] == 1)
            attempts.append(attempt)
            if len(attempts) == _BARRIERS_IN_A_ROUND:
                break
        return attempts

    def _nearest_to(self, barrier: Barrier) -> Attempt | None:
        """Returns the simplest attempt that reached the barrier, or else the nearest statement around it."""
        if barrier.statement is None:
            return None
        for statement in barrier.statement.with_ancestors():
            if statement in self._simplest_to_reach:
                _, attempt = self._simplest_to_reach[statement]
                return attempt
        return None


def _condition_of(barrier: Barrier) -> Condition:
    assert barrier.statement
    lines = barrier.statement.script.source.decode(errors="replace").split("\n")

    def texts(numbers: Iterable[int]) -> dict[int, str]:
        return {number: lines[number - 1].strip() for number in sorted(numbers) if number <= len(lines)}

    _, *enclosing = barrier.statement.with_ancestors()
    heads = [line for outer in enclosing for line in range(outer.line, outer.last_line + 1)]
    return Condition(barrier.file, texts(barrier.deciding_lines()), texts(heads))
