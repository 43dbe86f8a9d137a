"""Putting a search together: its targets, the events that it starts from, its writer and its explorer."""

from collections.abc import Callable, Sequence
from functools import partial

from hookreplay.agents.base import Agent
from hookreplay.model.stage_settings import SearchOptions
from hookreplay.model.step import Step
from hookreplay.run.pool import Pool
from hookreplay.search.exploring import Explorer, Observer
from hookreplay.search.mining.private_sources import SecretFilter
from hookreplay.search.probing import Prober
from hookreplay.search.scouting import Scout
from hookreplay.search.seeds import known_actions
from hookreplay.search.stopping import Stopping
from hookreplay.search.targets import Target, TargetFinder
from hookreplay.search.writing.openings import openings_of
from hookreplay.search.writing.writer import Writer
from hookreplay.world.stage import Stage


class Searcher:
    """Finds the targets on the prober's sides once, and can then search them any number of times."""

    def __init__(
        self, prober: Prober, stage: Stage, privacy: SecretFilter, agents: Sequence[Agent], options: SearchOptions
    ) -> None:
        self.prober = prober
        self.options = options
        self._privacy = privacy
        finder = TargetFinder(prober.planner, list(prober.sides.values()), stage, privacy, prober.bystanders.spared)
        targets = finder.targets(agents)
        self.targets = [target for target in targets if target.is_wanted(options.only, options.skip)]

    def explore_from(
        self,
        known: Sequence[Step],
        pool: Pool,
        observer: Observer,
        on_progress: Callable[[int, int], None] = lambda done, total: None,
        stopping: Stopping | None = None,
    ) -> Explorer:
        """Spends this shard's share of the budget, unless `stopping` ends it sooner."""
        options = self.options
        seeds = known_actions(known, self.targets, self._privacy)
        writer = Writer(self.targets, seeds, options.budget, options.seed, options.shard)
        writer.openings = openings_of(self.targets, partial(self._written_on, pool))
        scout = Scout(self.targets, self.prober, writer, options.budget)
        explorer = Explorer(writer, self.prober, observer, scout, stopping)
        index, count = options.shard
        explorer.explore(pool, len(range(index - 1, options.budget, count)), on_progress)
        return explorer

    def _written_on(self, pool: Pool, target: Target) -> frozenset[str]:
        with pool.lend() as worker:
            [observations] = self.prober.probe(worker, [(target.plain,)])
        return frozenset[str]().union(*(observation.written_paths for observation in observations))
