"""One suite, from its plan to its rows: the replay of its corpus, and then its search."""

import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from hookreplay.gate.conversation import Comparer
from hookreplay.gate.planning import PlannedSuite
from hookreplay.gate.suite_run import Progress, SuiteRun
from hookreplay.gate.survey import surveyed
from hookreplay.gate.traced_corpus import trace_corpus
from hookreplay.gate.warm_check import WarmComparer
from hookreplay.model.step import Step
from hookreplay.run.pool import Pool, open_pool
from hookreplay.run.worker import Worker
from hookreplay.verdict.acceptance import Acceptor
from hookreplay.verdict.report import Acceptance, Row, Search, SuiteRows

Compare = Callable[[Worker, Sequence[Step]], Sequence[Row]]


def replay(suite: PlannedSuite, acceptances: Sequence[Acceptance], progress: Progress | None) -> SuiteRows:
    """An interrupt ends it with the rows so far."""
    run = SuiteRun(suite, progress, follows_edits=True)
    kept_worlds = None
    if suite.options.keep_worlds:
        kept_worlds = Path(tempfile.mkdtemp(prefix="hookreplay-worlds-"))
    try:
        with open_pool(run.stage, suite.run_options) as pool:
            run.bystanders = surveyed(run, pool)
            _replay_corpus(run, pool, run.comparer(kept_worlds), Acceptor(acceptances, [run.heading]))
            search = _search(run, pool, acceptances)
            trace_corpus(run, pool, run.conversations)
            if search and search.tried:
                run.ledger.stopwatch.fill_in(pool, suite.plan.sides)
    except KeyboardInterrupt:
        return run.part(complete=False, kept_worlds=kept_worlds)
    return run.part(complete=True, kept_worlds=kept_worlds, search=search)


def _replay_corpus(run: SuiteRun, pool: Pool, comparer: Comparer, acceptor: Acceptor) -> None:
    """By default, what the user gave runs cold, and only the search with its packs is warm."""
    suite = run.suite
    warm_comparer = WarmComparer(comparer, pool.keep_cold)

    def compare(worker: Worker, steps: Sequence[Step]) -> Sequence[Row]:
        is_quiet = steps[0].event.key in suite.quiet_keys
        in_full: Compare = warm_comparer.compare
        if not (suite.run_options.warm and (suite.options.warm or is_quiet)):
            in_full = partial(_compare_cold, comparer)
        rows = _compare_sparingly(run, in_full, worker, steps) if is_quiet else in_full(worker, steps)
        rows = comparer.with_needs(worker.cold(), steps, rows)
        for row in rows if run.is_watched else ():
            if not (row.match or acceptor.covering(row)):
                run.announce(row)
        return rows

    conversations: Sequence[Sequence[Step]] = run.conversations
    while conversations:
        try:
            run.fill_ledger(pool, compare, conversations)
        finally:
            # Also from the rows that an interrupt leaves.
            orders = {steps[0].order for steps in warm_comparer.withdraw()}
            conversations = [steps for steps in run.conversations if steps[0].order in orders]


def _compare_cold(comparer: Comparer, worker: Worker, steps: Sequence[Step]) -> Sequence[Row]:
    return comparer.compare(worker.cold(), steps)


def _compare_sparingly(run: SuiteRun, compare: Compare, worker: Worker, steps: Sequence[Step]) -> Sequence[Row]:
    """The hooks that nobody edited join in only if the others differ."""
    narrowed = [run.bystanders.narrowed(step, keeps_guards=True) for step in steps]
    rows = compare(worker, narrowed)
    if narrowed == list(steps) or all(row.match for row in rows):
        return rows
    return compare(worker, steps)


def _search(run: SuiteRun, pool: Pool, acceptances: Sequence[Acceptance]) -> Search | None:
    options = run.suite.search
    if options is None:
        return None
    if run.edits and not (run.edits.call_for_a_search or run.suite.options.require_coverage):
        return Search(options.budget, options.seed, tried=0)
    # The parsers take a while to load, which a run with no edit is spared.
    from hookreplay.gate.searches.for_differences import search_for_differences

    return search_for_differences(run, pool, acceptances)
