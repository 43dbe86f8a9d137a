"""Comparing the sides on one conversation after another."""

import re
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from hookreplay.compare import effects
from hookreplay.compare.causes import Causes, cause_id
from hookreplay.compare.criteria import Rules
from hookreplay.compare.judge import Judgement, judge
from hookreplay.corpus.payload import fields_of
from hookreplay.model.result import DISPATCHER, FLEET, Result
from hookreplay.plan.plan import Step
from hookreplay.report.model import Row
from hookreplay.report.rows import RowMaker
from hookreplay.run.worker import Player, Turn
from hookreplay.shim.names import safe_name
from hookreplay.support.notices import Notice, notice
from hookreplay.support.secrets import Redactor, by_digest
from hookreplay.support.spool import Spool
from hookreplay.world.stage import Stage

# A time in milliseconds can well be the same twice.
_MOST_FLEET_TURNS = 6
_NOISE_IN_PLACE = "with --in-place, noise cannot be told from state that an earlier turn left; use --mask"


class Trial:
    def __init__(self, stage: Stage, rules: Rules, maker: RowMaker, kept: Path | None) -> None:
        self.stage, self.rules, self._maker, self._kept = stage, rules, maker, kept
        self.notices: set[Notice] = set()
        self.done = 0
        self._rows, self._places = Spool[Row](), dict[int, int]()
        self._lock = threading.Lock()
        self._digests = Redactor(stage.secret_values, by_digest)
        self._has_baseline = any(side.baseline for side in stage.plan.sides.values())

    def prepare(self, conversations: Sequence[Sequence[Step]]) -> None:
        """Called once, before any conversation is compared."""

    def compare(self, player: Player, steps: Sequence[Step]) -> None:
        fleet, dispatcher = [self._play(player, FLEET, steps)], self._play(player, DISPATCHER, steps)
        self.notices |= set(_one_sided_files(steps, fleet[0], dispatcher)) if not self.stage.options.files else set()
        while True:
            rows, again = Spool[Row](), False
            for at, step in enumerate(steps):
                samples = [self._result(FLEET, turn, at) for turn in fleet]
                judgement = judge(step, samples, given := self._result(DISPATCHER, dispatcher, at), self.rules)
                if again := self._is_worth_another_turn(step, judgement, len(fleet)):
                    break
                rows.add(self.row(step, judgement, samples[0], given))
            if not again:
                return self.finish(steps, rows)
            fleet.append(player.play(FLEET, steps))

    def row(self, step: Step, judgement: Judgement, fleet: Result | None, dispatcher: Result | None) -> Row:
        fleet, dispatcher, cause = fleet or Result(), dispatcher or Result(), None
        if judgement.status == "match" and judgement.noise and self.stage.options.in_place:
            judgement = replace(judgement, status="unchecked", obstacle=("unstable", _NOISE_IN_PLACE))
        if judgement.status != "match":
            causes = Causes(fields_of(self.stage.plan.corpus.payload(step.event)), step.root)
            cause = causes.id(judgement.obstacle, judgement.differences)
        for side in (fleet, dispatcher):
            if len(side.answers) > 1 and effects.is_race(effects.outcomes(side.answers, step.agent, step.occasion)):
                self.notices.add(notice("race", " ".join((step.occasion.event, step.occasion.tool)).strip()))
        self.notices.update(notice("noise", f"the fleet's {field}") for field in judgement.noise)
        return self._maker.row(step, judgement, fleet, dispatcher, cause)

    def finish(self, steps: Sequence[Step], rows: Sequence[Row]) -> None:
        with self._lock:
            self._places |= {step.order: self._rows.add(row) for step, row in zip(steps, rows, strict=True)}
            self.done += len(steps)

    def rows(self, leaks: Mapping[str, str]) -> Spool[Row]:
        """In the corpus's order. `leaks` are paths in the real /tmp, by conversation."""
        conversations = {step.order: step.event.conversation for step in self.stage.plan.steps}
        in_order = sorted(self._places.items())
        return Spool(_leaked(self._rows[place], leaks.get(conversations[order])) for order, place in in_order)

    def _play(self, player: Player, role: str, steps: Sequence[Step]) -> Turn:
        turn = player.play(role, steps)
        if self._kept and turn.paths is not None and any(step.hooks[role] for step in steps):
            name = f"{steps[0].order}-{safe_name(steps[0].event.conversation or steps[0].event.key)}"
            player.keep(self._kept / name / role)
        return turn

    def as_saved(self, result: Result) -> Result:
        """Masked, and with digests for secrets, since a baseline is meant to be committed."""
        return self.rules.masked(result).edited(self._digests.value, self._digests.output)

    def _result(self, role: str, turn: Turn, at: int) -> Result | None:
        result = turn.results[at]
        meets_baseline = self._has_baseline and not self.stage.plan.sides[role].baseline
        return self.as_saved(result) if result and meets_baseline else result

    def _is_worth_another_turn(self, step: Step, judgement: Judgement, turns: int) -> bool:
        if judgement.status != "mismatch" or step.lacks_command or self.stage.plan.sides[FLEET].baseline:
            return False
        return turns == 1 or (judgement.may_be_noise and turns < _MOST_FLEET_TURNS)


def _one_sided_files(steps: Sequence[Step], fleet: Turn, dispatcher: Turn) -> Iterator[Notice]:
    if fleet.paths is None or dispatcher.paths is None or fleet.paths == dispatcher.paths:
        return
    conversation = steps[0].event.conversation
    named = re.compile(rf"(?<![^\W_]){re.escape(conversation)}(?![^\W_])" if conversation else "$^")
    old, new = (
        {re.sub(r"\d{3,}", "0", path): named.sub("<conversation>", path) for path in sorted(paths)}
        for paths in (fleet.paths, dispatcher.paths)
    )
    for role, own, other in ((FLEET, old, new), (DISPATCHER, new, old)):
        yield from (notice("files-differ", role, path) for key, path in own.items() if key not in other)


def _leaked(row: Row, path: str | None) -> Row:
    if path is None:
        return row
    reason = f"a hook keeps state in {path}, where one side finds what the other left; use --sandbox"
    return replace(row, status="unchecked", match=False, group=cause_id("leak"), obstacle="leak", reason=reason)
