"""The search's main loop: write some trials, run them, and learn from the answers."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from hookreplay.model.result import DISPATCHER
from hookreplay.run.pool import Pool
from hookreplay.run.worker import Worker
from hookreplay.search.attribution import Cause, cause_of
from hookreplay.search.drafts import Trial, identity, oddity
from hookreplay.search.probing import Change, Gist, Observation, Prober, Said
from hookreplay.search.targets import Target
from hookreplay.search.writing.writer import Attempt, Writer

# Neither number depends on --jobs, so the results do not either. A round is short enough to learn early, and has
# batches enough to keep eight workers busy.
_EVENTS_IN_A_ROUND = 40
_TRIALS_IN_A_BATCH = 5
# An event that runs out of time costs as much as a hundred others. A few are let pass, and then one in fifty.
_STALLS_ALLOWED = 4
_EVENTS_FOR_A_STALL = 50
# Far more than are ever looked into. It bounds the memory where a noisy hook makes every event differ.
_MOST_SUSPECTS = 2000

Observer = Callable[[Attempt, Observation], bool]
"""Gets every step, in an order that does not depend on the workers. Says whether its difference is an accepted one."""


@dataclass(frozen=True)
class Suspect:
    """A trial whose last event the sides did not agree on, in one run of each."""

    trial: Trial
    target: Target
    change: Change
    cause: Cause | None
    neighbours: Trial = ()
    """The events that its world had seen before. A hook whose state outlives a conversation needs them."""
    is_accepted: bool = False
    has_stalled: bool = False

    @property
    def key(self) -> tuple[object, ...]:
        """Suspects with one key are taken to show one and the same change."""
        if self.has_stalled:
            # Nothing is known of it until it has had the hooks' whole time.
            return (identity(self.trial),)
        plain = self.target.plain
        cause = self.cause.key if self.cause else (self.target.kind, plain.action.tool)
        return plain.agent.name, plain.event, self.change, cause, self.is_accepted


class Explorer:
    """Holds what one search has learnt so far."""

    def __init__(self, writer: Writer, prober: Prober, observer: Observer) -> None:
        self._writer = writer
        self._prober = prober
        self._observer = observer
        self.tried = 0
        self.suspects: dict[tuple[object, ...], Suspect] = {}
        self.answers: dict[tuple[str, str], set[Said]] = defaultdict(set)
        """By a hook's role and name."""
        self.warm_samples: dict[tuple[str, Said], Trial] = {}
        """By a hook's name and a kind of answer that it gave warm: the first trial that got it."""
        self.stalled: list[str] = []
        """A hook's name for each time that it ran out of time."""
        self._stalls_seen = 0

    @property
    def has_given_up(self) -> bool:
        return self._stalls_seen > _STALLS_ALLOWED + self.tried // _EVENTS_FOR_A_STALL

    def explore(self, pool: Pool, budget: int, on_progress: Callable[[int, int], None], shares_worlds: bool) -> None:
        """Without `shares_worlds`, each trial has a fresh one."""
        size = _TRIALS_IN_A_BATCH if shares_worlds else 1
        while self.tried < budget and not self.has_given_up:
            attempts = self._writer.attempts(min(_EVENTS_IN_A_ROUND, budget - self.tried))
            if not attempts:
                return
            batches = [attempts[start : start + size] for start in range(0, len(attempts), size)]
            for batch, observed in zip(batches, pool.map(self._probe, batches), strict=True):
                self._take_in(batch, observed)
            on_progress(self.tried, budget)

    def _probe(self, worker: Worker, batch: Sequence[Attempt]) -> list[list[Observation]]:
        if self.has_given_up:
            return []
        observed = self._prober.probe(worker, [attempt.trial for attempt in batch])
        for observations in observed:
            self._stalls_seen += sum(bool(observation.stalled_hooks) for observation in observations)
        return observed

    def _take_in(self, batch: Sequence[Attempt], observed: Sequence[Sequence[Observation]]) -> None:
        neighbours: Trial = ()
        for attempt, observations in zip(batch, observed, strict=False):
            self.tried += len(attempt.trial)
            for observation in observations:
                is_accepted = self._observer(attempt, observation)
                self.stalled += observation.stalled_hooks
                self._learn_from(attempt, observation)
                if observation.judgement.status != "match" and DISPATCHER in observation.results:
                    self._suspect(attempt, observation, neighbours, is_accepted)
            neighbours += attempt.trial

    def _learn_from(self, attempt: Attempt, observation: Observation) -> None:
        draft, target = attempt.trial[observation.position], attempt.targets[observation.position]
        is_new = False
        for role, hook, answer in observation.answers(target.study, draft.texts):
            is_new |= answer not in self.answers[role, hook]
            self.answers[role, hook].add(answer)
            if hook in observation.warm_hooks and not observation.stalled_hooks:
                trial = attempt.trial[: observation.position + 1]
                self.warm_samples.setdefault((hook, replace(answer, gist=Gist())), trial)
        if is_new and not observation.stalled_hooks:
            self._writer.learn(target, draft)

    def _suspect(self, attempt: Attempt, observation: Observation, neighbours: Trial, is_accepted: bool) -> None:
        trial = attempt.trial[: observation.position + 1]
        target = attempt.targets[observation.position]
        change = observation.change(target.study, trial[-1].texts)
        cause = None if observation.judgement.obstacle else cause_of(trial[-1], change, target.study)
        suspect = Suspect(trial, target, change, cause, neighbours, is_accepted, bool(observation.stalled_hooks))
        known = self.suspects.get(suspect.key)
        if known is None:
            if len(self.suspects) < _MOST_SUSPECTS or change.field == "verdict":
                self.suspects[suspect.key] = suspect
        elif oddity(trial) < oddity(known.trial):
            self.suspects[suspect.key] = suspect
