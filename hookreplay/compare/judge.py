"""Deciding a row's status. No other module does, except that an acceptance may come after."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from hookreplay.agents.model import STRENGTH
from hookreplay.compare import drills, effects, noise, noise_on_both_sides, rulings
from hookreplay.compare.criteria import Criteria
from hookreplay.compare.difference import Difference, Status
from hookreplay.compare.explain import explained
from hookreplay.model.fields import RANK
from hookreplay.model.obstacles import Obstacle, StillMismatch
from hookreplay.model.result import DISPATCHER, FLEET, Result
from hookreplay.model.step import Step

_UNJUDGED = "unjudged_output"


@dataclass(frozen=True)
class Judgement:
    """One step's status, and all that led to it."""

    status: Status
    differences: tuple[Difference, ...] = ()
    obstacle: Obstacle | None = None
    ignored: tuple[str, ...] = ()
    """The fields that differed only in what --ignore or --mask set aside."""
    noise: tuple[str, ...] = ()
    """The fields that differed only in noise."""
    may_be_noise: bool = False
    """Whether more runs of the fleet could still show the differences to be noise."""
    may_be_fixed: bool = False
    """Whether another run of the dispatcher could still show that it has a fixed word in place of a random one."""
    unknown_keys: tuple[str, ...] = ()
    """The keys of the output that differ, and that no model has heard of. They do not change the status."""

    @property
    def has_doubts(self) -> bool:
        """Whether the sides differ in output that makes no mismatch."""
        return bool(self.unknown_keys) or any(difference.field == _UNJUDGED for difference in self.differences)


@dataclass(frozen=True)
class _Sifted:
    """The differences that are left after each sieve."""

    raw: list[Difference]
    counted: list[Difference]
    """Less what --ignore and --mask set aside."""
    beyond_noise: list[Difference]
    stable: list[Difference]
    """Less those in the fields in which a side differs from itself by more than noise, and less `unjudged`."""
    unstable_fields: frozenset[str]
    unjudged: list[Difference]
    """Those in output on which the agent acts in a way that its model cannot tell."""
    has_random_values: bool


def judge(
    step: Step,
    samples: Sequence[Result | None],
    dispatcher: Result | None,
    criteria: Criteria,
    again: Result | None = None,
) -> Judgement:
    """`samples` are the results of one or more runs of the fleet. None is an event that a baseline lacks.

    `again` is a second result of the dispatcher, which shows whether it varies where the fleet does.
    """
    fleet = samples[0]
    if step.lacks_command:
        return _one_sided(step)
    if fleet is None or dispatcher is None or _end_apart(fleet, dispatcher):
        return Judgement("unchecked", obstacle=Obstacle("not-in-baseline"))
    results = [criteria.without_state(sample) for sample in samples if sample]
    dispatcher = criteria.without_state(dispatcher)
    sifted = _sift(step, results, dispatcher, criteria, again)
    unknown = criteria.in_unknown_keys(results, dispatcher)
    suspects = sifted.stable or [*sifted.unjudged, *unknown]
    noisy_fields = _noisy_fields(fleet, sifted)
    obstacles = _obstacles(step, fleet, dispatcher, sifted)
    if drills.plants_a_failure(step.delivery.surroundings):
        obstacles = (each for each in obstacles if each.code != "stopped")
    obstacle = next((each for each in obstacles if not _is_tolerated(each, fleet, dispatcher, criteria)), None)
    if noisy_fields and not (criteria.trusts_noise or obstacle or sifted.stable):
        obstacle = Obstacle("unstable", case="noise-in-place")
    status = _status(sifted.stable, obstacle, fleet)
    shown = sifted.beyond_noise
    if status == "mismatch":
        shown, obstacle = sifted.stable, None
    return Judgement(
        status=status,
        differences=tuple(explained(difference, step, fleet, dispatcher) for difference in _without_echoes(shown)),
        obstacle=obstacle,
        ignored=_fields(sifted.raw, less=sifted.counted),
        noise=noisy_fields,
        may_be_noise=bool(suspects) and all(map(_may_be_noise, suspects)),
        may_be_fixed=status == "match" and sifted.has_random_values and again is None,
        unknown_keys=tuple(difference.path or "" for difference in unknown),
    )


