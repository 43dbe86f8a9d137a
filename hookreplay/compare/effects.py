"""Comparing what the agent would do, in every order in which hooks could finish."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

from hookreplay.agents.answer_joining import values_by_key
from hookreplay.agents.base import Agent
from hookreplay.agents.env_script import ENV_FILE
from hookreplay.agents.model import Answer, Effect, Text, Trigger
from hookreplay.compare import races, texts, values
from hookreplay.compare.difference import Difference
from hookreplay.compare.placeholders import find, same_value
from hookreplay.model.fields import names
from hookreplay.model.result import Result
from hookreplay.model.step import Step
from hookreplay.support import jsonvalue, limits

_DECISIONS, _TEXT_FIELDS, _JSON_FIELDS = names("decision"), names("texts"), names("json")
_JSON_OF_AN_EFFECT = (*_JSON_FIELDS, "unjudged_output")


def under_rules(step: Step, result: Result) -> list[Effect]:
    """The outcomes of a side's hooks, as its permission rules leave them."""
    of_hooks = outcomes(result.answers, step.agent, step.trigger)
    if not result.rulings:
        return of_hooks
    return [step.agent.overrule(effect, result.rulings) for effect in of_hooks]


def in_settings_order(step: Step, result: Result) -> Effect:
    """The first of `under_rules`, at the cost of one fold."""
    effect = step.agent.fold(result.answers, step.trigger, range(len(result.answers)))
    if not result.rulings:
        return effect
    return step.agent.overrule(effect, result.rulings)


def outcomes(answers: Sequence[Answer], agent: Agent, trigger: Trigger) -> list[Effect]:
    """The effects that these answers can have. The first is that of the settings' own order.

    If there are too many to try, these are only two of them; see `has_too_many_orders`.
    """
    try:
        return _all_outcomes(answers, agent, trigger)
    except races.TooManyOrders:
        order = range(len(answers))
        return [agent.fold(answers, trigger, order), agent.fold(answers, trigger, order[::-1])]


def has_too_many_orders(answers: Sequence[Answer], agent: Agent, trigger: Trigger) -> bool:
    """Whether `outcomes` leaves out effects that these answers may have."""
    if len(answers) <= races.MOST_PERMUTED:
        return False
    try:
        _all_outcomes(answers, agent, trigger)
    except races.TooManyOrders:
        return True
    return False


def _all_outcomes(answers: Sequence[Answer], agent: Agent, trigger: Trigger) -> list[Effect]:
    effects = [agent.fold(answers, trigger, order) for order in races.finishing_orders(answers, agent, trigger)]
    if len(effects) == 1:
        return effects
    distinct: dict[Hashable, Effect] = {}
    for effect in effects:
        distinct.setdefault(_fingerprint(effect), effect)
    # Each outcome of one side may have to be held against each of the other.
    if len(distinct) > limits.RACE_OUTCOMES:
        raise races.TooManyOrders
    return list(distinct.values())


def is_race(effects: Sequence[Effect]) -> bool:
    """Whether the order in which hooks finish decides more than texts."""
    return len(effects) > 1 and len(set(map(_decision, effects))) > 1


def differences(fleet: Sequence[Effect], dispatcher: Sequence[Effect], answers: Sequence[Answer]) -> list[Difference]:
    """Those of the first outcome of the dispatcher that the fleet cannot have. `answers` are the fleet's."""
    comparer = _Comparer(answers)
    fleet_outcomes = [_Outcome(effect) for effect in fleet]
    for index, effect in enumerate(dispatcher):
        # Where the sides are alike, the outcome that fits is at the same place in both lists.
        likeliest_first = fleet_outcomes[index:] + fleet_outcomes[:index]
        new = _Outcome(effect)
        if len(fleet) > 1 and any(comparer.fits(old, new) for old in likeliest_first):
            continue
        nearest = comparer.from_nearest(fleet_outcomes, new)
        if nearest:
            return nearest
    return []


def in_unknown_keys(fleet: Sequence[Answer], dispatcher: Sequence[Answer]) -> list[Difference]:
    """One for each key that has a value on one side which it lacks on the other. Its path is the bare key."""
    fleets, dispatchers = values_by_key(fleet, "unknown_output"), values_by_key(dispatcher, "unknown_output")
    found = []
    for key in sorted(fleets.keys() | dispatchers.keys()):
        old, new = fleets.get(key, []), dispatchers.get(key, [])
        lost = [value for value in old if not any(same_value(value, other) for other in new)]
        added = [value for value in new if not any(same_value(other, value) for other in old)]
        if lost or added:
            found.append(Difference("unknown_output", key, None, lost, added))
    return found


def _decision(effect: Effect) -> str:
    return jsonvalue.canonical([getattr(effect, field) for field in (*_DECISIONS, *_JSON_FIELDS)])


def _fingerprint(effect: Effect) -> Hashable:
    """The same for effects that differ only in the order of their texts."""
    said = []
    for field in _TEXT_FIELDS:
        said.append(tuple(sorted(piece.text for piece in possible_texts(effect, field))))
    return _decision(effect), *said


