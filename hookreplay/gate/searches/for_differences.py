"""The search of one suite: from its plan to found rows, and to what the report says of the search."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from hookreplay.compare.explain import reason_for
from hookreplay.corpus.exporting.found_events import add_conversations
from hookreplay.gate.leak_watch import EscapeWatch
from hookreplay.gate.searches.confirming import Confirmer
from hookreplay.gate.searches.drill_evidence import Outcome, shows_an_answer
from hookreplay.gate.searches.drilling import Driller
from hookreplay.gate.searches.ignored_text import IgnoredText
from hookreplay.gate.searches.searcher import SuiteSearcher, stalls
from hookreplay.gate.suite_run import SuiteRun
from hookreplay.model.obstacles import Obstacle
from hookreplay.model.result import DISPATCHER, FLEET
from hookreplay.run.pool import Pool
from hookreplay.search.describing import found_by
from hookreplay.search.drafts import deliveries_of, oddity
from hookreplay.search.exploring import Explorer
from hookreplay.search.probing import Observation
from hookreplay.search.sifting import FoundChange, Sifter
from hookreplay.search.stopping import Stopping
from hookreplay.search.suspects import ChangeKind, Suspect, Suspects
from hookreplay.search.writing.agenda import Attempt
from hookreplay.support.notices import notice
from hookreplay.verdict.acceptance import Acceptor
from hookreplay.verdict.report import Acceptance, Answers, Coverage, Row, Search
from hookreplay.verdict.rows import reconsidered
from hookreplay.verdict.tally import Tally


def search_for_differences(run: SuiteRun, pool: Pool, acceptances: Sequence[Acceptance]) -> Search:
    """The events on which the sides differ become rows of the ledger."""
    searcher = SuiteSearcher(run)
    searches: list[_DifferenceSearch] = []

    def search(confirmer: Confirmer) -> tuple[Explorer, Callable[[], Search]]:
        searches.append(_DifferenceSearch(run, searcher, acceptances))
        return searches[-1].search(pool, confirmer)

    try:
        _, conclude = searcher.until_upheld(pool, search)
    except KeyboardInterrupt:
        if searches:
            searches[-1].report_unconfirmed()
        raise
    return conclude()


class _DifferenceSearch:
    """One round, from the first event written to the last row."""

    def __init__(self, run: SuiteRun, searcher: SuiteSearcher, acceptances: Sequence[Acceptance]) -> None:
        self._run = run
        self._searcher = searcher
        self._acceptor = Acceptor(acceptances, [run.heading])
        self._suspects = Suspects()
        self._sightings: dict[ChangeKind, FoundChange] = {}
        """The most ordinary mismatch of each kind, as it was first seen."""
        self._stopping = _stopping(run, searcher)
        self._driller = Driller(run, searcher)
        self._ignored_text = IgnoredText(run, searcher.prober)
        self._tally = Tally(run.heading)
        self._escape_watch = EscapeWatch(run.stage, [], run.suite.world_options.payload_dir)

    def search(self, pool: Pool, confirmer: Confirmer) -> tuple[Explorer, Callable[[], Search]]:
        """Nothing is reported or saved until the function that this returns is called."""
        explorer = self._searcher.explore(pool, self._observe, self._stopping)
        sifter = Sifter(self._searcher.prober, confirmer.row, self._acceptor)
        on_shrinking = self._run.progress_of("shrinking")
        changes, unexamined = sifter.findings(pool, self._suspects.one_of_each_group(), on_shrinking)
        fails = unexamined or any(change.is_open_mismatch for change in changes)
        if not fails and self._stopping and self._stopping.forget_differences() and explorer.tried < explorer.budget:
            explorer.explore(pool, explorer.budget, self._run.progress_of("searching"))
            changes, unexamined = sifter.findings(pool, self._suspects.one_of_each_group(), on_shrinking)
        changes = changes or self._ignored_text.findings(pool, self._acceptor)
        return explorer, partial(self._concluded, pool, explorer, changes, unexamined)

    def report_unconfirmed(self) -> None:
        """After an interrupt no hook can run, so what differed becomes rows as it stands."""
        for change in self._sightings.values():
            self._run.ledger.append(self._row(change, leak=None))
        if self._sightings:
            self._run.ledger.warn([notice("search-interrupted")])

    def _concluded(self, pool: Pool, explorer: Explorer, changes: Sequence[FoundChange], unexamined: int) -> Search:
        options = self._searcher.options
        obstacles, _ = self._escape_watch.finish()
        leak = next(iter(obstacles.values()), None)
        for change in changes:
            self._run.ledger.append(self._row(change, leak))
        if options.save_found and changes:
            add_conversations(options.save_found, [deliveries_of(change.suspect.trial) for change in changes])
        differed = self._tally.statuses.total() - self._tally.statuses["match"]
        drills = self._driller.outcomes(pool)
        self._add_drills(drills)
        problems = list(stalls(explorer))
        if leak:
            problems.append(reason_for(leak).message)
        if unexamined:
            more = notice("search-more", unexamined)
            self._run.ledger.warn([more])
            # They may be real, so they must not pass for want of a row.
            if not any(change.is_open_mismatch for change in changes):
                problems.append(more.message)
        return Search(
            budget=options.budget,
            seed=options.seed,
            tried=explorer.tried,
            drills=len(drills),
            differed=differed + sum(not outcome.row.match for outcome in drills),
            hooks=tuple(Answers(hook, role, len(said)) for (role, hook), said in explorer.answers.items()),
            coverage=tuple(map(_without_statuses, self._tally.coverage())),
            problems=tuple(map(self._run.shown, problems)),
        )

    def _add_drills(self, drills: Sequence[Outcome]) -> None:
        for outcome in filter(shows_an_answer, drills):
            self._tally.add(outcome.row)
        failed = {outcome.row.key: outcome for outcome in drills if not outcome.row.match}
        for outcome in failed.values():
            self._run.ledger.append(replace(outcome.row, origin="search"))
        folder = self._searcher.options.save_found
        if folder and failed:
            add_conversations(folder, [deliveries_of((outcome.drill.draft,)) for outcome in failed.values()])

    def _observe(self, attempt: Attempt, observation: Observation) -> None:
        old, new = observation.results[FLEET], observation.results[DISPATCHER]
        row = self._run.ledger.row_to_count(observation.step, observation.judgement, old, new)
        self._tally.add(row)
        self._driller.observe(attempt, observation)
        self._ignored_text.observe(attempt, observation)
        self._escape_watch.add(observation.step)
        if not row.match:
            is_accepted = bool(self._acceptor.covering(row))
            suspect = self._suspects.add(attempt, observation, is_accepted=is_accepted)
            if row.status == "mismatch" and not is_accepted:
                self._note_a_mismatch(suspect, row)

    def _note_a_mismatch(self, suspect: Suspect, row: Row) -> None:
        if self._stopping:
            self._stopping.note_a_difference((suspect.change_kind, suspect.change.text_key.messages))
        known = self._sightings.get(suspect.change_kind)
        if known is None or oddity(suspect.trial) < oddity(known.suspect.trial):
            self._sightings[suspect.change_kind] = FoundChange(suspect, row, is_settled=False)
        self._run.announce(row)

    def _row(self, change: FoundChange, leak: Obstacle | None) -> Row:
        row = replace(change.row, origin="search", found=found_by(change.suspect, self._run.shown))
        if leak:
            return reconsidered(row, [leak])
        return row


def _stopping(run: SuiteRun, searcher: SuiteSearcher) -> Stopping | None:
    """With --require-coverage the hooks that nobody edited must speak too, which may take the whole budget."""
    witness = run.witness
    if witness is None or run.suite.options.require_coverage:
        return None
    studies = [target.study for target in searcher.targets]
    return Stopping(
        searcher.options.budget,
        studies,
        run.lines.changed_count(),
        lambda: witness.awaits_any() or run.lines.owes_any(),
    )


def _without_statuses(counts: Coverage) -> Coverage:
    """A difference counts once, as its row, however many of the events tried showed it."""
    return replace(counts, mismatch=0, accepted=0, unchecked=0)
