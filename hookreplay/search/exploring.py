"""The search's main loop: write some trials, run them, and learn from the answers."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from hookreplay.edits.line_trace import Trace
from hookreplay.run.pool import Pool
from hookreplay.run.worker import Worker
from hookreplay.search.drafts import Trial
from hookreplay.search.excusing import excused
from hookreplay.search.probing import AnswerKey, Observation, Prober, TextKey
from hookreplay.search.scouting import Scout
from hookreplay.search.steering import Steering
from hookreplay.search.stopping import Stopping
from hookreplay.search.writing.agenda import Attempt
from hookreplay.search.writing.writer import Writer

# Neither number depends on --jobs, so the results do not either. A round is short enough to learn early, and has
# batches enough to keep eight workers busy.
_EVENTS_IN_A_ROUND = 40
_LEAST_EVENTS_IN_A_ROUND = 10
_TRIALS_IN_A_BATCH = 5
# After so many events little is left to learn, and rounds and batches are so many times longer, to spare resets.
_EARLY_EVENTS = 320
_LATER_SCALE = 3
# An event that runs out of time costs as much as a hundred others. A few are let pass, and then one in fifty.
_STALLS_ALLOWED = 4
_EVENTS_FOR_A_STALL = 50

Observer = Callable[[Attempt, Observation], None]
"""Gets every step, in an order that does not depend on the workers."""


@dataclass(frozen=True)
class _ProbedBatch:
    """What came of some attempts that shared a world."""

    attempts: Sequence[Attempt]
    observed: Sequence[Sequence[Observation]]
    """It holds each attempt's observations."""
    traces: Sequence[Trace]
    """There is one for each observation."""


