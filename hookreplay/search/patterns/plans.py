"""Which texts to write for a pattern: one for each choice that it offers, and one for each way to just miss it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from hookreplay.search.patterns.tree import Anchor, AnyOf, Choice, Look, Node, Repeat, Series, Text


@dataclass(frozen=True)
class Plan:
    """What is settled about one text. The writer fills in the rest."""

    picks: dict[Node, int] = field(default_factory=dict)
    """The branch of a choice, the member of a set, the count of a repeat, or 1 to write out a look-around."""
    replacements: dict[Node, str] = field(default_factory=dict)
    rank: int = 0
    """Where not all plans fit, those of a lower rank go first."""

    def picking(self, node: Node, pick: int, rank: int = 0) -> "Plan":
        return Plan({**self.picks, node: pick}, self.replacements, max(rank, self.rank))

    def replacing(self, node: Node, text: str, rank: int) -> "Plan":
        return Plan(self.picks, {node: text}, rank)


def matching_plans(root: Node) -> list[Plan]:
    plans = [Plan()]
    for node, plan in _reach(root, Plan()):
        match node:
            case Choice(branches):
                plans += [plan.picking(node, index) for index in range(len(branches))]
            case AnyOf(characters, listed) if len(listed) > 1:
                # The marks in a set of word characters, like [\w.-], say less than those of [;&|].
                rank = 3 if "a" in characters and "z" in characters else 1
                plans += [plan.picking(node, index, rank) for index in range(len(listed))]
            case Repeat(AnyOf(characters, listed), least, None) if characters == listed and listed.isalpha():
                # Flags such as -[rf]+ are mostly given together.
                plans += [plan.picking(node, max(count, least), rank=1) for count in (0, len(listed))]
            case Repeat(body, 0, most) if most != 0:
                rank = 2 if isinstance(body, AnyOf) and most is None else 0
                plans += [plan.picking(node, 0, rank), plan.picking(node, 1, rank)]
    return sorted(plans, key=lambda plan: plan.rank)


def missing_plans(root: Node) -> list[Plan]:
    plans = []
    for node, plan in _reach(root, Plan()):
        match node:
            case Look(body, is_negative=True):
                written = plan.picking(node, 1)
                plans += [Plan(written.picks | inner.picks, rank=inner.rank) for inner in matching_plans(body)]
            case Look():
                plans.append(plan.replacing(node, "x", rank=2))
            case Repeat(_, least, most):
                if least > 0:
                    plans.append(plan.picking(node, least - 1, rank=1 if least > 1 else 4))
                if most is not None:
                    plans.append(plan.picking(node, most + 1, rank=1 if most > 1 else 4))
            case Anchor(name):
                plans.append(plan.replacing(node, _crossing(name), rank=2))
            case Text() | Choice() | AnyOf():
                plans.append(plan.replacing(node, "", rank=3))
    return sorted(plans, key=lambda plan: plan.rank)


def count_branches(root: Node) -> int:
    return sum(len(node.branches) for node, _ in _reach(root, Plan()) if isinstance(node, Choice))


def _crossing(anchor: str) -> str:
    if "BEGINNING" in anchor:
        return "echo "
    if "END" in anchor:
        return " notes"
    return " " if anchor == "AT_NON_BOUNDARY" else "x"


def _reach(node: Node, plan: Plan) -> Iterator[tuple[Node, Plan]]:
    """Every part, with the picks that lead to it."""
    yield node, plan
    match node:
        case Series(parts):
            for part in parts:
                yield from _reach(part, plan)
        case Choice(branches):
            for index, branch in enumerate(branches):
                yield from _reach(branch, plan.picking(node, index))
        case Repeat(body, least, most) if most != 0:
            yield from _reach(body, plan.picking(node, max(least, 1)))
        case Look(body, is_negative=False):
            yield from _reach(body, plan.picking(node, 1))
