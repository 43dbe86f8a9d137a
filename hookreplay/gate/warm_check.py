"""Under --warm: checking warm results against cold ones."""

import threading
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from hookreplay.gate.conversation import Comparer, Turns
from hookreplay.model.result import Result
from hookreplay.model.step import Step
from hookreplay.plan.side import Side
from hookreplay.run.worker import Turn, Worker
from hookreplay.support.notices import notice
from hookreplay.verdict.report import Row

# Of each kind of result that a hook gives, these are run again. The second is the first with modules loaded ahead.
_SAMPLED = frozenset((1, 2, 20, 200, 2000, 20_000))
# A sampled step is run with so many of those before it, so that state which is lost or carried over can show.
_STEPS_BEFORE = 1


class WarmComparer:
    """Lets a warm result stand only in a conversation that matches outright, and whose samples are the same cold."""

    def __init__(self, comparer: Comparer, keep_cold: Callable[[str], None]) -> None:
        self._comparer = comparer
        self._keep_cold = keep_cold
        self._lock = threading.Lock()
        self._kinds = Counter[Hashable]()
        """How often each hook has given each kind of result."""
        self.disagreeing: set[str] = set()
        """The names of the hooks that have answered otherwise cold than warm."""
        self._judged_warm: list[tuple[Sequence[Step], frozenset[str]]] = []
        """Each conversation whose rows rest on warm runs, with the hooks of those."""

    def compare(self, worker: Worker, steps: Sequence[Step]) -> Sequence[Row]:
        """A row for each step."""
        warm = self._comparer.first_turns(worker, steps)
        warm_hooks = warm.fleet.warm_hooks | warm.dispatcher.warm_hooks
        cold_worker = worker.cold()
        if not warm_hooks:
            return self._comparer.rows_from(cold_worker, steps, warm)
        rows = self._comparer.rows_if_all_match(steps, warm)
        if rows is not None and self._both_sides_agree(cold_worker, steps, warm):
            self._judged_warm.append((steps, warm_hooks))
            return rows
        return self._comparer.rows_from(cold_worker, steps, self._cold_turns(cold_worker, steps, warm))

    def checked_turns(self, worker: Worker, steps: Sequence[Step]) -> Turns:
        """Cold turns, against which warm ones have been held."""
        warm = self._comparer.first_turns(worker, steps)
        if not (warm.fleet.warm_hooks or warm.dispatcher.warm_hooks):
            return warm
        return self._cold_turns(worker.cold(), steps, warm)

    def withdraw(self) -> list[Sequence[Step]]:
        """Takes back the rows that rest on a hook which has since disagreed, and returns their conversations."""
        withdrawn = [steps for steps, hooks in self._judged_warm if hooks & self.disagreeing]
        self._judged_warm = [(steps, hooks) for steps, hooks in self._judged_warm if not hooks & self.disagreeing]
        for steps in withdrawn:
            self._comparer.ledger.remove(steps)
        return withdrawn

    def _cold_turns(self, cold_worker: Worker, steps: Sequence[Step], warm: Turns) -> Turns:
        cold = self._comparer.first_turns(cold_worker, steps)
        self._demote(self._hooks_that_differ(steps, warm.fleet, cold.fleet))
        self._demote(self._hooks_that_differ(steps, warm.dispatcher, cold.dispatcher))
        return cold

    def _both_sides_agree(self, cold_worker: Worker, steps: Sequence[Step], warm: Turns) -> bool:
        """Each with its own cold samples."""
        if not self._samples_agree(cold_worker, self._comparer.fleet, steps, warm.fleet):
            return False
        return self._samples_agree(cold_worker, self._comparer.dispatcher, steps, warm.dispatcher)

    def _samples_agree(self, cold_worker: Worker, side: Side, steps: Sequence[Step], turn: Turn) -> bool:
        """False also if only the whole conversation can tell."""
        sampled = self._sampled(side, turn)
        has_files = bool(_files_left_by(turn).files)
        if turn.warm_hooks and has_files and self._is_due((side.role, turn.warm_hooks, "files")):
            return False
        # From the last one back, since the steps that are run before a sample may be samples too.
        while sampled:
            first = max(sampled[-1] - _STEPS_BEFORE, 0)
            again = cold_worker.run(side, steps[first : sampled[-1] + 1])
            if _files_left_by(again).files and not has_files:
                return False
            while sampled and sampled[-1] >= first:
                index = sampled.pop()
                if self._differing_runs(steps[index], turn.results[index], again.results[index - first]):
                    return False
        return True

    def _sampled(self, side: Side, turn: Turn) -> list[int]:
        """The places of the steps to run again, in order."""
        sampled = set()
        for index, result in enumerate(turn.results if turn.warm_hooks else ()):
            result = result or Result()
            for run, answer in zip(result.runs, result.answers, strict=True):
                if run.hook not in turn.warm_hooks:
                    continue
                kind = (side.role, run.hook, run.exit_code, answer.verdict, bool(run.stdout), bool(run.stderr))
                if self._is_due(kind):
                    sampled.add(index)
        return sorted(sampled)

    def _is_due(self, kind: Hashable) -> bool:
        """Counts one more result of the kind, and tells whether that one is to be run again."""
        with self._lock:
            self._kinds[kind] += 1
            return self._kinds[kind] in _SAMPLED

    def _hooks_that_differ(self, steps: Sequence[Step], warm: Turn, cold: Turn) -> frozenset[str]:
        """Of the warm ones. A difference in files may be the doing of any of them."""
        if not warm.warm_hooks:
            return frozenset()
        differing: set[str] = set()
        for step, warm_result, cold_result in zip(steps, warm.results, cold.results, strict=True):
            differing |= self._differing_runs(step, warm_result, cold_result)
        if differing & warm.warm_hooks:
            return warm.warm_hooks & differing
        if self._differ(steps[-1], _files_left_by(warm), _files_left_by(cold)):
            return warm.warm_hooks
        return frozenset()

    def _differing_runs(self, step: Step, warm: Result | None, cold: Result | None) -> set[str]:
        """Each hook is compared by itself, since another's verdict could hide its own."""
        warm_runs, cold_runs = _by_hook(warm), _by_hook(cold)
        differing = warm_runs.keys() ^ cold_runs.keys()
        for key in warm_runs.keys() & cold_runs.keys():
            if self._differ(step, warm_runs[key], cold_runs[key]):
                differing.add(key)
        return {hook for _, hook in differing}

    def _differ(self, step: Step, warm: Result, cold: Result) -> bool:
        criteria = self._comparer.criteria
        warm, cold = criteria.without_state(warm), criteria.without_state(cold)
        return bool(criteria.counted(step, criteria.cleaned(cold), criteria.cleaned(warm)))

    def _demote(self, disagreeing: frozenset[str]) -> None:
        """They run cold from now on."""
        for hook in disagreeing:
            self.disagreeing.add(hook)
            self._keep_cold(hook)
        self._comparer.ledger.warn(notice("ran-cold", hook=hook) for hook in disagreeing)


def _files_left_by(turn: Turn) -> Result:
    """A result with no runs, so that only the files count."""
    return replace(turn.results[-1] or Result(), runs=(), answers=())


def _by_hook(result: Result | None) -> dict[tuple[int, str], Result]:
    """A result for each run, by its place and its hook's name."""
    result = result or Result()
    runs = {}
    for index, (run, answer) in enumerate(zip(result.runs, result.answers, strict=True)):
        runs[index, run.hook] = Result((run,), (answer,))
    return runs