def overturns(obstacle: Obstacle, status: Status) -> bool:
    """Whether an obstacle that shows only in a whole replay makes a row unchecked that was judged before."""
    return status == "match" or obstacle.still_mismatch is StillMismatch.NONE


def _end_apart(fleet: Result, dispatcher: Result) -> bool:
    """Tells whether one side has files here, while the other's conversation ends elsewhere, as a baseline's may."""
    return None in (fleet.files, dispatcher.files) and bool(fleet.files or dispatcher.files)


def _status(differences: Sequence[Difference], obstacle: Obstacle | None, fleet: Result) -> Status:
    if obstacle is None:
        return "mismatch" if differences else "match"
    if obstacle.still_mismatch is StillMismatch.ALL and differences:
        return "mismatch"
    if obstacle.still_mismatch is StillMismatch.LOSSES and any(
        _is_loss(difference, fleet) for difference in differences
    ):
        return "mismatch"
    return "unchecked"


def _sift(
    step: Step, samples: Sequence[Result], dispatcher: Result, criteria: Criteria, again: Result | None
) -> _Sifted:
    expected, actual = samples[0], dispatcher
    has_more_samples = len(samples) > 1
    raw = criteria.differences(step, expected, actual)
    counted = raw
    if criteria.sets_aside and (raw or has_more_samples):
        expected, actual = criteria.cleaned(expected), criteria.cleaned(actual)
        counted = criteria.counted(step, expected, actual)
    beyond_noise = counted
    if has_more_samples:
        expected = noise.template([expected, *map(criteria.cleaned, samples[1:])], criteria.compare == "bytes")
        if counted:
            beyond_noise = criteria.counted(step, expected, actual)
    noisy_fields = _fields(counted, less=beyond_noise)
    if not has_more_samples and _is_from_a_baseline(expected):
        noisy_fields = noise.fields_in(expected)
    stand_ins = list(noise_on_both_sides.stand_ins(expected, samples[0], actual, noisy_fields))
    fixed = {value for field, value in stand_ins if again and noise_on_both_sides.repeats(again, field, value)}
    if fixed:
        beyond_noise = criteria.counted(step, expected, noise_on_both_sides.marked(actual, fixed))
        counted = counted or beyond_noise
    if step.is_in_a_made_up_folder and _never_started(samples[0]) and _never_started(dispatcher):
        # Each side's error names its own script, which is no change in what the hooks do.
        counted = beyond_noise = raw = []
    if step.is_a_drill:
        counted = beyond_noise = [each for each in beyond_noise if drills.counts(each, step.delivery.surroundings)]
    unstable_fields = expected.unstable | actual.unstable
    stable = [difference for difference in beyond_noise if difference.field not in (*unstable_fields, _UNJUDGED)]
    unjudged = [difference for difference in beyond_noise if difference.field == _UNJUDGED]
    return _Sifted(raw, counted, beyond_noise, stable, unstable_fields, unjudged, bool(stand_ins))


def _never_started(result: Result) -> bool:
    return bool(result.runs) and all(run.cannot_start for run in result.runs)


def _obstacles(step: Step, fleet: Result, dispatcher: Result, sifted: _Sifted) -> Iterator[Obstacle]:
    """All that stands in the way of a match, the gravest first."""
    if any(run.disk_full for run in (*fleet.runs, *dispatcher.runs)):
        yield Obstacle("disk-full")
    if _has_untried_orders(step, fleet, dispatcher):
        yield Obstacle("too-many-orders")
    if "verdict" in sifted.unstable_fields:
        yield Obstacle("unstable", side=FLEET)
    if len(sifted.beyond_noise) > len(sifted.unjudged) and not sifted.stable:
        fields = ", ".join(_fields(sifted.beyond_noise))
        yield Obstacle("unstable", (fields,), side=FLEET, case="fields-vary")
    # A script named by a relative path is missing from every other folder. Where the sides agree, that is a warning.
    if sifted.stable or not step.is_in_a_made_up_folder:
        for run in fleet.runs:
            if run.cannot_start:
                yield Obstacle("cannot-start", (run,), run.hook, FLEET)
    if step.obstacle:
        yield step.obstacle
    # However a rule turns out, a difference beside an equal verdict stays.
    if not sifted.stable or "verdict" in _fields(sifted.stable):
        yield from rulings.doubts(step, fleet, dispatcher)
    for side, result in ((FLEET, fleet), (DISPATCHER, dispatcher)):
        for run in result.runs:
            if run.flooded:
                yield Obstacle("stopped", (run,), run.hook, side, case="flooded")
            elif run.stopped and not run.own_limit:
                yield Obstacle("stopped", (run,), run.hook, side)
            if run.refused_write:
                yield Obstacle("refused-write", (run.refused_write,), run.hook, side)
            if run.findings is None:
                yield Obstacle("findings", (), run.hook, side)
    if not step.event.is_written:
        for run in fleet.runs:
            if run.crash:
                yield Obstacle("crash", (run,), run.hook, FLEET)
    ended = [run for run in fleet.runs if run.stopped or run.signal]
    also_ended = [run for run in dispatcher.runs if run.stopped or run.signal]
    for run in ended if also_ended else ():
        yield Obstacle("stopped", (run, DISPATCHER, also_ended[0]), run.hook, FLEET, case="both-stopped")
    if sifted.unjudged:
        yield Obstacle("unjudged-output", (step.agent.title,))


