"""Leaving a skipped hook out of an event, so that the other hooks on that event are still compared."""

from collections.abc import Collection
from dataclasses import replace

from hookreplay.model.step import Step


def without_hooks(step: Step, skipped: Collection[str]) -> Step | None:
    """Returns None where nothing is left that can be compared. `skipped` are names, in lower case."""
    if not skipped:
        return step
    names = [{hook.name.lower() for hook in hooks} for hooks in step.hooks.values()]
    if any(name.lower() in skipped for name in step.saved_hooks):
        # A baseline holds what all the hooks did together.
        return None
    left_out = [of_side.intersection(skipped) for of_side in names]
    if not any(left_out):
        return step
    kept = [of_side.difference(skipped) for of_side in names]
    # A dispatcher may have taken over the skipped hook's work, and would then differ from the hooks that are left.
    is_separable = left_out[0] == left_out[-1] or kept[0] == kept[-1]
    rules_differ = len(set(step.permissions.values())) > 1
    if step.saved_hooks or not (is_separable and (any(kept) or rules_differ)):
        return None
    hooks = {}
    for role, selected in step.hooks.items():
        hooks[role] = tuple(hook for hook in selected if hook.name.lower() not in skipped)
    return replace(step, hooks=hooks)
