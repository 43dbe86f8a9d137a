"""Holding what a search saw against a plain, cold replay."""

from dataclasses import replace

from hookreplay.gate.suite_run import SuiteRun
from hookreplay.gate.warm_check import WarmComparer
from hookreplay.run.pool import Pool
from hookreplay.run.worker import Worker
from hookreplay.search.drafts import Trial
from hookreplay.search.exploring import Explorer
from hookreplay.search.probing import Prober
from hookreplay.verdict.report import Row


class Confirmer:
    """A hook that answers otherwise cold than warm runs cold from then on."""

    def __init__(self, run: SuiteRun, pool: Pool, prober: Prober) -> None:
        self._pool = pool
        self._prober = prober
        self._is_warm = run.suite.run_options.warm
        self._comparer = replace(run.comparer(), criteria=prober.criteria)
        self._warm_comparer = WarmComparer(self._comparer, pool.keep_cold)

    def row(self, worker: Worker, trial: Trial) -> Row | None:
        """The one that a replay of the trial gives its last event, unless that matches."""
        planned = self._prober.steps(trial)
        steps = [step for _, step in planned]
        turns = self._warm_comparer.checked_turns(worker, steps)
        rows = self._comparer.rows_from(worker.cold(), steps, turns)
        for (position, _), row in zip(planned, rows, strict=True):
            if position == len(trial) - 1 and not row.match:
                return row
        return None

    def upholds(self, explorer: Explorer) -> bool:
        """Runs its samples cold. False if it, or a row, has rested on a hook that disagrees: search again then."""
        if self._is_warm:
            self._pool.map(self._check, explorer.warm_samples.values())
        return not self._warm_comparer.disagreeing

    def _check(self, worker: Worker, trial: Trial) -> None:
        self._warm_comparer.checked_turns(worker, [step for _, step in self._prober.steps(trial)])
