"""The trials that wait for their turn in a search."""

import random
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from hookreplay.corpus.surroundings import Surrounding
from hookreplay.search.drafts import Draft, Trial
from hookreplay.search.targets import Target

# A changed word in a field that suits it has about this promise. No search ends while such a trial waits.
_PROMISING = 9
# A target with a smaller part of the greatest share must not hold up the others.
_MINOR_SHARE = 0.1
# Of the turns: those for the plan, and those for follow-ups. The rest are left to chance.
_IN_THE_FIRST_ROUND = (0.75, 0.25)
_WHILE_THE_PLAN_PROMISES = (0.35, 0.3)
_LATER = (0.15, 0.35)


@dataclass(frozen=True)
class Attempt:
    """A trial, and the target of each of its drafts."""

    trial: Trial
    targets: tuple[Target, ...]
    neighbours: Trial = ()
    """Once it has been run: the events that its world had seen before."""

    @classmethod
    def of(cls, draft: Draft, target: Target) -> "Attempt":
        return cls((draft,), (target,))

    @property
    def draft(self) -> Draft:
        """The trial leads up to this, its last draft."""
        return self.trial[-1]

    @property
    def target(self) -> Target:
        return self.targets[-1]

    @property
    def history(self) -> "Attempt":
        return Attempt(self.trial[:-1], self.targets[:-1])

    @property
    def last(self) -> "Attempt":
        return Attempt(self.trial[-1:], self.targets[-1:])

    def among(self, *added: Surrounding) -> "Attempt":
        """Returns it with more surroundings. A draft keeps any that it has under the same name."""
        return replace(self, trial=tuple(draft.among(*added, *draft.surroundings) for draft in self.trial))

    def ending_in(self, draft: Draft) -> "Attempt":
        """Returns the same history with another last draft."""
        return Attempt((*self.trial[:-1], draft), self.targets)

    def then(self, later: "Attempt") -> "Attempt":
        """The files that were there for the earlier events stay."""
        present = tuple(dict.fromkeys(name for draft in (*self.trial, *later.trial) for name in draft.present))
        trial = tuple(replace(draft, present=present) for draft in (*self.trial, *later.trial))
        return Attempt(trial, self.targets + later.targets)


class Agenda:
    """The *plan* is made from the sources, and *follow-ups* from answers. Neither can crowd the other out."""

    def __init__(self, targets: Sequence[Target], plan: Sequence[tuple[float, Attempt]]) -> None:
        """`plan` has the attempts with their promises, the highest first."""
        self._plan = deque(attempt for _, attempt in plan)
        self._promising = sum(promise >= _PROMISING for promise, _ in plan)
        self._follow_ups = {target: deque[Attempt]() for target in targets}
        self._urgent = deque[Attempt]()
        greatest = max((target.share for target in targets), default=0)
        self._major = {target for target in targets if target.share >= greatest * _MINOR_SHARE}

    def __bool__(self) -> bool:
        return bool(self._plan or self._urgent) or any(self._follow_ups.values())

    @property
    def called_for_by_the_edit(self) -> int:
        """How many of the waiting trials are urgent, or are the plan's promising ones."""
        return self._promising + len(self._urgent)

    @property
    def urgent_events(self) -> int:
        return sum(len(attempt.trial) for attempt in self._urgent)

    @property
    def follow_ups_left(self) -> int:
        return sum(len(self._follow_ups[target]) for target in self._major)

    def add(self, attempts: Sequence[Attempt]) -> None:
        """Adds follow-ups. They go before their targets' earlier follow-ups, as they build on what got further."""
        for attempt in reversed(attempts):
            self._follow_ups[attempt.target].appendleft(attempt)

    def add_urgent(self, attempts: Iterable[Attempt], *, for_any_target: bool = False) -> None:
        """Adds attempts that go before all else, such as a failing program, which alone reaches a test gate's block."""
        for attempt in attempts:
            target = attempt.target
            queue = self._urgent if for_any_target or target in self._major else self._follow_ups[target]
            queue.append(attempt)

    def take(self, chance: random.Random, *, is_first_round: bool) -> Attempt | None:
        """Returns None for a turn that is left to chance. An empty queue leaves its turn to the other."""
        if self._urgent:
            return self._urgent.popleft()
        plan_share, follow_up_share = _WHILE_THE_PLAN_PROMISES if self._promising else _LATER
        if is_first_round:
            plan_share, follow_up_share = _IN_THE_FIRST_ROUND
        turn = chance.random()
        if turn >= plan_share + follow_up_share:
            return None
        waiting = [target for target, queue in self._follow_ups.items() if queue]
        is_a_follow_ups_turn = turn >= plan_share
        if is_a_follow_ups_turn and self._major.isdisjoint(waiting):
            is_a_follow_ups_turn = bool(waiting) and chance.random() < _MINOR_SHARE
            if not (is_a_follow_ups_turn or self._promising or is_first_round):
                # Chance does better than the plan's long shots.
                return None
        if waiting and (is_a_follow_ups_turn or not self._plan):
            [target] = chance.choices(waiting, [target.share for target in waiting])
            return self._follow_ups[target].popleft()
        if not self._plan:
            return None
        self._promising = max(self._promising - 1, 0)
        return self._plan.popleft()
