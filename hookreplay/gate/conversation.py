"""Comparing the sides on one conversation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from hookreplay.compare import effects
from hookreplay.compare.causes import Causes
from hookreplay.compare.criteria import Criteria
from hookreplay.compare.judge import Judgement, judge
from hookreplay.corpus.payload import fields_of
from hookreplay.edits.bystanders import Bystanders
from hookreplay.edits.file_writers import FileWatch
from hookreplay.gate.ledger import Ledger
from hookreplay.gate.needed_history import Needs
from hookreplay.model.result import DISPATCHER, FLEET, Result
from hookreplay.model.step import Step
from hookreplay.plan.baseline_fields import result_without
from hookreplay.plan.side import Side
from hookreplay.run.worker import Turn, Worker
from hookreplay.shim.names import safe_name
from hookreplay.support.notices import Notice, notice
from hookreplay.support.secrets import Redactor
from hookreplay.support.spool import Spool
from hookreplay.verdict.report import Row

# A time in milliseconds can well be the same twice, so two runs do not always show that it is noise.
_MOST_FLEET_TURNS = 6


@dataclass(frozen=True)
class Turns:
    """Each side's first way through a conversation."""

    fleet: Turn
    dispatcher: Turn


@dataclass(frozen=True)
class Comparer:
    """Takes both sides through a conversation, and the fleet again where that can tell noise from a difference."""

    fleet: Side
    dispatcher: Side
    criteria: Criteria
    ledger: Ledger
    digests: Redactor
    """Hides secrets as a baseline does."""
    file_watch: FileWatch | None
    """None where files are not compared."""
    counts_coverage: bool
    """Whether it is worth extra turns to learn which silent hooks guard something."""
    kept_worlds: Path | None
    bystanders: Bystanders

    def compare(self, worker: Worker, steps: Sequence[Step]) -> Sequence[Row]:
        """A row for each step."""
        return self.rows_from(worker, steps, self.first_turns(worker, steps))

    def first_turns(self, worker: Worker, steps: Sequence[Step]) -> Turns:
        fleet_turn = worker.run(self.fleet, steps)
        self._keep_world(worker, self.fleet, steps)
        dispatcher_turn = self._dispatcher_turn(worker, steps, fleet_turn)
        self._keep_world(worker, self.dispatcher, steps)
        if self.file_watch:
            turns = {FLEET: fleet_turn, DISPATCHER: dispatcher_turn}
            self.file_watch.examine(worker, {FLEET: self.fleet, DISPATCHER: self.dispatcher}, steps, turns)
            if self.counts_coverage:
                fleet_turn = self.file_watch.with_writers(worker, self.fleet, steps, fleet_turn)
        return Turns(fleet_turn, dispatcher_turn)

    def rows_if_all_match(self, steps: Sequence[Step], turns: Turns) -> Sequence[Row] | None:
        """Without another turn, and so without any allowance for noise."""
        rows = self._rows(steps, [turns.fleet], turns.dispatcher)
        if rows is None or any(row.status != "match" for row in rows):
            return None
        return rows

    def rows_from(self, worker: Worker, steps: Sequence[Step], turns: Turns) -> Sequence[Row]:
        fleet_turns = [turns.fleet]
        rows = self._settled_rows(worker, steps, fleet_turns, turns.dispatcher)
        if not self.bystanders.commands or all(row.match for row in rows):
            return rows
        excused, notes = self._excused(worker, steps, turns)
        self.ledger.warn(notes)
        return self._settled_rows(worker, steps, fleet_turns, excused) if notes else rows

    def _settled_rows(
        self, worker: Worker, steps: Sequence[Step], fleet_turns: list[Turn], dispatcher_turn: Turn
    ) -> Sequence[Row]:
        """Adds to the fleet's turns for as long as that can tell noise from a difference."""
        # A baseline was saved from two worlds, so to it a digest of the project's path is as good as random.
        run_again = worker.run_elsewhere if self.fleet.baseline else worker.run
        second_turn = cache(lambda: run_again(self.dispatcher, steps))
        while True:
            rows = self._rows(steps, fleet_turns, dispatcher_turn, second_turn)
            if rows is not None:
                return rows
            fleet_turns.append(worker.run(self.fleet, steps))

    def _excused(self, worker: Worker, steps: Sequence[Step], turns: Turns) -> tuple[Turn, list[Notice]]:
        sides = {FLEET: self.fleet, DISPATCHER: self.dispatcher}
        by_role = {FLEET: turns.fleet, DISPATCHER: turns.dispatcher}
        return self.bystanders.excused(worker, sides, steps, by_role, self.criteria)

    def with_needs(self, worker: Worker, steps: Sequence[Step], rows: Sequence[Row]) -> Sequence[Row]:
        """Returns the rows, of which a mismatch says which earlier events it needs."""
        # A baseline cannot live through another history, and in place there is no fresh start.
        if self.fleet.baseline or self.dispatcher.baseline or not self.criteria.trusts_noise:
            return rows
        if not any(row.status == "mismatch" for row in rows):
            return rows
        return Spool(Needs(steps, partial(self._shows, worker)).added_to(rows))

    def _shows(self, worker: Worker, steps: Sequence[Step], row: Row) -> bool:
        """Whether the last of the steps has the row's cause."""
        has_files = "files" in row.mismatches

        def last_result(side: Side) -> Result:
            result = worker.run(side, steps).results[-1] or Result()
            # Files are compared at a conversation's end, where the row may not have been.
            return result if has_files else replace(result, files=None)

        samples = [last_result(self.fleet)]
        # Most tries fail, and this spares the dispatcher's half of them.
        if effects.outcomes(samples[0].answers, steps[-1].agent, steps[-1].trigger)[0].verdict != row.fleet.verdict:
            return False
        if row.noise:
            samples.append(last_result(self.fleet))
        judgement = judge(steps[-1], samples, last_result(self.dispatcher), self.criteria)
        causes = Causes(fields_of(steps[-1].event.payload), steps[-1].root)
        return causes.id(judgement.obstacle, judgement.differences) == row.group

    def _dispatcher_turn(self, worker: Worker, steps: Sequence[Step], fleet_turn: Turn) -> Turn:
        """A loaded machine can stall any process, so a timeout counts only if a second turn has one too."""
        turn = worker.run(self.dispatcher, steps)
        # In place, a second turn would find the state that the first one left.
        if self.dispatcher.baseline or not self.criteria.trusts_noise:
            return turn
        stalled = _stalled_hooks(turn, fleet_turn)
        if not stalled:
            return turn
        turn = worker.run(self.dispatcher, steps)
        self.ledger.warn(
            notice("stalled", hook=hook, side=DISPATCHER) for hook in stalled - _stalled_hooks(turn, fleet_turn)
        )
        return turn

    def _keep_world(self, worker: Worker, side: Side, steps: Sequence[Step]) -> None:
        if self.kept_worlds and not side.baseline and any(step.hooks[side.role] for step in steps):
            first = steps[0]
            name = f"{first.order}-{safe_name(first.event.conversation or first.event.key)}"
            worker.keep(self.kept_worlds / name / side.role)

    def _rows(
        self,
        steps: Sequence[Step],
        fleet_turns: Sequence[Turn],
        dispatcher_turn: Turn,
        second_turn: Callable[[], Turn] | None = None,
    ) -> Spool[Row] | None:
        """None if a side should have another turn first. `second_turn` gives the dispatcher's, where that is needed."""
        rows = Spool[Row]()
        for index, step in enumerate(steps):
            samples = [self._comparable(turn.results[index], self.fleet) for turn in fleet_turns]
            given = self._comparable(dispatcher_turn.results[index], self.dispatcher)
            judgement = judge(step, samples, given, self.criteria)
            if judgement.may_be_fixed and self.criteria.trusts_noise and not self.dispatcher.baseline:
                if second_turn is None:
                    return None
                again = self._comparable(second_turn().results[index], self.dispatcher)
                judgement = judge(step, samples, given, self.criteria, again)
            if self._is_worth_another_turn(step, judgement, len(fleet_turns), has_history=index > 0):
                return None
            rows.add(self.ledger.row(step, judgement, samples[0], given))
        return rows

    def _comparable(self, result: Result | None, side: Side) -> Result | None:
        """A result that meets a baseline takes the form in which it would have been saved."""
        if result is None or not (self.fleet.baseline or self.dispatcher.baseline):
            return result
        if not self.file_watch:
            result = replace(result, files=None, guarded_files={})
        for baseline in filter(None, (self.fleet.baseline, self.dispatcher.baseline)):
            result = result_without(result, baseline.header.lacks)
        if side.baseline:
            # It may have been saved before some secret in it was known for one.
            return result.edited(self.digests.value, self.digests.output)
        return as_saved(result, self.criteria, self.digests)

    def _is_worth_another_turn(self, step: Step, judgement: Judgement, turns: int, *, has_history: bool) -> bool:
        # In place, a second turn would find the state that the first one left.
        may_clear_doubts = judgement.has_doubts and self.criteria.trusts_noise
        if not (judgement.status == "mismatch" or may_clear_doubts) or step.lacks_command or self.fleet.baseline:
            return False
        # A notifier that waits some seconds between its calls makes one on whichever event comes next.
        only_calls_differ = {difference.field for difference in judgement.differences} == {"calls"}
        may_be_timing = has_history and only_calls_differ
        return turns == 1 or ((judgement.may_be_noise or may_be_timing) and turns < _MOST_FLEET_TURNS)


def as_saved(result: Result, criteria: Criteria, digests: Redactor) -> Result:
    """Masked, and with digests for secrets, since a baseline is meant to be committed."""
    return criteria.masked(criteria.without_state(result)).edited(digests.value, digests.output)


def _stalled_hooks(dispatcher: Turn, fleet: Turn) -> set[str]:
    """The dispatcher's hooks that timed out, but for those whose command did so in the fleet too."""
    stalled = set()
    for index, result in enumerate(dispatcher.results):
        for run in (result or Result()).runs:
            if run.timed_out is None:
                continue
            fleet_runs = (fleet.results[index] or Result()).runs
            if not any(twin.command == run.command and twin.timed_out is not None for twin in fleet_runs):
                stalled.add(run.hook)
    return stalled
