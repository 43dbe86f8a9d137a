"""--only, --skip, --until and --shard: which of a plan's steps are taken."""

from collections.abc import Collection, Iterable

from hookreplay.errors import HookreplayError
from hookreplay.options import shard_of
from hookreplay.plan.plan import Plan, Step
from hookreplay.support.notices import notice


def names_of(plan: Plan) -> set[str]:
    declared = (name.lower() for hooks in plan.declared.values() for name in hooks)
    return {*declared, *_all_names(plan.steps)}


def narrow(plan: Plan, only: Collection[str], skip: Collection[str]) -> None:
    if not (only or skip):
        return
    before = _all_names(plan.steps)
    wanted = [step for step in plan.steps if not only or not _names(step).isdisjoint(only)]
    wanted = [step for step in wanted if _kinds(step).isdisjoint(skip)]
    # A hook that only shares its events with a skipped one was not excused from coverage.
    _excuse(plan, {*skip, *((names_of(plan) if only else before) - _all_names(wanted))})
    plan.steps = [step for step in wanted if _names(step).isdisjoint(skip)]
    plan.notices[notice("filtered")] = None


def end_at(plan: Plan, key: str) -> None:
    last = next((step for step in reversed(plan.steps) if step.event.key == key), None)
    if last is None:
        raise HookreplayError(f"--until {key}: no event has that key")
    steps = [it for it in plan.steps if it.order <= last.order and _conversation(it) == _conversation(last)]
    _excuse(plan, names_of(plan) - _all_names(steps))
    plan.steps = steps


def take_shard(plan: Plan, shard: str) -> None:
    index, count = shard_of(shard)
    taken = by_conversation(plan.steps)[index - 1 :: count]
    plan.steps = sorted((step for steps in taken for step in steps), key=lambda step: step.order)


def by_conversation(steps: Iterable[Step], *, afresh: bool = False) -> list[list[Step]]:
    """With `afresh`, each event stands alone."""
    grouped: dict[object, list[Step]] = {}
    for step in steps:
        grouped.setdefault(step.order if afresh else _conversation(step), []).append(step)
    return list(grouped.values())


def _conversation(step: Step) -> tuple[str, str]:
    return step.event.conversation, "" if step.event.conversation else step.event.key


def _kinds(step: Step) -> set[str]:
    return {name.lower() for name in (step.occasion.event, *step.event.tags)}


def _names(step: Step) -> set[str]:
    hooks = (hook.name for side in step.hooks.values() for hook in side)
    return _kinds(step) | {name.lower() for name in (*hooks, *step.saved_hooks)}


def _all_names(steps: Iterable[Step]) -> set[str]:
    return {name for step in steps for name in _names(step)}


def _excuse(plan: Plan, names: Collection[str]) -> None:
    """A hook that was filtered out is not one that the corpus fails to cover."""
    for role, hooks in plan.declared.items():
        plan.declared[role] = {name: hook for name, hook in hooks.items() if name.lower() not in names}
