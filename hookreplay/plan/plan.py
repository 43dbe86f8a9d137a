"""Deciding, before anything runs, which hooks each event goes through on each side."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import xxhash

from hookreplay.agents import AGENTS, DEFAULT, GENERIC, agent_of_payload
from hookreplay.agents.base import Agent
from hookreplay.agents.generic import on_unknown_event
from hookreplay.agents.model import Hook, Occasion, Setup
from hookreplay.corpus.events import Corpus, Event, conversations
from hookreplay.corpus.journal import Delivery
from hookreplay.corpus.payload import fields_of, summary_of
from hookreplay.errors import HookreplayError
from hookreplay.model.result import DISPATCHER, FLEET
from hookreplay.plan.sides import Side
from hookreplay.shim.names import IMPORTED, RECORD_ONLY, WRITTEN, safe_name
from hookreplay.support.jsonvalue import Object
from hookreplay.support.notices import Notice, notice
from hookreplay.support.paths import is_within

_NO_HOOK = (RECORD_ONLY, IMPORTED, WRITTEN)


@dataclass(frozen=True, slots=True)
class Step:
    """What becomes one row."""

    order: int
    event: Event
    delivery: Delivery
    root: str
    """The project's root when the event was recorded."""
    agent: Agent
    occasion: Occasion
    hooks: dict[str, tuple[Hook, ...]]
    about: str = ""
    saved_hooks: tuple[str, ...] = ()
    """The names of the hooks that a baseline stands in for."""
    not_replayed: tuple[str, ...] = ()
    """The fleet's hooks that are not commands."""
    obstacle: tuple[str, str] | None = None
    """Why the row cannot be a match: a code and a sentence."""
    lacks_command: str = ""
    """The side that has no command for the label, which the other side has."""
    rejected: tuple[str, ...] = ()
    """What the agent rejects in the dispatcher's settings."""


@dataclass
class Plan:
    corpus: Corpus
    sides: dict[str, Side]
    compare: str
    steps: list[Step] = field(default_factory=list)
    declared: dict[str, dict[str, Hook]] = field(default_factory=dict)
    """Each side's commands, by name."""
    notices: dict[Notice, None] = field(default_factory=dict)

    @property
    def is_paired(self) -> bool:
        return all(side.labelled for side in self.sides.values())


def comparison(sides: Sequence[Side], asked: str | None) -> str:
    baselines = [side.baseline for side in sides if side.baseline]
    one_to_one = all(side.labelled for side in sides) or all(len(side.commands) == 1 for side in sides)
    saved = next((each.header.compare for each in baselines if each.header.compare), None)
    chosen = asked or saved or ("output" if one_to_one else "effect")
    for baseline in baselines:
        if chosen not in (baseline.header.holds, "effect") and baseline.header.holds != "bytes":
            raise HookreplayError(f"{baseline.name} holds {baseline.header.holds}; save it with --compare {chosen}")
    return chosen