class Explorer:
    """Holds what one search has learnt so far."""

    def __init__(
        self, writer: Writer, prober: Prober, observer: Observer, scout: Scout, stopping: Stopping | None
    ) -> None:
        """Without `stopping`, it spends its whole budget."""
        self._steering = Steering(prober.lines, writer, prober.lacks_an_effect)
        self._stopping = stopping
        self.scout = scout
        self._writer = writer
        self._prober = prober
        self._observer = observer
        self._got_further = False
        self.budget = 0
        self.tried = 0
        self.answers: dict[tuple[str, str], set[AnswerKey]] = defaultdict(set)
        """By a hook's role and name."""
        self.warm_samples: dict[tuple[str, AnswerKey], Trial] = {}
        """By a hook's name and a kind of answer that it gave warm: the first trial that got it."""
        self.stalls: list[list[str]] = []
        """For each event that ran out of time, the names of the hooks that did."""
        self.has_given_up = False

    def explore(self, pool: Pool, budget: int, on_progress: Callable[[int, int], None]) -> None:
        """It can be called again, to go on from where it stopped."""
        self.budget = budget
        while self.tried < self._expected(budget) and not self.has_given_up:
            scale = 1 if self.tried < _EARLY_EVENTS else _LATER_SCALE
            self.scout.look(pool)
            wanted = max(self._expected(budget) - self.tried, _EVENTS_IN_A_ROUND // 2)
            events = min(scale * _EVENTS_IN_A_ROUND, wanted, budget - self.tried)
            urgent = self._writer.agenda.urgent_events
            if self._got_further and urgent:
                # One shut condition leads to the next, so the climb goes on at once, and all else can wait.
                events = min(events, max(urgent, _LEAST_EVENTS_IN_A_ROUND))
            # Tracing costs half as much again. Once the sides differ, it is worth that only while it leads somewhere.
            is_settled = self._stopping and self._stopping.has_a_difference and not (self._got_further or urgent)
            traced_roles = [] if is_settled else self._steering.roles_to_trace()
            self._got_further = False
            attempts = self._writer.attempts(events)
            if not attempts:
                return
            probe = partial(self._probe, traced_roles, _STALLS_ALLOWED + self.tried // _EVENTS_FOR_A_STALL)
            pool.map(probe, _batches(attempts, scale * _TRIALS_IN_A_BATCH), on_outcome=self._take_in)
            for attempt in self._steering.aim():
                self.scout.consider(attempt, is_new=True)
            on_progress(self.tried, self._expected(budget))

    def _expected(self, budget: int) -> int:
        """Returns how many events the search will have tried in all, as things stand."""
        if self._stopping is None:
            return budget
        agenda = self._writer.agenda
        return min(budget, self._stopping.end(agenda.called_for_by_the_edit, agenda.follow_ups_left))

    def _probe(
        self, traced_roles: Sequence[str], most_stalls: int, worker: Worker, batch: Sequence[Attempt]
    ) -> _ProbedBatch:
        """Runs the batch, and again with marks on those sides. Once the search has given up, nothing runs."""
        if self.has_given_up:
            return _ProbedBatch([], [], [])
        observed = self._prober.probe(worker, [attempt.trial for attempt in batch])
        observations = list(chain.from_iterable(observed))
        self.stalls += [observation.stalled_hooks for observation in observations if observation.stalled_hooks]
        if len(self.stalls) > most_stalls:
            self.has_given_up = True
        return _ProbedBatch(batch, observed, self._steering.trace(worker, traced_roles, observations))

    def _take_in(self, batch: _ProbedBatch) -> None:
        unread_traces = iter(batch.traces)
        neighbours: Trial = ()
        for attempt, observations in zip(batch.attempts, batch.observed, strict=True):
            self.tried += len(attempt.trial)
            for observation in observations:
                self._observer(replace(attempt, neighbours=neighbours), excused(attempt, observation))
                self._learn_from(attempt, observation, next(unread_traces))
            neighbours += attempt.trial

    def _learn_from(self, attempt: Attempt, observation: Observation, trace: Trace) -> None:
        if observation.stalled_hooks:
            return
        length = observation.position + 1
        so_far = Attempt(attempt.trial[:length], attempt.targets[:length])
        target, draft = so_far.target, so_far.draft
        is_a_new_answer = self._note_answers(so_far, observation)
        is_a_new_line = self._steering.reached_a_new_line(so_far, trace)
        self._got_further |= is_a_new_line
        is_new = is_a_new_answer or is_a_new_line
        has_failed = any(observation.failures())
        self._writer.entry_needs.note(target.study, draft, len(trace.statements), has_failed=has_failed)
        if is_new and not observation.broke_every_hook:
            self._writer.learn(target, draft, is_an_answer=is_a_new_answer)
            self._writer.learn_history(so_far)
        self.scout.preludes.note_run(attempt, observation, is_new=is_new)
        if is_a_new_answer:
            self.scout.preludes.note_an_answer(so_far)
            self._writer.obey(target, draft, observation.reasons())
        answers = [answer for result in observation.results.values() for answer in result.answers]
        is_stopped = any(answer.verdict in ("block", "ask") for answer in answers)
        self._writer.try_exceptions(target, draft, is_stopped=is_stopped, is_new=is_a_new_answer)
        if observation.differs_unheard:
            self._writer.bring_out(so_far)
        if self._stopping:
            # A hook that has failed may never have held its patterns against the texts.
            texts = [] if has_failed else draft.texts
            self._stopping.note(self.tried, target.study, texts, is_new=is_new)
        self.scout.consider(so_far, is_new)
        calls = [call for result in observation.results.values() for run in result.runs for call in run.calls]
        self._writer.script(so_far, calls)

    def _note_answers(self, attempt: Attempt, observation: Observation) -> bool:
        """Keeps the answers to the attempt's last event, and returns whether any of them is new."""
        is_new = False
        for role, hook, said in observation.answers(attempt.target.study, attempt.draft.texts):
            is_new |= said not in self.answers[role, hook]
            self.answers[role, hook].add(said)
            if hook in observation.warm_hooks:
                self.warm_samples.setdefault((hook, replace(said, text_key=TextKey())), attempt.trial)
        return is_new


def _batches(attempts: Sequence[Attempt], size: int) -> list[list[Attempt]]:
    """Each is run in one world. A hook that speaks once and then leaves a mark would be silent for the rest."""
    batches = []
    sharing = []
    for attempt in attempts:
        if attempt.target.study.remembers:
            batches.append([attempt])
        else:
            sharing.append(attempt)
    return batches + [sharing[start : start + size] for start in range(0, len(sharing), size)]
