"""What Claude Code takes from every hook, whichever of them decides and in whatever order they finish."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from hookreplay.agents import env_script
from hookreplay.agents.model import Answer, Effect
from hookreplay.support.jsonvalue import strings

WAKES = "wakes the model"
_JOINED_BY = {"terminalSequence": "", "classifierContext": "\n"}
_SWITCHES = (WAKES, "reloadSkills", "suppressOriginalPrompt")


def added_to(effect: Effect, answers: Sequence[Answer]) -> Effect:
    """`answers` are in the order of the settings, in which the client joins their scripts."""
    if not any(answer.other_output or answer.env_script for answer in answers):
        return effect
    other = dict(effect.other_output)
    for key, separator in _JOINED_BY.items():
        if given := _given(answers, key):
            other[key] = separator.join(strings(given))
    for key in _SWITCHES:
        if _given(answers, key):
            other[key] = True
    if paths := _given(answers, "watchPaths"):
        other["watchPaths"] = sorted(set(strings(paths)))
    return env_script.added_to(replace(effect, other_output=other), answers)


def _given(answers: Sequence[Answer], key: str) -> list[Any]:
    return [answer.other_output[key] for answer in answers if answer.other_output.get(key)]