def _is_tolerated(obstacle: Obstacle, fleet: Result, dispatcher: Result, criteria: Criteria) -> bool:
    """Tells whether the obstacle is the failure of a hook that nobody edited."""
    # Beside an unreadable file, the other hooks' findings are not compared, so a change in them would go unseen.
    if obstacle.code == "findings" and _readable_findings(fleet) != _readable_findings(dispatcher):
        return False
    runs = dispatcher.runs if obstacle.side == DISPATCHER else fleet.runs
    return any(run.hook == obstacle.hook and run.command in criteria.tolerated for run in runs)


def _readable_findings(result: Result) -> list[str]:
    return sorted(repr(finding) for run in result.runs for finding in run.findings or ())


def _has_untried_orders(step: Step, fleet: Result, dispatcher: Result) -> bool:
    """Whether the sides could differ in a finishing order that was not tried."""
    if not any(effects.has_too_many_orders(side.answers, step.agent, step.trigger) for side in (fleet, dispatcher)):
        return False
    # The same answers under the same rules have the same outcomes, however many those are.
    return _said(fleet) != _said(dispatcher) or _rule_ids(step, FLEET) != _rule_ids(step, DISPATCHER)


def _said(result: Result) -> list[str]:
    """The answers without their hooks' names. They are text, since `==` takes 1 for true."""
    return [repr(replace(answer, hook="")) for answer in result.answers if answer.speaks]


def _rule_ids(step: Step, role: str) -> list[str]:
    return [entry.rule.id for entry in step.permissions.get(role, ())]


def _one_sided(step: Step) -> Judgement:
    label = step.delivery.hook
    why = f"the {step.lacks_command} has no command labelled {label}"
    if step.lacks_command == FLEET:
        return Judgement("mismatch", (Difference("command", None, label, None, label, "added", why),))
    return Judgement("mismatch", (Difference("command", None, label, label, None, "lost", why),))


def _is_loss(difference: Difference, fleet: Result) -> bool:
    """Whether the dispatcher has lost something that a working hook of the fleet gave."""
    working = {run.hook for run in fleet.runs if not run.cannot_start}
    if difference.hook not in working:
        return False
    if difference.field == "verdict":
        return STRENGTH[difference.dispatcher] < STRENGTH[difference.fleet]
    return difference.change != "added"


def _noisy_fields(fleet: Result, sifted: _Sifted) -> tuple[str, ...]:
    if _is_from_a_baseline(fleet):
        return noise.fields_in(fleet)
    return _fields(sifted.counted, less=sifted.beyond_noise)


def _is_from_a_baseline(result: Result) -> bool:
    return result.duration_ms is None


def _may_be_noise(difference: Difference) -> bool:
    return noise.may_be_noise(difference.fleet, difference.dispatcher)


def _without_echoes(differences: Sequence[Difference]) -> Sequence[Difference]:
    """Where exit codes differ, a difference in failing would say the same again."""
    if "exit_code" not in _fields(differences):
        return differences
    return [difference for difference in differences if difference.field != "failure"]


def _fields(differences: Sequence[Difference], less: Sequence[Difference] = ()) -> tuple[str, ...]:
    names = {difference.field for difference in differences} - {difference.field for difference in less}
    return tuple(sorted(names, key=RANK.__getitem__))
