"""Trying written events on the sides of a suite."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from hookreplay.gate.searches.confirming import Confirmer
from hookreplay.gate.suite_run import SuiteRun
from hookreplay.model.result import FLEET
from hookreplay.run.pool import Pool
from hookreplay.search.exploring import Explorer, Observer
from hookreplay.search.mining.private_sources import SecretFilter
from hookreplay.search.probing import PATIENCE, Prober
from hookreplay.search.searcher import Searcher
from hookreplay.search.stopping import Stopping
from hookreplay.search.targets import Target
from hookreplay.support.notices import Notice, notice
from hookreplay.system.env_files import EnvFiles

T = TypeVar("T")


class SuiteSearcher(Searcher):
    """Searches the sides of a suite, and reports to the suite's run."""

    def __init__(self, run: SuiteRun, *, fleet_alone: bool = False) -> None:
        suite = run.suite
        assert suite.search
        self._run = run
        sides = {FLEET: suite.plan.sides[FLEET]} if fleet_alone else suite.plan.sides
        prober = Prober(
            suite.planner,
            sides,
            suite.criteria,
            bystanders=run.bystanders,
            file_watch=run.file_watch,
            lines=run.lines,
            witness=run.witness,
        )
        privacy = SecretFilter(EnvFiles(suite.options.project), run.secrets)
        super().__init__(prober, run.stage, privacy, suite.planner.expected_agents, suite.search)

    def explore(self, pool: Pool, observer: Observer, stopping: Stopping | None = None) -> Explorer:
        suite = self._run.suite
        self._run.progress_of("searching")(0, self.options.budget)
        explorer = self.explore_from(suite.plan.steps, pool, observer, self._run.progress_of("searching"), stopping)
        self._run.ledger.warn(_unread(self.targets))
        self._run.ledger.warn(suite.planner.notices)
        return explorer

    def until_upheld(self, pool: Pool, search: Callable[[Confirmer], tuple[Explorer, T]]) -> tuple[Explorer, T]:
        """Repeats `search` while its warm runs cannot be trusted. One more hook runs cold each time, so this ends."""
        while True:
            confirmer = Confirmer(self._run, pool, self.prober)
            explorer, outcome = search(confirmer)
            if confirmer.upholds(explorer):
                return explorer, outcome


def stalls(explorer: Explorer) -> Iterator[str]:
    if explorer.has_given_up:
        hooks = ", ".join(sorted(set[str]().union(*explorer.stalls)))
        yield (
            f"the search stopped after {explorer.tried} events, since {hooks} often took over {PATIENCE:g} s; "
            "--skip leaves a hook out"
        )


def _unread(targets: Sequence[Target]) -> Iterator[Notice]:
    for study in dict.fromkeys(target.study for target in targets):
        for name, cause in study.unread:
            yield notice("source-unread", name, cause)
        for place in study.slow_patterns():
            yield notice("pattern-slow", place)
