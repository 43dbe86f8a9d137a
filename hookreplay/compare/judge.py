"""Deciding a row's status."""

from collections.abc import Sequence
from dataclasses import dataclass

from hookreplay.agents.model import STRENGTH, Answer, Run
from hookreplay.compare import noise
from hookreplay.compare.criteria import Rules
from hookreplay.compare.explain import explained
from hookreplay.compare.model import FIELDS, Difference, Status
from hookreplay.compare.outputs import what
from hookreplay.model.result import FLEET, Result
from hookreplay.plan.plan import Step

Obstacle = tuple[str, str]
"""Why a row cannot be a match: a code and a sentence."""


@dataclass(frozen=True)
class Judgement:
    status: Status
    differences: tuple[Difference, ...] = ()
    obstacle: Obstacle | None = None
    ignored: tuple[str, ...] = ()
    """The fields that differed only in what --ignore or --mask set aside."""
    noise: tuple[str, ...] = ()
    """The fields that differed only in noise."""
    may_be_noise: bool = False


def judge(step: Step, samples: Sequence[Result | None], dispatcher: Result | None, rules: Rules) -> Judgement:
    """`samples` are the results of one or more runs of the fleet."""
    fleet = samples[0]
    if step.lacks_command:
        return _one_sided(step)
    if fleet is None or dispatcher is None or (fleet.files is None) != (dispatcher.files is None):
        return Judgement("unchecked", obstacle=("not-in-baseline", "the baseline lacks this event; save it again"))
    raw = found = known = rules.differences(step, fleet, dispatcher)
    expected, actual = fleet, dispatcher
    if rules.sets_aside and (raw or len(samples) > 1):
        expected, actual = rules.cleaned(fleet), rules.cleaned(dispatcher)
        found = known = rules.counted(step, expected, actual)
    if len(samples) > 1:
        again = [rules.cleaned(each) for each in samples[1:] if each]
        expected = noise.template([expected, *again], rules.compare == "bytes")
        found = known and rules.counted(step, expected, actual)
    unstable = expected.unstable | actual.unstable
    stable = [each for each in found if each.field not in unstable]
    obstacle, overrides = _obstacle(step, fleet, dispatcher, stable)
    if "verdict" in unstable:
        obstacle, overrides = ("unstable", "the fleet's verdict changes between two runs of itself"), True
    elif found and not stable:
        fields = ", ".join(_fields(found))
        obstacle = "unstable", f"the fleet's {fields} changes between two runs of itself, by more than a word"
    is_mismatch = bool(stable) and not overrides
    shown = _without_echoes(stable if is_mismatch else found)
    return Judgement(
        status="mismatch" if is_mismatch else "unchecked" if obstacle else "match",
        differences=tuple(explained(each, step, fleet, dispatcher) for each in shown),
        obstacle=None if is_mismatch else obstacle,
        ignored=_fields(raw, known),
        noise=noise.fields_in(fleet) if fleet.duration_ms is None else _fields(known, found),
        may_be_noise=bool(stable) and all(noise.may_be_noise(it.fleet, it.dispatcher) for it in stable),
    )


def spoke(run: Run, answer: Answer, rules: Rules) -> bool:
    if run.cannot_start:
        return False
    has_output = bool(run.stdout.strip() or run.stderr.strip()) and not run.failed
    return answer.speaks or bool(run.findings) or (has_output and rules.compare != "effect")


def guarding(step: Step, fleet: Result, rules: Rules) -> list[str]:
    """The hooks without which the result would change."""
    speakers = [at for at, pair in enumerate(zip(fleet.runs, fleet.answers, strict=True)) if spoke(*pair, rules)]
    if len(fleet.runs) == 1 and rules.compare != "effect" and not rules.sets_aside:
        return [fleet.runs[at].hook for at in speakers]
    fleet = rules.cleaned(fleet) if speakers else fleet
    return [fleet.runs[at].hook for at in speakers if rules.counted(step, fleet, fleet.without(at))]


def _one_sided(step: Step) -> Judgement:
    label = step.delivery.hook
    why = f"the {step.lacks_command} has no command labelled {label}"
    if step.lacks_command == FLEET:
        return Judgement("mismatch", (Difference("command", None, label, None, label, "added", why),))
    return Judgement("mismatch", (Difference("command", None, label, label, None, "lost", why),))


def _obstacle(
    step: Step, fleet: Result, dispatcher: Result, found: Sequence[Difference]
) -> tuple[Obstacle | None, bool]:
    """What stands in the way of a match, and whether it makes the differences meaningless too."""
    # What the dispatcher adds may be the work of a fleet hook that did not run, but what it loses is lost.
    working = {run.hook for run in fleet.runs if not run.cannot_start}
    loses = any(_loses(each, working) for each in found)
    if broken := next((run for run in fleet.runs if run.cannot_start), None):
        return ("cannot-start", f"{broken.hook} {what(broken)}"), not loses
    if step.obstacle:
        return step.obstacle, not (loses and step.obstacle[0] == "no-command")
    for run in (*fleet.runs, *dispatcher.runs):
        if run.stopped and not run.own_limit:
            advice = "" if run.flooded else "; --timeout raises the limit"
            return ("stopped", f"{run.hook} {what(run)}{advice}"), False
        if run.findings is None:
            return ("findings", f"the findings file of {run.hook} does not hold a JSON array"), False
    ended = [next((run for run in side.runs if run.stopped or run.signal), None) for side in (fleet, dispatcher)]
    if ended[0] and ended[1]:
        return ("stopped", f"{ended[0].hook} {what(ended[0])}, and the dispatcher {what(ended[1])}"), False
    return None, False


def _loses(difference: Difference, working: set[str]) -> bool:
    if difference.field == "verdict":
        return difference.hook in working and STRENGTH[difference.dispatcher] < STRENGTH[difference.fleet]
    return difference.hook in working and difference.change != "added"


def _without_echoes(found: Sequence[Difference]) -> list[Difference]:
    has_exit_code = any(each.field == "exit_code" for each in found)
    return [each for each in found if not (has_exit_code and each.field == "failure")]


def _fields(found: Sequence[Difference], less: Sequence[Difference] = ()) -> tuple[str, ...]:
    names = {each.field for each in found} - {each.field for each in less}
    return tuple(sorted(names, key=FIELDS.index))
