"""What every way of running a suite needs: the stage before, a ledger during, and the part after."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Protocol

from hookreplay.agents.actions import ROOT
from hookreplay.edits.bystanders import Bystanders
from hookreplay.edits.file_writers import FileWatch
from hookreplay.edits.finding import Edits
from hookreplay.edits.line_trace import LineTrace
from hookreplay.edits.witness import Witness
from hookreplay.gate import followed_edits, stage_options
from hookreplay.gate.conversation import Comparer
from hookreplay.gate.heading import heading
from hookreplay.gate.leak_watch import EscapeWatch
from hookreplay.gate.ledger import Ledger
from hookreplay.gate.planning import PlannedSuite
from hookreplay.model.result import DISPATCHER, FLEET
from hookreplay.model.step import Step
from hookreplay.options import shard_of
from hookreplay.plan import selection
from hookreplay.run.pool import Pool
from hookreplay.run.private_state import StateFinder
from hookreplay.run.worker import Worker
from hookreplay.support.notices import notice
from hookreplay.support.secrets import Redactor, by_digest
from hookreplay.support.spool import HELD_BYTES_OF_ROWS, Spool
from hookreplay.verdict.acceptance import situations
from hookreplay.verdict.assemble import capped
from hookreplay.verdict.groups import title
from hookreplay.verdict.report import Row, Search, SuiteRows
from hookreplay.verdict.rows import RowMaker
from hookreplay.verdict.search_totals import together
from hookreplay.verdict.tally import Tally
from hookreplay.world.sameness import sameness
from hookreplay.world.scene import scene_notices
from hookreplay.world.stage import set_stage


class Progress(Protocol):
    """Shows how a run is getting on. It is called from any thread."""

    def advance(self, work: str, done: int, total: int) -> None: ...

    def differs(self, summary: str) -> None:
        """Secrets are hidden in the summary, but it is not yet safe to print."""


class SuiteRun:
    """One suite as it runs, for a replay, a search, the saving of a baseline or the growing of a corpus."""

    def __init__(self, suite: PlannedSuite, progress: Progress | None, *, follows_edits: bool = False) -> None:
        """With `follows_edits`, the verdict depends on what differs between the sides."""
        plan = suite.plan
        self.suite = suite
        self._progress = progress
        self._announced: dict[str | None, Row] = {}
        recorded_roots = {step.root for step in plan.steps if step.root}
        if suite.search:
            recorded_roots.add(ROOT)
        other_folders = {step.event.cwd for step in plan.steps if step.is_outside_the_project}
        self.stage = set_stage(plan.sides.values(), suite.world_options, suite.scratch, recorded_roots, other_folders)
        self.secrets = stage_options.secret_values(suite.world_options, plan.sides.values())
        self.edits: Edits | None = None
        self.bystanders = Bystanders()
        self.witness: Witness | None = None
        self.lines = LineTrace()
        if follows_edits and plan.can_tell_edits:
            self.edits = followed_edits.edits_of(suite, self.stage)
            self.witness = Witness(self.edits, suite.criteria)
            self.lines = LineTrace(self.edits.hooks, self.stage)
            self.bystanders = followed_edits.bystanders_of(suite, self.edits)
            suite = self.suite = followed_edits.tolerating_the_unedited(suite, self.edits)
        self.file_watch: FileWatch | None = None
        if suite.run_options.reads_files:
            state_finder = StateFinder(self.stage, suite.criteria, plan.steps)
            self.file_watch = FileWatch(suite.criteria, state_finder, self.witness)
        maker = RowMaker(suite.name, suite.criteria, Redactor(self.secrets))
        self.shown = maker.text
        self.ledger = Ledger(maker, suite.criteria.tolerated, self.witness, self.lines)
        # These two describe the whole, and so are the same on every shard.
        self.heading = heading(suite, self.stage, self.shown)
        self.ledger.warn([*plan.corpus.notices, *plan.notices, *self.stage.notices, *sameness(plan, self.stage)])
        for baseline in plan.baselines:
            lacking = suite.fields_lacking_in(baseline.header)
            if lacking:
                self.ledger.warn([notice("baseline-lacks-fields", baseline.name, ", ".join(lacking))])
        if suite.options.shard:
            plan = selection.sharded(plan, *shard_of(suite.options.shard))
        self.steps = plan.steps
        conversations = selection.by_conversation(plan.steps, afresh=suite.options.state == "event")
        # The longest goes first, so that no worker is left alone with it at the end.
        self.conversations = sorted(conversations, key=len)[::-1]
        running = [step for step in plan.steps if step.runs_a_hook]
        self.ledger.warn(scene_notices(self.stage, running))
        self._escape_watch = EscapeWatch(self.stage, plan.steps, suite.world_options.payload_dir)

    def fill_ledger(
        self,
        pool: Pool,
        compare: Callable[[Worker, Sequence[Step]], Sequence[Row]],
        conversations: Sequence[Sequence[Step]] = (),
    ) -> None:
        """Compares those conversations, or else all, and puts their rows in the ledger."""
        on_progress = self.progress_of("replaying")
        on_progress(len(self.ledger), len(self.steps))

        def work(worker: Worker, steps: Sequence[Step]) -> None:
            self.ledger.add(steps, compare(worker, steps))
            on_progress(len(self.ledger), len(self.steps))

        pool.map(work, conversations or self.conversations)

    def comparer(self, kept_worlds: Path | None = None) -> Comparer:
        return Comparer(
            fleet=self.suite.plan.sides[FLEET],
            dispatcher=self.suite.plan.sides[DISPATCHER],
            criteria=self.suite.criteria,
            ledger=self.ledger,
            digests=Redactor(self.secrets, by_digest),
            file_watch=self.file_watch,
            counts_coverage=self.edits is None or self.suite.options.require_coverage,
            kept_worlds=kept_worlds,
            bystanders=self.bystanders,
        )

    def progress_of(self, work: str) -> Callable[[int, int], None]:
        if self._progress is None:
            return lambda done, total: None
        return partial(self._progress.advance, work)

    @property
    def is_watched(self) -> bool:
        return self._progress is not None

    def announce(self, row: Row) -> None:
        """Shows the first mismatch of each cause while the run goes on."""
        if self._progress and row.status == "mismatch" and self._announced.setdefault(row.group, row) is row:
            hooks = ", ".join(dict.fromkeys(filter(None, (difference.hook for difference in row.differences))))
            what = f"{title(row)} in {hooks}" if hooks else title(row)
            self._progress.differs(f"{what}: {row.about}")

    def part(self, *, complete: bool, kept_worlds: Path | None = None, search: Search | None = None) -> SuiteRows:
        """Returns the rows so far, under a heading that says what was seen."""
        obstacles, late_warnings = self._escape_watch.finish()
        self.ledger.warn(late_warnings)
        rows, unlisted = Spool[Row](held_bytes=HELD_BYTES_OF_ROWS), Tally(self.heading)
        unlisted_keys: dict[str, tuple[str, ...]] = {}
        packs_matched = 0
        for row in self.ledger.rows(obstacles):
            if row.match and row.key in self.suite.quiet_keys:
                unlisted.add(row)
                packs_matched += not row.is_idle
                for situation in situations(row):
                    unlisted_keys[situation] = (*unlisted_keys.get(situation, ()), row.key)
            else:
                rows.add(row)
        if search:
            packs = Search(search.budget, search.seed, 0, coverage=tuple(unlisted.coverage()))
            search = together([search, replace(packs, packs_matched=packs_matched)])
        warnings = (warning.edited(self.shown) for warning in self.ledger.notices)
        finished = replace(
            self.heading,
            complete=complete,
            # Only an acceptance needs them, and another shard may have the row for one.
            unlisted=unlisted_keys if self.heading.shard or not all(row.match for row in rows) else {},
            search=search,
            # A baseline holds no times.
            timing={} if self.suite.plan.baselines else self.ledger.stopwatch.timing(self.shown),
            warnings=tuple(capped(warnings)),
            kept_worlds=str(kept_worlds) if kept_worlds else None,
            seconds=round(time.monotonic() - self.suite.began, 2),
        )
        if self.edits and self.witness:
            seen = followed_edits.with_lines(self.witness.edits(self.ledger.notices), self.edits, self.lines, search)
            finished = followed_edits.with_edits(finished, self.suite, self.edits, seen, self.shown)
        return SuiteRows(finished, rows)
