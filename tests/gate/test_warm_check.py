"""A warm result stands only where cold runs bear it out."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from hookreplay.compare.criteria import Criteria
from hookreplay.gate.conversation import Turns
from hookreplay.gate.warm_check import WarmComparer
from hookreplay.model.result import DISPATCHER, FLEET, ROLES
from hookreplay.run.worker import Turn
from made_up import adding, blocking, judged, result, run, step

on_each_side = pytest.mark.parametrize("role", ROLES)


class ScriptedWorker:
    """Takes results from `script(role, number of the step, is_cold)`, and notes which steps ran cold."""

    def __init__(self, script, warm_roles, warm_hooks="a"):
        self.script = script
        self.warm_hooks = {role: frozenset(warm_hooks) for role in warm_roles}
        self.is_cold = False
        self.ran_cold = {role: [] for role in ROLES}

    def cold(self):
        twin = ScriptedWorker(self.script, warm_roles=())
        twin.is_cold, twin.ran_cold = True, self.ran_cold
        return twin

    def run(self, side, steps):
        if self.is_cold:
            self.ran_cold[side.role] += [taken.order for taken in steps]
        results = [self.script(side.role, taken.order, self.is_cold) for taken in steps]
        return Turn(results, frozenset(), self.warm_hooks.get(side.role, frozenset()))


class StatusComparer:
    """Stands in for the comparer. Its rows are bare statuses."""

    def __init__(self, **criteria):
        self.fleet, self.dispatcher = (SimpleNamespace(role=role) for role in ROLES)
        self.criteria = Criteria(**criteria)
        self.warnings, self.removed = [], []
        self.ledger = SimpleNamespace(warn=self.warnings.extend, remove=self.removed.append)

    def first_turns(self, worker, steps):
        return Turns(worker.run(self.fleet, steps), worker.run(self.dispatcher, steps))

    def rows_from(self, worker, steps, turns):
        pairs = zip(turns.fleet.results, turns.dispatcher.results, strict=True)
        return [judged(old, new).status for old, new in pairs]

    def rows_if_all_match(self, steps, turns):
        rows = self.rows_from(None, steps, turns)
        return rows if set(rows) == {"match"} else None


def steps(count):
    first = step()
    return [replace(first, order=number) for number in range(count)]


def checker(**options):
    """Returns it with its comparer, and the list of the hooks that it keeps cold."""
    comparer, kept_cold = StatusComparer(**options), []
    return WarmComparer(comparer, kept_cold.append), comparer, kept_cold


def always_blocks(role, number, is_cold):
    return result(blocking())


def silent_when_cold(silent_role, at=0):
    return lambda *call: result(run() if call == (silent_role, at, True) else blocking())


@on_each_side
@pytest.mark.parametrize("at", [0, 1, 19])
def test_a_match_that_holds_only_warm_is_a_mismatch(role, at):
    warm, comparer, kept_cold = checker()
    rows = warm.compare(ScriptedWorker(silent_when_cold(role, at), [role]), steps(21))
    assert rows.index("mismatch") == at
    assert kept_cold == ["a"]
    assert [warning.code for warning in comparer.warnings] == ["ran-cold"]


@on_each_side
def test_a_mismatch_that_shows_only_warm_is_a_match(role):
    def script(*call):
        return result(run() if call == (role, 0, False) else blocking())

    assert checker()[0].compare(ScriptedWorker(script, ROLES), steps(1)) == ["match"]


def test_the_first_results_and_ever_fewer_later_ones_are_run_again_each_with_the_step_before():
    worker = ScriptedWorker(always_blocks, ROLES)
    checker()[0].compare(worker, steps(201))
    assert [sorted(numbers) for numbers in worker.ran_cold.values()] == [[0, 1, 18, 19, 198, 199]] * 2


@pytest.mark.parametrize("rare", [blocking(), adding("alpha"), run(stderr="note"), run(exit_code=1)])
def test_a_new_kind_of_result_is_run_again(rare):
    worker = ScriptedWorker(lambda role, number, is_cold: result(run("cold"), rare if number == 7 else run()), [FLEET])
    checker()[0].compare(worker, steps(9))
    assert (sorted(worker.ran_cold[FLEET]), worker.ran_cold[DISPATCHER]) == ([0, 1, 6, 7], [])


def test_nothing_is_run_again_where_nothing_ran_warm():
    worker = ScriptedWorker(lambda role, number, is_cold: result(blocking() if role == FLEET else run()), [])
    assert checker()[0].compare(worker, steps(1)) == ["mismatch"]
    assert worker.ran_cold == {FLEET: [], DISPATCHER: []}


@pytest.mark.parametrize("when_cold", [[run("b")], []])
def test_a_hook_that_differs_behind_another_ones_block_is_kept_cold_alone(when_cold):
    def script(role, number, is_cold):
        return result(blocking(), *(when_cold if is_cold else [blocking(hook="b")]))

    warm, _, kept_cold = checker()
    warm.compare(ScriptedWorker(script, [FLEET], warm_hooks="ab"), steps(1))
    assert kept_cold == ["b"]


def test_a_hook_that_never_ran_warm_is_not_blamed():
    def script(role, number, is_cold):
        return result(run(), adding(str(is_cold), "b"))

    warm, _, kept_cold = checker()
    warm.compare(ScriptedWorker(script, [FLEET]), steps(1))
    assert kept_cold == []


def test_a_masked_difference_is_no_disagreement():
    warm, _, kept_cold = checker(masks=["True|False"])
    warm.compare(ScriptedWorker(lambda role, number, is_cold: result(adding(str(is_cold))), ROLES), steps(1))
    assert kept_cold == []


def test_files_are_checked_over_the_whole_conversation():
    def script(*call):
        files = {"log": str(call == (DISPATCHER, 4, True))}
        return result(run(), files=files if call[1] == 4 else None)

    warm, _, kept_cold = checker()
    assert warm.compare(ScriptedWorker(script, [DISPATCHER]), steps(5))[-1] == "mismatch"
    assert kept_cold == ["a"]


def test_not_every_conversation_that_writes_files_is_run_again_cold():
    warm, _, _ = checker()
    worker = ScriptedWorker(lambda *call: result(run(), files={"log": "ran"}), [FLEET])
    for _ in range(15):
        warm.compare(worker, steps(1))
    assert len(worker.ran_cold[FLEET]) == 2


@on_each_side
def test_checked_turns_are_the_cold_ones(role):
    turns = checker()[0].checked_turns(ScriptedWorker(silent_when_cold(role), [role]), steps(1))
    assert getattr(turns, role).results == [result(run())]


def test_rows_that_rest_on_a_hook_are_withdrawn_once_when_it_disagrees():
    warm, comparer, _ = checker()
    with_a, with_b = steps(2), steps(3)
    warm.compare(ScriptedWorker(always_blocks, ROLES), with_a)
    warm.compare(ScriptedWorker(always_blocks, ROLES, warm_hooks="b"), with_b)
    assert warm.withdraw() == []
    warm.compare(ScriptedWorker(lambda role, number, is_cold: result(adding(f"{role} {is_cold}")), ROLES), steps(1))
    assert warm.withdraw() == comparer.removed == [with_a]
    assert warm.withdraw() == []
