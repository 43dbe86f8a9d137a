"""Making a row. The comparison saw raw values; a row holds them as they may be shown."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from hookreplay.advice.ignored_output import about_silence
from hookreplay.agents.model import Answer, Effect, Run
from hookreplay.compare import effects, guarding, raw_output
from hookreplay.compare.causes import Causes, cause_id
from hookreplay.compare.criteria import Criteria
from hookreplay.compare.difference import Difference, Status
from hookreplay.compare.drills import planted
from hookreplay.compare.explain import reason_for
from hookreplay.compare.judge import Judgement, overturns
from hookreplay.corpus.payload import fields_of, is_about_a_command, subject_of, tool_input_of
from hookreplay.model.fields import FIELDS, SHOWN, Field
from hookreplay.model.obstacles import Obstacle
from hookreplay.model.result import FLEET, Result
from hookreplay.model.step import Step
from hookreplay.run.diagnosis import last_line
from hookreplay.support import jsonvalue, limits
from hookreplay.support.secrets import Redactor
from hookreplay.verdict.report import Outcome, Row, RunView, SideView


class RowMaker:
    """For one suite. Every text in a row has passed through `text`, which hides secrets and cuts it to size."""

    def __init__(self, suite: str, criteria: Criteria, redactor: Redactor) -> None:
        self._suite = suite
        self._criteria = criteria
        self._redactor = redactor
        # Both sides mostly say the same, and commands never change.
        self.text = lru_cache(maxsize=32)(self._text)

    def row(self, step: Step, judgement: Judgement, fleet: Result, dispatcher: Result) -> Row:
        sides = self._side(step, fleet), self._side(step, dispatcher)
        fields = list(dict.fromkeys(each.field for each in judgement.differences))
        is_block = "verdict" in fields and sides[0].block != sides[1].block
        row = Row(
            payload=self.text(step.delivery.file),
            event_uid=step.event.uid,
            hook=self.text(step.delivery.hook),
            event=self.text(step.trigger.event),
            conversation=self.text(step.event.conversation),
            status=judgement.status,
            match=judgement.status == "match",
            mismatches=("block", *fields) if is_block else tuple(fields),
            differences=tuple(map(self._difference, judgement.differences)),
            fleet=sides[0],
            dispatcher=sides[1],
            suite=self._suite,
            key=step.event.key,
            order=step.order,
            agent=step.agent.name,
            tool=self.text(step.trigger.tool),
            about=self.text(step.about),
            noise=judgement.noise,
            ignored=judgement.ignored,
            surroundings=tuple(surrounding.edited(self.text) for surrounding in step.delivery.surroundings),
            origin="pack" if step.delivery.tags else "recorded",
            **self._coverage(step, fleet),
        )
        if judgement.obstacle:
            reason = reason_for(judgement.obstacle).edited(self.text)
            row = replace(row, obstacle=judgement.obstacle.code, reason=reason.message, reason_parts=(reason,))
        if row.match:
            return row
        payload = fields_of(step.event.payload)
        causes = Causes(payload, step.root)
        group = causes.id(judgement.obstacle, judgement.differences)
        if step.is_a_drill:
            # To accept the loss of a block beside a crash must not accept its loss anywhere else.
            group = cause_id(group, *(script.in_words() for script in planted(row.surroundings)))
        return replace(
            row,
            group=group,
            change=causes.change_id(judgement.differences),
            subject=self.text(subject_of(payload), is_command=is_about_a_command(payload)),
            arguments=self._arguments(payload),
        )

    def only_to_count(self, step: Step, fleet: Result) -> Row:
        """Returns a match with no more than a tally reads of it. A search never shows its matches, and has many."""
        runs = tuple(map(self._run, fleet.runs, fleet.answers))
        return replace(
            _BLANK_MATCH,
            conversation=step.event.conversation,
            fleet=SideView(runs=runs, rules=fleet.rulings),
            **self._coverage(step, fleet),
        )

    def _coverage(self, step: Step, fleet: Result) -> dict[str, Any]:
        """Returns the row's fields that say what the event shows of each old hook."""
        pairs = zip(fleet.runs, fleet.answers, strict=True)
        return {
            "selected": tuple(hook.name for hook in step.hooks[FLEET]) or tuple(run.hook for run in fleet.runs),
            "spoke": tuple(run.hook for run, answer in pairs if guarding.spoke(run, answer, self._criteria)),
            "guarded": tuple(guarding.guarding(step, fleet, self._criteria)),
            "advice": self._advice(step, fleet),
            "registrations": {hook: self.text(name) for hook, name in step.registrations.items()},
        }

    def _arguments(self, payload: jsonvalue.Object) -> dict[str, str]:
        subject = subject_of(payload)
        others = {key: value for key, value in tool_input_of(payload).items() if value != subject}
        if is_about_a_command(payload):
            # The agent words it anew each time that it runs the same command.
            others.pop("description", None)
        texts = {}
        for key, value in self._redactor.value(others).items():
            texts[self.text(key)] = _fitted(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
        return texts

    def _advice(self, step: Step, fleet: Result) -> dict[str, str]:
        hooks = {hook.name: hook for hook in step.hooks[FLEET]}
        advice = {}
        for run, answer in zip(fleet.runs, fleet.answers, strict=True):
            if run.hook in hooks and (run.stdout or run.stderr or run.exit_code) and not answer.speaks:
                for item in about_silence(step.agent, hooks[run.hook], step.trigger, run, answer)[:1]:
                    advice[run.hook] = self.text(item.sentence)
        return advice

    def _side(self, step: Step, result: Result) -> SideView:
        effect = effects.under_rules(step, result)[0]
        return SideView(
            **{name: self._shown(FIELDS[name], effect, result) for name in SHOWN},
            block=effect.verdict == "block",
            duration_ms=result.duration_ms,
            runs=tuple(map(self._run, result.runs, result.answers)),
            rules=result.rulings,
        )

    def _run(self, run: Run, answer: Answer) -> RunView:
        is_explained = run.cannot_start or run.hidden_crash or run.crash or run.rejected
        said = "" if is_explained else last_line(self.text(run.stderr))
        return RunView(
            hook=run.hook,
            command=self.text(run.command, is_command=True),
            exit_code=run.exit_code,
            outcome=self._outcome(run, answer),
            stdout_text=self.text(run.stdout),
            stderr_text=self.text(run.stderr),
            stdout_sha256=_sha256(run.stdout),
            stderr_sha256=_sha256(run.stderr),
            duration_ms=run.duration_ms,
            failure=self.text(raw_output.what(run)) + (f": {said}" if said else "") if run.failed else None,
        )

    def _outcome(self, run: Run, answer: Answer) -> Outcome:
        if run.failed:
            return "timed_out" if run.timed_out is not None or "timed_out" in run.hidden_crash else "crashed"
        if answer.verdict == "block":
            return "blocked"
        return "spoke" if guarding.spoke(run, answer, self._criteria) else "silent"

    def _difference(self, found: Difference) -> Difference:
        # The key can be all that shows a value to be a secret.
        key = (found.path or "").rpartition("['")[2].rstrip("']")
        old, new = (next(iter(self._value({key: it}).values())) for it in (found.fleet, found.dispatcher))
        looks_the_same = old == new and (isinstance(old, str) or found.field == "calls")
        hidden = looks_the_same and "they differ in a secret, or in a part too long to show"
        explanation = self.text(found.explanation or hidden or "")
        return replace(
            found,
            path=found.path and self.text(found.path),
            fleet=old,
            dispatcher=new,
            explanation=explanation,
        )

    def _shown(self, field: Field, effect: Effect, result: Result) -> Any:
        if field.kind == "items":
            items = result.items(field.name)
            return None if items is None else tuple(map(self._value, items))
        if field.kind == "texts":
            texts = tuple(self.text(said.text) for said in effects.possible_texts(effect, field.name))
            return ("\n".join(texts) or None) if field.is_joined else texts
        value = getattr(effect, field.name)
        return value if field.kind == "decision" else self._value(value)

    def _value(self, value: Any) -> Any:
        return value and jsonvalue.map_strings(self._redactor.value(value), _fitted)

    def _text(self, text: str, *, is_command: bool = False) -> str:
        # The margin keeps a secret that straddles the cut in one piece.
        return _fitted(self._redactor.text(text[: limits.SHOWN_CHARACTERS + 8192], is_command=is_command), len(text))


def reconsidered(row: Row, obstacles: Sequence[Obstacle]) -> Row:
    """The row in the light of obstacles that only the whole replay shows. They have one code."""
    if not obstacles or not overturns(obstacles[0], row.status):
        return row
    code = obstacles[0].code
    group = cause_id(code, *(obstacle.hook for obstacle in obstacles if obstacle.hook))
    parts = tuple(map(reason_for, obstacles))
    reason = "; ".join(part.message for part in parts)
    return replace(row, status="unchecked", match=False, group=group, obstacle=code, reason=reason, reason_parts=parts)


def _fitted(text: str, length: int = 0) -> str:
    if max(len(text), length) > limits.SHOWN_CHARACTERS:
        text = f"{text[: limits.SHOWN_CHARACTERS]}… (cut from {length or len(text)} characters)"
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()


def without_an_event(status: Status, uid: str, key: str, suite: str, about: str) -> Row:
    """Returns a blank row for what is wrong with no one event, such as an edit that was not seen at work."""
    return Row(
        payload="",
        event_uid=uid,
        hook="",
        event="",
        conversation="",
        status=status,
        match=False,
        mismatches=(),
        differences=(),
        fleet=SideView(),
        dispatcher=SideView(),
        suite=suite,
        key=key,
        order=0,
        agent="",
        tool="",
        about=about,
        selected=(),
        spoke=(),
        guarded=(),
    )


_BLANK_MATCH = replace(without_an_event("match", uid="", key="", suite="", about=""), match=True)
