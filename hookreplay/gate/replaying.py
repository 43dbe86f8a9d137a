"""One suite, from its plan to its rows."""

import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from hookreplay.gate import reading
from hookreplay.gate.conversation import Comparer
from hookreplay.gate.escapes import EscapeWatch
from hookreplay.gate.heading import heading
from hookreplay.gate.ledger import Ledger
from hookreplay.gate.suite import PlannedSuite
from hookreplay.model.result import DISPATCHER, FLEET
from hookreplay.model.step import Step
from hookreplay.options import shard_of
from hookreplay.plan import selection
from hookreplay.report.assemble import capped
from hookreplay.report.model import Part, Row
from hookreplay.report.rows import RowMaker
from hookreplay.run.pool import Pool, open_pool
from hookreplay.run.worker import Worker
from hookreplay.support.secrets import Redactor, by_digest
from hookreplay.support.spool import Spool
from hookreplay.world.sameness import sameness
from hookreplay.world.scene import scene_notices
from hookreplay.world.stage import set_stage

Progress = Callable[[int, int], None]
"""Called with the rows done and the rows in all, from any thread."""


class SuiteRun:
    """What a replay and the saving of a baseline both need: the stage before, a ledger during, and the part after."""

    def __init__(self, suite: PlannedSuite, progress: Progress | None) -> None:
        plan = suite.plan
        self._suite = suite
        self._progress = progress
        recorded_roots = {step.root for step in plan.steps if step.root}
        other_folders = {step.event.cwd for step in plan.steps if step.is_outside_the_project}
        self.stage = set_stage(plan.sides.values(), suite.world_options, suite.scratch, recorded_roots, other_folders)
        self.secrets = reading.secret_values(suite.world_options, plan.sides.values())
        maker = RowMaker(suite.name, suite.criteria, Redactor(self.secrets))
        self._shown = maker.text
        self.ledger = Ledger(maker)
        # These two describe the whole, and so are the same on every shard.
        self._heading = heading(suite, self.stage, self._shown)
        self.ledger.warn([*plan.corpus.notices, *plan.notices, *self.stage.notices, *sameness(plan, self.stage)])
        if suite.options.shard:
            plan = selection.sharded(plan, *shard_of(suite.options.shard))
        self.steps = plan.steps
        conversations = selection.by_conversation(plan.steps, afresh=suite.options.state == "event")
        # The longest goes first, so that no worker is left alone with it at the end.
        self.conversations = sorted(conversations, key=len)[::-1]
        running = [step for step in plan.steps if step.runs_a_hook]
        self.ledger.warn(scene_notices(self.stage, running))
        self._escape_watch = EscapeWatch(self.stage, plan.steps, suite.world_options.payload_dir)

    def fill_ledger(self, pool: Pool, compare: Callable[[Worker, Sequence[Step]], Sequence[Row]]) -> None:
        def work(worker: Worker, steps: Sequence[Step]) -> None:
            self.ledger.add(steps, compare(worker, steps))
            if self._progress:
                self._progress(len(self.ledger), len(self.steps))

        pool.map(work, self.conversations)

    def part(self, *, complete: bool, kept_worlds: Path | None = None) -> Part:
        """The rows so far."""
        obstacles, late_warnings = self._escape_watch.finish()
        self.ledger.warn(late_warnings)
        rows = Spool(self.ledger.rows(obstacles))
        warnings = (replace(warning, message=self._shown(warning.message)) for warning in self.ledger.notices)
        finished = replace(
            self._heading,
            complete=complete,
            warnings=tuple(capped(warnings)),
            kept_worlds=str(kept_worlds) if kept_worlds else None,
            seconds=round(time.monotonic() - self._suite.began, 2),
        )
        return Part(finished, rows)


def replay(suite: PlannedSuite, progress: Progress | None) -> Part:
    """An interrupt ends it with the rows so far."""
    run = SuiteRun(suite, progress)
    kept_worlds = None
    if suite.options.keep_worlds:
        kept_worlds = Path(tempfile.mkdtemp(prefix="hookreplay-worlds-"))
    comparer = Comparer(
        fleet=suite.plan.sides[FLEET],
        dispatcher=suite.plan.sides[DISPATCHER],
        criteria=suite.criteria,
        ledger=run.ledger,
        digests=Redactor(run.secrets, by_digest),
        compares_files=suite.run_options.reads_files,
        kept_worlds=kept_worlds,
    )
    try:
        with open_pool(run.stage, suite.run_options) as pool:
            run.fill_ledger(pool, comparer.compare)
    except KeyboardInterrupt:
        return run.part(complete=False, kept_worlds=kept_worlds)
    return run.part(complete=True, kept_worlds=kept_worlds)
