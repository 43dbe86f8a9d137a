"""Saving a baseline: the fleet is compared with itself, which shows its noise."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TextIO

from hookreplay.compare import noise
from hookreplay.compare.judge import judge
from hookreplay.errors import HookreplayError
from hookreplay.gate.conversation import Trial
from hookreplay.gate.suite import Progress, Session
from hookreplay.model.result import FLEET, Result
from hookreplay.options import listed
from hookreplay.plan.baseline import Header, Line, is_baseline, write_baseline
from hookreplay.plan.plan import Step
from hookreplay.report.assemble import assemble
from hookreplay.report.model import Acceptance, Report
from hookreplay.run import pool
from hookreplay.run.worker import Player
from hookreplay.support import files
from hookreplay.support.secrets import Redactor
from hookreplay.support.spool import Spool
from hookreplay.system.shell import command_line

_OF_TWO_SIDES = ("identical-sides", "shared-scripts", "unused-acceptance")
_CLOCK_TICK = 1.05


class _NotSaved(Exception):
    pass


class _Saving(Trial):
    """The second turn comes a second later and in another folder, so that times and paths show as noise."""

    def prepare(self, conversations: Sequence[Sequence[Step]]) -> None:
        self._results = Spool[Result | None]()
        self._first: dict[int, int] = {}
        self._settled: dict[int, int] = {}
        self._ended: dict[int, float] = {}
        pool.for_each(self.stage, conversations, self._first_turn, "v")

    def compare(self, player: Player, steps: Sequence[Step]) -> None:
        time.sleep(max(self._ended[steps[0].order] + _CLOCK_TICK - time.monotonic(), 0))
        rows = []
        for step, second in zip(steps, player.play(FLEET, steps).results, strict=True):
            samples = [self._results[self._first[step.order]], second]
            kept = [self.as_saved(each) for each in samples if each]
            self._settled[step.order] = self._results.add(noise.template(kept, self.rules.compare == "bytes"))
            judgement = judge(step, samples, second, self.rules)
            rows.append(self.row(step, judgement, samples[0], second))
        self.finish(steps, rows)

    def lines(self) -> Iterator[tuple[Line, Result]]:
        for step in self.stage.plan.steps:
            about = " ".join(filter(None, (step.occasion.event, step.occasion.tool, step.about)))
            agent = step.agent.name if self.rules.compare == "effect" else ""
            line = Line(step.event.key, about, agent, not_replayed=step.not_replayed)
            if result := self._results[self._settled[step.order]]:
                yield line, result

    def _first_turn(self, player: Player, steps: Sequence[Step]) -> None:
        for step, result in zip(steps, player.play(FLEET, steps).results, strict=True):
            self._first[step.order] = self._results.add(result)
        self._ended[steps[0].order] = time.monotonic()


def save(session: Session, path: Path, acceptances: Sequence[Acceptance], progress: Progress | None) -> Report:
    """The file is written only if the report's exit code is 0."""
    if path.suffix.lower() != ".jsonl":
        raise HookreplayError(f"--save-baseline {path}: the name must end in .jsonl, by which a baseline is known")
    if path.is_file() and path.stat().st_size and not is_baseline(path):
        raise HookreplayError(f"--save-baseline {path}: that file is not a baseline, and would be lost")
    if session.plan.sides[FLEET].baseline:
        raise HookreplayError("--save-baseline needs a fleet that can run, not a baseline")
    if session.options.shard:
        raise HookreplayError("--save-baseline saves the whole corpus, so it takes no --shard")
    trials: list[_Saving] = []

    def make_trial(*arguments: Any) -> Trial:
        trials.append(_Saving(*arguments))
        return trials[0]

    with suppress(_NotSaved), files.replacing(path) as file:
        part = session.run(progress, make_trial)
        suite = replace(part.suite, dispatcher="the fleet again, to find its noise")
        report = assemble([replace(part, suite=suite)], acceptances)
        if report.exit_code:
            raise _NotSaved
        _write(file, session, trials[0])
    return replace(report, warnings=tuple(each for each in report.warnings if each.code not in _OF_TWO_SIDES))


def _write(file: TextIO, session: Session, trial: _Saving) -> None:
    options, plan, fleet = session.options, session.plan, session.plan.sides[FLEET]
    holds: Any = plan.compare
    header = Header(
        holds=holds,
        compare=holds if options.compare or listed(options.dispatcher) or holds == "effect" else None,
        form="settings" if fleet.has_settings else "labelled" if fleet.labelled else "commands",
        hooks={
            name: Redactor(trial.stage.secret_values).text(command_line(hook))
            for name, hook in plan.declared[FLEET].items()
        },
        mask=tuple(session.masks),
        files=options.files,
        clock="recorded" if options.clock == "recorded" else "now",
    )
    write_baseline(file, header, trial.lines())