class Planner:
    def __init__(self, plan: Plan, forced: Agent | None, project: str) -> None:
        self._plan, self._forced, self._project = plan, forced, project
        self._setups: dict[tuple[str, str], Setup] = {}
        self._has_settings = any(side.has_settings for side in plan.sides.values())
        owners = {source.owner for side in plan.sides.values() for source in side.sources} - {None}
        self._sole_owner = owners.pop() if len(owners) == 1 else None

    def fill(self) -> Plan:
        plan = self._plan
        for role, side in plan.sides.items():
            plan.declared[role] = {hook.name: hook for hook in side.commands}
            if side.baseline:
                plan.declared[role] = {name: Hook(text, name) for name, text in side.baseline.header.hooks.items()}
        for events in conversations(plan.corpus.events):
            plan.steps += self._conversation(events)
        # Hooks of an agent that has no events here are still hooks whose loss would go unnoticed.
        for side in plan.sides.values():
            for source in side.sources:
                if source.owner:
                    self._setup(side, source.owner)
        in_order = sorted(plan.steps, key=lambda step: step.order)
        in_order += self._unrecorded_labels(in_order[-1]) if plan.is_paired and in_order else ()
        plan.steps = [replace(step, order=order) for order, step in enumerate(in_order)]
        return plan

    def _unrecorded_labels(self, last: Step) -> Iterator[Step]:
        """A command that one side lacks is a difference even where nothing was recorded for it."""
        declared, seen = self._plan.declared, {safe_name(step.delivery.hook) for step in self._plan.steps}
        for label in sorted(declared[FLEET].keys() ^ declared[DISPATCHER].keys()):
            if safe_name(label) not in seen:
                delivery = replace(last.delivery, file="", hook=label)
                nothing: dict[str, tuple[Hook, ...]] = dict.fromkeys(declared, ())
                lacking = DISPATCHER if label in declared[FLEET] else FLEET
                yield Step(0, last.event, delivery, "", GENERIC, Occasion(""), nothing, lacks_command=lacking)

    def _conversation(self, events: Sequence[Event]) -> Iterator[Step]:
        first_cwd = next((event.cwd for event in events if event.cwd.startswith("/")), "")
        shown = next((AGENTS[it.first.agent] for it in events if it.first.agent in AGENTS), None)
        for event in events:
            fields = fields_of(self._plan.corpus.payload(event))
            fitting = (it for it in (shown, self._sole_owner) if it and event.name in ("", *it.events))
            shown = agent_of_payload(fields) or next(fitting, None)
            agent = self._agent(event, shown)
            recorded = next((each.root for _, each in event.deliveries if each.root), "")
            root = recorded or (self._project if is_within(event.cwd, self._project) else first_cwd)
            name = event.first.event or agent.event_name(fields) or event.name
            order, delivery = event.deliveries[0]
            step = Step(order, event, delivery, root.rstrip("/"), agent, Occasion(name, event.tool), {})
            step = replace(step, about=summary_of(fields))
            yield from self._paired(step) if self._plan.is_paired else [self._whole(step, fields)]

    def _agent(self, event: Event, shown: Agent | None) -> Agent:
        if self._plan.compare != "effect" and not self._has_settings:
            return self._forced or GENERIC
        baselines = (side.baseline for side in self._plan.sides.values() if side.baseline)
        saved = [line.agent for each in baselines if (line := each.line(event.key))]
        told = next((AGENTS[name] for name in (event.first.agent, *saved) if name in AGENTS), None)
        agent = self._forced or told or shown or DEFAULT
        if not (self._forced or event.first.agent in AGENTS):
            self._note("agent-assumed", agent.title)
        if not agent.version and agent is not GENERIC:
            self._note("agent-unverified", agent.title)
        return agent

    def _paired(self, step: Step) -> Iterator[Step]:
        known = dict.fromkeys(name for hooks in self._plan.declared.values() for name in hooks)
        to_all = ((step.order, replace(step.delivery, hook=name)) for name in known)
        for order, delivery in self._to_hooks(step.event) or to_all:
            hooks = {role: _labelled(side, {delivery.hook}) for role, side in self._plan.sides.items()}
            lacking = [role for role in hooks if not hooks[role]]
            yield replace(
                self._readable(step),
                order=order,
                delivery=delivery,
                hooks=hooks,
                obstacle=_no_command([delivery.hook]) if len(lacking) == 2 else None,
                lacks_command=lacking[0] if len(lacking) == 1 else "",
            )

    def _whole(self, step: Step, fields: Object) -> Step:
        hooks, others, obstacle = {}, {}, None
        for role, side in self._plan.sides.items():
            selected, missing = self._selected(side, step, fields)
            hooks[role] = tuple(hook for hook in selected if hook.kind == "command")
            others[role] = tuple(sorted(_fingerprint(hook) for hook in selected if hook.kind != "command"))
            if side.baseline and (line := side.baseline.line(step.event.key)):
                others[role] = line.not_replayed
                step = replace(step, saved_hooks=tuple(each["hook"] for each in line.hooks))
            obstacle = obstacle or (_no_command(missing) if missing else None)
        if others[FLEET] != others[DISPATCHER]:
            kinds = ", ".join(sorted(set(others[FLEET]) ^ set(others[DISPATCHER])))
            obstacle = ("not-replayable", f"the sides differ in hooks that cannot be replayed: {kinds}")
        if self._has_settings and not step.occasion.event:
            obstacle = ("no-event-name", "the payload names no event, so no hook can be selected for it")
        rejected = self._setup(self._plan.sides[DISPATCHER], step.agent).problems
        step = replace(step, hooks=hooks, not_replayed=others[FLEET], obstacle=obstacle, rejected=rejected)
        return self._readable(step)

    def _selected(self, side: Side, step: Step, fields: Object) -> tuple[Sequence[Hook], list[str]]:
        """The side's hooks, and the recording's labels that it has no command for."""
        labels = {each.hook for _, each in self._to_hooks(step.event)}
        if side.labelled and labels:
            return _labelled(side, labels), sorted(label for label in labels if not _labelled(side, {label}))
        if side.commands:
            return side.commands, []
        declared = [hook for hook in self._setup(side, step.agent).hooks if hook.event == step.occasion.event]
        selection = step.agent.select(declared, step.occasion, fields, step.root)
        for condition in selection.unjudged:
            self._note("if-not-judged", condition)
        return selection.hooks, []

    def _to_hooks(self, event: Event) -> list[tuple[int, Delivery]]:
        """An event that no hook in particular recorded goes through every label."""
        declared = self._plan.declared[FLEET]
        return [each for each in event.deliveries if each[1].hook not in _NO_HOOK or each[1].hook in declared]

    def _readable(self, step: Step) -> Step:
        if step.agent is GENERIC or not step.occasion.event or step.occasion.event in step.agent.events:
            return step
        self._note("unknown-event", step.occasion.event, step.agent.title)
        return replace(step, agent=on_unknown_event(step.agent))

    def _setup(self, side: Side, agent: Agent) -> Setup:
        if (side.role, agent.name) not in self._setups:
            setup = self._setups[side.role, agent.name] = side.setup(agent)
            for problem in setup.problems:
                self._note("config-rejected", f"{agent.title}, on the {side.role}", problem)
            for hook in setup.hooks:
                if hook.kind == "command":
                    self._plan.declared[side.role].setdefault(hook.name, hook)
                else:
                    self._note("not-replayable", f"a hook on {hook.event}", side.role, hook.kind)
            sides = self._plan.sides.values()
            if not any(it.commands or it.baseline or any(each.serves(agent) for each in it.sources) for it in sides):
                self._note("no-config", agent.title)
        return self._setups[side.role, agent.name]

    def _note(self, code: str, *subjects: object) -> None:
        self._plan.notices[notice(code, *subjects)] = None


def _labelled(side: Side, labels: set[str]) -> tuple[Hook, ...]:
    return tuple(hook for hook in side.commands if hook.name in labels or safe_name(hook.name) in labels)


def _no_command(labels: Sequence[str]) -> tuple[str, str]:
    return "no-command", f"the recordings' label {', '.join(labels)} has no command"


def _fingerprint(hook: Hook) -> str:
    return f"{hook.kind} hook {xxhash.xxh32_hexdigest(hook.command.encode(errors='replace'))}"
