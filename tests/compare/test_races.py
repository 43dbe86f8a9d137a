"""The finishing orders that are left out must be those that change nothing."""

import random

import pytest

from hookreplay.agents import AGENTS
from hookreplay.agents.model import Answer, Occasion
from hookreplay.compare import effects, races

CLAUDE = AGENTS["claude"]


def random_answers(chance):
    """In each fleet, a field is given by none of the hooks, by some, or by all."""
    choices = {
        "verdict": chance.choice([["block"], ["allow"], ["allow", "ask"], ["allow", "ask", "block"]]),
        "halt": [True],
        "context": ["one", "two"],
        "message": ["one", "two", "three"],
        "updated_input": [{"command": "one"}, {"command": "two"}, {"command": "three"}, {"no command": 1}],
        "other_output": [{"key": 1}, {"key": 2}, {"other key": 1}],
    }
    shares = {field: chance.choice([0, 0, 0.3, 1]) for field in choices} | {"verdict": 0.8}
    answers = []
    for number in range(chance.choice([3, 4, 7])):
        given = {field: chance.choice(choices[field]) for field in choices if chance.random() < shares[field]}
        answers.append(Answer(f"hook {number}", reason=f"reason {number}", stop_reason=f"stop {number}", **given))
    return answers


@pytest.mark.parametrize("event", ["PreToolUse", "PostToolUse", "PermissionRequest", "UserPromptSubmit", "Stop"])
def test_no_outcome_is_lost_by_leaving_orders_out(event, monkeypatch):
    occasion = Occasion(event, "Bash")
    fleets = [random_answers(random.Random(seed)) for seed in range(40)]
    found = [effects.outcomes(answers, CLAUDE, occasion) for answers in fleets]
    monkeypatch.setattr(type(CLAUDE), "stakes", lambda *_: frozenset({"first", "last"}))
    for answers, outcomes in zip(fleets, found, strict=True):
        in_every_order = effects.outcomes(answers, CLAUDE, occasion)
        assert effects.differences(outcomes, in_every_order, answers) == []
        assert len(outcomes) == len(in_every_order)


def test_forty_hooks_that_all_block_need_one_order():
    answers = [Answer(f"hook {number}", "block", f"reason {number}") for number in range(40)]
    assert list(races.finishing_orders(answers, CLAUDE, Occasion("PreToolUse", "Bash"))) == [list(range(40))]


def test_each_of_forty_rewrites_can_win():
    answers = [Answer(f"hook {number}", "allow", updated_input={"command": f"ls {number}"}) for number in range(40)]
    outcomes = effects.outcomes(answers, CLAUDE, Occasion("PreToolUse", "Bash"))
    assert len({outcome.updated_input["command"] for outcome in outcomes}) == 40