def possible_texts(effect: Effect, field: str) -> Sequence[Text]:
    """All that the agent could show in this field."""
    return effect.choices.get(field, getattr(effect, field))


class _Outcome:
    """An effect, with keys by which to remember how its texts compared."""

    def __init__(self, effect: Effect) -> None:
        self.effect = effect

    @cached_property
    def text_keys(self) -> dict[str, Hashable]:
        """By field: all that `_in_texts` reads of the effect, in no order."""
        keys: dict[str, Hashable] = {}
        for field in _TEXT_FIELDS:
            choices = self.effect.choices.get(field, ())
            shown = getattr(self.effect, field) if len(choices) <= 1 else ()
            keys[field] = (_unordered(choices), _unordered(shown), _unordered(self.effect.asides))
        return keys


def _unordered(said: Sequence[Text]) -> Hashable:
    return frozenset(Counter(said).items()) if said else ()


class _Comparer:
    """Compares outcomes. Most outcomes of a race share their texts, which are therefore compared only once."""

    def __init__(self, fleet_answers: Sequence[Answer]) -> None:
        self._answers = fleet_answers
        self._text_differences: dict[Hashable, list[Difference]] = {}

    def fits(self, fleet: _Outcome, dispatcher: _Outcome) -> bool:
        # Finding the paths at which two values differ is slow, and is wasted if any outcome fits.
        pairs = [(getattr(fleet.effect, field), getattr(dispatcher.effect, field)) for field in _JSON_FIELDS]
        return all(same_value(old, new) for old, new in pairs) and not any(self.between(fleet, dispatcher))

    def from_nearest(self, fleet: Sequence[_Outcome], dispatcher: _Outcome) -> list[Difference]:
        """The differences from that outcome of the fleet which has the fewest."""
        fewest = list(self.between(fleet[0], dispatcher))
        for outcome in fleet[1:]:
            found = list(islice(self.between(outcome, dispatcher), len(fewest)))
            if len(found) < len(fewest):
                fewest = found
        return fewest

    def between(self, fleet_outcome: _Outcome, dispatcher_outcome: _Outcome) -> Iterator[Difference]:
        fleet, dispatcher = fleet_outcome.effect, dispatcher_outcome.effect
        # `==` takes 1 for true, so it cannot vouch for JSON values.
        if fleet == dispatcher and not any(getattr(fleet, field) for field in _JSON_OF_AN_EFFECT):
            return
        for field in _DECISIONS:
            old, new = getattr(fleet, field), getattr(dispatcher, field)
            if old != new:
                yield Difference(field, None, _source(fleet, field, self._answers), old, new)
        for field in _TEXT_FIELDS:
            if not any(getattr(effect, field) or effect.choices.get(field) for effect in (fleet, dispatcher)):
                continue
            key = (field, fleet_outcome.text_keys[field], dispatcher_outcome.text_keys[field])
            if key not in self._text_differences:
                self._text_differences[key] = _in_texts(field, fleet, dispatcher)
            yield from self._text_differences[key]
        for field in _JSON_OF_AN_EFFECT:
            old, new = getattr(fleet, field), getattr(dispatcher, field)
            yield from values.in_json(field, _source(fleet, field, self._answers), old, new)


def _source(fleet: Effect, field: str, answers: Sequence[Answer]) -> str | None:
    """The fleet hook that gave a field its value, if that can be told."""
    value = getattr(fleet, field)
    if value and value != "none":
        for answer in answers:
            if getattr(answer, field) == value:
                return answer.hook
    writers = [answer.hook for answer in answers if answer.env_script]
    if len(writers) == 1 and field == "other_output" and list(value) == [ENV_FILE]:
        return writers[0]
    if len(answers) == 1:
        return answers[0].hook
    return None


def _in_texts(field: str, fleet: Effect, dispatcher: Effect) -> list[Difference]:
    old, new = getattr(fleet, field), getattr(dispatcher, field)
    fleet_choices = fleet.choices.get(field, ())
    dispatcher_choices = dispatcher.choices.get(field, ())
    if len(fleet_choices) > 1:
        distinct_choices = list(dict.fromkeys(_without_asides(fleet_choices, fleet.asides)))
        shown = _without_asides(possible_texts(dispatcher, field), fleet.asides)
        return texts.among_choices(field, distinct_choices, shown)
    if len(dispatcher_choices) > 1:
        return texts.among_choices(field, old, dispatcher_choices)
    if field == "reasons" and fleet.asides:
        old = _without_asides(old, fleet.asides)
        new = _without_asides(new, fleet.asides)
    return texts.differences(field, old, new)


def _without_asides(reasons: Sequence[Text], asides: Sequence[Text]) -> list[Text]:
    bare_reasons = []
    for reason in reasons:
        text = reason.text
        for aside in asides:
            # An aside follows the reason, so a text at the very start is the reason itself.
            head, rest = text[:1], text[1:]
            span = find(aside.text.strip(), rest)
            if span:
                start, end = span
                text = head + rest[:start] + rest[end:]
        bare_reasons.append(replace(reason, text=text.strip()))
    return bare_reasons
