"""Comparing what the agent would do, in every order in which hooks could finish."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

from hookreplay.agents.base import Agent
from hookreplay.agents.model import Answer, Effect, Occasion, Text
from hookreplay.compare import texts, values
from hookreplay.compare.model import Difference
from hookreplay.compare.placeholders import find
from hookreplay.support import jsonvalue

TEXT_FIELDS = ("reasons", "stop_reasons", "context", "async_context", "messages")
_MOST_PERMUTED = 5


def outcomes(answers: Sequence[Answer], agent: Agent, occasion: Occasion) -> list[Effect]:
    """The effects that these answers can have. The first is that of the settings' own order."""
    in_order = list(range(len(answers)))
    halts = any(answer.halt for answer in answers)
    movers = [at for at, answer in enumerate(answers) if answer.decides or (halts and answer.speaks)]
    if len(movers) < 2 or not agent.races(occasion):
        return [agent.fold(answers, occasion, in_order)]
    found: dict[str, Effect] = {}
    for order in _orders(movers):
        moved = dict(zip(movers, order, strict=True))
        effect = agent.fold(answers, occasion, [moved.get(at, at) for at in in_order])
        said = [sorted(each.text for each in effect.choices.get(it, getattr(effect, it))) for it in TEXT_FIELDS]
        found.setdefault(f"{_decision(effect)}{said}", effect)
    return list(found.values())


def is_race(effects: Sequence[Effect]) -> bool:
    return len(effects) > 1 and len(set(map(_decision, effects))) > 1


def differences(fleet: Sequence[Effect], dispatcher: Sequence[Effect], answers: Sequence[Answer]) -> list[Difference]:
    """Those of the first outcome of the dispatcher that the fleet cannot have. `answers` are the fleet's."""
    for outcome in dispatcher:
        if nearest := min((list(_between(each, outcome, answers)) for each in fleet), key=len):
            return nearest
    return []


def _orders(movers: Sequence[int]) -> Iterator[Sequence[int]]:
    if len(movers) <= _MOST_PERMUTED:
        yield from itertools.permutations(movers)
        return
    # The folds care most for which hook is first and which is last.
    yield movers
    for first, last in itertools.permutations(movers, 2):
        yield [first, *(each for each in movers if each not in (first, last)), last]


def _decision(effect: Effect) -> str:
    return jsonvalue.canonical([effect.verdict, effect.halt, effect.updated_input, effect.other_output])


def _between(fleet: Effect, dispatcher: Effect, answers: Sequence[Answer]) -> Iterator[Difference]:
    if fleet == dispatcher and not (fleet.updated_input or fleet.other_output):
        return

    def source(field: str) -> str | None:
        value = getattr(fleet, field)
        hooks = (each.hook for each in answers if value and value != "none" and getattr(each, field) == value)
        return next(hooks, answers[0].hook if len(answers) == 1 else None)

    for field in ("verdict", "halt"):
        if (old := getattr(fleet, field)) != (new := getattr(dispatcher, field)):
            yield Difference(field, None, source(field), old, new)
    for field in TEXT_FIELDS:
        shown = dispatcher.choices.get(field, getattr(dispatcher, field))
        if field in fleet.choices and len(fleet.choices[field]) > 1:
            choices = dict.fromkeys(_without(fleet.asides, each) for each in fleet.choices[field])
            yield from texts.among_choices(field, list(choices), [_without(fleet.asides, it) for it in shown])
        elif field in dispatcher.choices and len(shown) > 1:
            yield from texts.among_choices(field, getattr(fleet, field), shown)
        elif field == "reasons" and fleet.asides:
            bare = [[_without(fleet.asides, each) for each in side.reasons] for side in (fleet, dispatcher)]
            yield from texts.differences(field, *bare)
        else:
            yield from texts.differences(field, getattr(fleet, field), getattr(dispatcher, field))
    yield from values.in_json("updated_input", source("updated_input"), fleet.updated_input, dispatcher.updated_input)
    yield from values.in_json("other_output", source("other_output"), fleet.other_output, dispatcher.other_output)


def _without(asides: Sequence[Text], reason: Text) -> Text:
    for aside in asides:
        if span := find(aside.text.strip(), reason.text[1:]):
            reason = replace(reason, text=reason.text[: span[0] + 1] + reason.text[span[1] + 1 :])
    return replace(reason, text=reason.text.strip())
