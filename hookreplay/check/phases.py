"""Giving the hooks their events: each by itself at first, then all together, and then a search."""

from collections.abc import Sequence
from dataclasses import dataclass

from hookreplay.advice.codes import Advice
from hookreplay.agents.base import Agent
from hookreplay.check.entry_places import Registration
from hookreplay.check.hook_history import Histories, HookHistory, hooks_on_event
from hookreplay.check.hook_runs import HookOnEvent, origin_of, with_hooks
from hookreplay.check.known_events import forced_step
from hookreplay.check.side_under_test import SideUnderTest
from hookreplay.compare.criteria import Criteria
from hookreplay.model.result import FLEET
from hookreplay.model.stage_settings import SearchOptions
from hookreplay.model.step import Step
from hookreplay.run.runner import RunSettings
from hookreplay.run.visit import Visit
from hookreplay.run.worker import Worker
from hookreplay.search.drafts import Trial
from hookreplay.search.mining.private_sources import SecretFilter
from hookreplay.search.probing import Observation, Prober
from hookreplay.search.searcher import Searcher
from hookreplay.search.writing.agenda import Attempt
from hookreplay.system.env_files import EnvFiles
from hookreplay.system.requests import WarmStartFailed

# The fewest of which a median is not thrown by a first run that fills caches.
_RUNS_ALONE = 3


class CheckPhases:
    """Runs the hooks of one check. Its methods are its phases, in order, and `histories` holds what came of them."""

    def __init__(
        self,
        tested: SideUnderTest,
        registrations: Sequence[Registration],
        conversations: Sequence[Sequence[Step]],
        patience: float,
    ) -> None:
        """No hook runs but those of `registrations`. `patience` is how many seconds to wait for one."""
        self.histories = Histories(tested, registrations, patience)
        self._registrations = registrations
        self._tested = tested
        self._conversations = conversations
        self._patience = patience

    def steps_of(self, registration: Registration) -> list[Step]:
        """The known events that select the hook, each for that hook alone."""
        history = self.histories.of(registration.agent, registration.hook)
        found = []
        for steps in self._conversations:
            for step in steps:
                if any(self.histories.of(step.agent, hook) is history for hook in step.hooks[FLEET]):
                    found.append(with_hooks(step, [registration.hook]))
        return found

    def events_missed(self, registration: Registration) -> int:
        """Of the known ones, because the hook was too slow to get them."""
        history = self.histories.of(registration.agent, registration.hook)
        if not (history.has_hung or history.is_out_of_time):
            return 0
        return max(len(self.steps_of(registration)) - (history.ran - len(history.times_alone)), 0)

    def run_alone(self, may_write_events: bool) -> None:
        """This times each hook, and weeds out one that hangs before it can hold the others up."""
        work: list[tuple[HookHistory, list[Step], bool]] = []
        for registration in self._registrations:
            steps = self.steps_of(registration)
            is_forced = not steps
            if is_forced and may_write_events:
                steps = list(filter(None, [forced_step(self._tested.planner, registration)]))
            if steps:
                history = self.histories.of(registration.agent, registration.hook)
                work.append((history, (steps * _RUNS_ALONE)[:_RUNS_ALONE], is_forced))
        self._tested.pool.map(lambda worker, item: self._time(worker, *item), work)

    def run_together(self) -> None:
        self._tested.pool.map(self._converse, sorted(self._conversations, key=len, reverse=True))

    def search(self, agents: Sequence[Agent], budget: int) -> None:
        planner = self._tested.planner
        privacy = SecretFilter(EnvFiles(self._tested.project))
        prober = _SparingProber(planner, planner.sides, Criteria("effect", [], []), self.histories)
        searcher = Searcher(prober, self._tested.stage, privacy, agents, SearchOptions(budget, seed=0))
        if searcher.targets:
            known = [step for steps in self._conversations for step in steps]
            searcher.explore_from(known, self._tested.pool, self._observe)

    def confirm(self) -> None:
        """A fault must show again in a new process. One that does not becomes a warning."""
        faults = []
        for history in self.histories:
            for advice, hook_on_event in history.found.values():
                if advice.level == "fault":
                    faults.append((history, advice, hook_on_event))
        confirmed = self._tested.pool.map(lambda worker, fault: self._shows_again(worker, *fault[1:]), faults)
        for (history, advice, hook_on_event), is_confirmed in zip(faults, confirmed, strict=True):
            if not is_confirmed:
                history.found.pop(advice.code, None)
                message = f"once, but not when it was run again: {advice.message}"
                history.note(
                    Advice("may-fail", message, "look for a race, or for state that the hook keeps"), hook_on_event
                )

    def _time(self, worker: Worker, history: HookHistory, steps: Sequence[Step], is_forced: bool) -> None:
        visit = worker.visit(self._tested.side, RunSettings(self._patience, cold=True))
        for count, step in enumerate(steps, 1):
            if history.is_retired:
                return
            result = visit.take(step)
            self.histories.add(steps[:count], result, "forced" if is_forced else origin_of(step))
            history.times_alone.append(result.runs[0].duration_ms)

    def _converse(self, worker: Worker, steps: Sequence[Step]) -> None:
        if not any(self.histories.without_retired(step).runs_a_hook for step in steps):
            return
        try:
            self._take(worker.visit(self._tested.side, RunSettings(self._patience)), steps)
        except WarmStartFailed:
            self._take(worker.visit(self._tested.side, RunSettings(self._patience, cold=True)), steps)

    def _take(self, visit: Visit, steps: Sequence[Step]) -> None:
        taken: tuple[Step, ...] = ()
        for step in map(self.histories.without_retired, steps):
            if step.runs_a_hook:
                taken += (step,)
                self.histories.add(taken, visit.take(step), origin_of(step))
                self.histories.count(origin_of(step))

    def _observe(self, attempt: Attempt, observation: Observation) -> None:
        runs = hooks_on_event([observation.step], observation.results[FLEET], "search")
        if observation.step.delivery.surroundings and any(self.histories.advice_on(run)[0] for run in runs):
            # The search itself made a program fail or go missing, so the hook's failure is no fault.
            return
        if observation.step.runs_a_hook:
            self.histories.add([observation.step], observation.results[FLEET], "search")
            self.histories.count("search")

    def _shows_again(self, worker: Worker, advice: Advice, hook_on_event: HookOnEvent) -> bool:
        """It may take the events before it, which costs more to try."""
        attempts = [[with_hooks(hook_on_event.step, [hook_on_event.hook])], list(hook_on_event.steps)]
        for steps in attempts:
            result = worker.run(self._tested.side, steps, self._patience, cold=True).results[-1]
            assert result
            for again in hooks_on_event(steps, result, hook_on_event.origin):
                codes = [item.code for item in self.histories.advice_on(again)[1]]
                if again.hook == hook_on_event.hook and advice.code in codes:
                    return True
        return False


@dataclass(frozen=True)
class _SparingProber(Prober):
    """Leaves out the hooks that have been retired."""

    histories: Histories

    def steps(self, trial: Trial) -> list[tuple[int, Step]]:
        return [(position, self.histories.without_retired(step)) for position, step in super().steps(trial)]
