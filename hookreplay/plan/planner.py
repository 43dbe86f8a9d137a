"""Events become steps: whose event it is, and which hooks each side runs on it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import xxhash

from hookreplay.agents import AGENTS, DEFAULT, GENERIC, agent_of_payload
from hookreplay.agents.base import Agent
from hookreplay.agents.generic import on_unknown_event
from hookreplay.agents.model import Hook, Occasion, Permission, Setup
from hookreplay.corpus.events import Event
from hookreplay.corpus.journal import Delivery
from hookreplay.corpus.payload import fields_of, summary_of
from hookreplay.model.obstacles import Obstacle
from hookreplay.model.result import DISPATCHER, FLEET
from hookreplay.model.step import Step
from hookreplay.plan import rules
from hookreplay.plan.differences import Differences
from hookreplay.plan.registrations import Registrations
from hookreplay.plan.side import Side
from hookreplay.shim.names import IMPORTED, RECORD_ONLY, WRITTEN, safe_name
from hookreplay.support.jsonvalue import Object
from hookreplay.support.notices import Notice, notice
from hookreplay.support.paths import is_within

# The labels of recordings that no hook in particular made.
_NO_HOOK = (RECORD_ONLY, IMPORTED, WRITTEN)


class Planner:
    """Makes steps for a fleet, alone or with a dispatcher, from any events at any time."""

    def __init__(self, sides: Sequence[Side], project: Path, compare: str = "effect", agent: Agent | None = None):
        """`agent` is the one that --agent forces."""
        self._as_given = sides
        if any(side.is_old_baseline for side in sides):
            sides = [side.as_first_read() for side in sides]
        self.sides = {side.role: side for side in sides}
        if FLEET not in self.sides:
            raise ValueError("a side that stands alone must have the fleet's role")
        self.compare = compare
        self.is_paired = len(sides) > 1 and all(side.labelled for side in sides)
        self.registrations = Registrations(self.sides[FLEET].baseline)
        self.expected_agents: list[Agent] = []
        """Those whose events a search is to write."""
        self.compares_rules = rules.are_compared(sides)
        self._project = str(project)
        self._forced = agent
        self._has_settings = any(side.has_settings for side in sides)
        self._setups: dict[tuple[str, str], Setup] = {}
        self._differences: dict[str, Differences] = {}
        self._permissions: dict[tuple[str, str, str], tuple[Permission, ...]] = {}
        self._agents_met: set[str] = set()
        self._notices: dict[Notice, None] = dict.fromkeys(rules.left_out(sides))
        self._declared = {side.role: _given_commands(side) for side in sides}
        owners = {source.owner for side in sides for source in side.as_first_read().sources} - {None}
        older = [side.baseline for side in sides if side.baseline and not side.baseline.header.all_channels]
        self._has_older_baseline = bool(older)
        for baseline in older:
            self._note("baseline-old-channels", baseline.name)
        self._sole_owner = owners.pop() if len(owners) == 1 else None

    @property
    def notices(self) -> tuple[Notice, ...]:
        """About all that was planned so far."""
        return tuple(self._notices)

    def expect_search(self) -> None:
        """It writes events for each agent that has hooks. Where the sides do not tell, for those met so far."""
        agents = [owner for side, owner in self._owners() if side.setup(owner).hooks]
        sources = [source for side in self.sides.values() for source in side.sources]
        if self._forced:
            agents = [self._forced]
        elif not agents or any(source.owner is None for source in sources):
            met = [agent for agent in AGENTS.values() if agent.name in self._agents_met and agent is not GENERIC]
            agents += met or [DEFAULT]
        self.expected_agents = list(dict.fromkeys(agents))
        for agent in self.expected_agents:
            self._agents_met.add(agent.name)
            for side in self.sides.values():
                self.setup(side, agent)
            self.registrations.take_in(agent, self.setup(self.sides[FLEET], agent).hooks)

    def declared(self) -> dict[str, dict[str, Hook]]:
        """By role: the side's commands, by name. Those for an agent that had no events are left out, with a notice."""
        for side, agent in self._owners():
            if self._had_events(agent):
                self.setup(side, agent)
            elif side.setup(agent).hooks and not self._is_borrowed(side, agent):
                self._note("agent-not-compared", agent.title)
        return {role: dict(hooks) for role, hooks in self._declared.items()}

    def uncompared_names(self) -> frozenset[str]:
        """Of the hooks for agents that had no events."""
        names: set[str] = set()
        for side, agent in self._owners():
            if not self._had_events(agent):
                names.update(hook.name for hook in side.setup(agent).hooks)
        return frozenset(names)

    def _owners(self) -> Iterator[tuple[Side, Agent]]:
        for side in self.sides.values():
            for source in side.sources:
                if source.owner:
                    yield side, source.owner

    def _had_events(self, agent: Agent) -> bool:
        """Before any event is planned, any agent may have some."""
        return not self._agents_met or agent.name in self._agents_met

    def _is_borrowed(self, side: Side, owner: Agent) -> bool:
        """Whether all of the owner's files were read for another agent's events."""
        sources = [source for source in side.sources if source.owner is owner]
        return all(any(map(self._had_events, source.borrowers)) for source in sources)

    def steps(self, events: Sequence[Event]) -> list[Step]:
        """For the events of one conversation, in their order."""
        steps: list[Step] = []
        first_cwd = next((event.cwd for event in events if event.cwd.startswith("/")), "")
        likely = next((AGENTS[event.first.agent] for event in events if event.first.agent in AGENTS), None)
        scopes: frozenset[str] = frozenset()
        for event in events:
            fields = fields_of(event.payload)
            likely = self._likely_agent(event, fields, likely)
            agent = self._agent(event, likely)
            self._agents_met.add(agent.name)
            order, delivery = event.deliveries[0]
            name = delivery.event or agent.event_name(fields) or event.name
            occasion = Occasion(name, event.tool, agent.scopes_in_use(name, fields, scopes))
            scopes |= agent.scopes_opened(name, fields)
            root = self._recorded_root(event, first_cwd)
            step = Step(order, event, delivery, root, agent, occasion, hooks={}, about=summary_of(fields))
            if self.is_paired:
                steps += self._for_each_label(step)
            else:
                steps.append(self._for_whole_event(step, fields))
        if self._has_older_baseline:
            return [step.for_an_older_baseline() for step in steps]
        return steps

    def setup(self, side: Side, agent: Agent) -> Setup:
        """What the agent makes of the side's settings."""
        key = (side.role, agent.name)
        if key not in self._setups:
            self._setups[key] = side.setup(agent)
            self._take_note_of(self._setups[key], side, agent)
        return self._setups[key]

    def permissions(self, side: Side, agent: Agent, event: str) -> tuple[Permission, ...]:
        """Those that are compared, and that the agent reads on this event."""
        key = (side.role, agent.name, event)
        if key not in self._permissions:
            declared = self.setup(side, agent).permissions if self.compares_rules else ()
            self._permissions[key] = tuple(permission for permission in declared if permission.event == event)
        return self._permissions[key]

    def _take_note_of(self, setup: Setup, side: Side, agent: Agent) -> None:
        for problem in setup.problems:
            self._note("config-rejected", f"{agent.title}, on the {side.role}", problem)
        for hook in setup.hooks:
            if hook.kind == "command":
                self._declared[side.role].setdefault(hook.name, hook)
            else:
                self._note("not-replayable", f"a hook on {hook.event}", side.role, hook.kind)
        if not any(either.serves(agent) for either in self.sides.values()):
            self._note("no-config", agent.title)
        self._note_what_is_not_compared(agent)

    def _note_what_is_not_compared(self, agent: Agent) -> None:
        by_side = [side.setup(agent).not_compared for side in self.sides.values() if side.sources]
        for settings in by_side:
            for name, value in settings.items():
                differs = any(other.get(name) != value for other in by_side)
                self._note("not-compared-differs" if differs else "not-compared", name)

    def _recorded_root(self, event: Event, first_cwd: str) -> str:
        for _, delivery in event.deliveries:
            if delivery.root:
                return delivery.root.rstrip("/")
        guess = self._project if is_within(event.cwd, self._project) else first_cwd
        return guess.rstrip("/")

    def _likely_agent(self, event: Event, fields: Object, earlier: Agent | None) -> Agent | None:
        """By the payload's shape, else by the conversation's earlier events, else by the settings files."""
        by_shape = agent_of_payload(fields)
        if by_shape:
            return by_shape
        for agent in (earlier, self._sole_owner):
            if agent and event.name in ("", *agent.events):
                return agent
        return None

    def _agent(self, event: Event, likely: Agent | None) -> Agent:
        if self.compare != "effect" and not self._has_settings:
            return self._forced or GENERIC
        agent = self._forced or self._stored_agent(event) or likely or DEFAULT
        if not (self._forced or event.first.agent in AGENTS):
            self._note("agent-assumed", agent.title)
        if not agent.version and agent is not GENERIC:
            self._note("agent-unverified", agent.title)
        return agent

    def _stored_agent(self, event: Event) -> Agent | None:
        """The one that the journal names, or else a baseline."""
        names = [event.first.agent]
        for side in self.sides.values():
            line = side.baseline and side.baseline.line(event.key)
            if line:
                names.append(line.agent)
        return next((AGENTS[name] for name in names if name in AGENTS), None)

    def _for_each_label(self, step: Step) -> Iterator[Step]:
        """With labels on both sides, each delivery is a step. An event that no label recorded goes to them all."""
        deliveries = self._labelled_deliveries(step.event)
        if not deliveries:
            labels = {**self._declared[FLEET], **self._declared[DISPATCHER]}
            deliveries = [(step.order, replace(step.delivery, hook=label)) for label in labels]
        step = self._with_readable_event(step)
        for order, delivery in deliveries:
            hooks = {role: _with_labels(side, {delivery.hook}) for role, side in self.sides.items()}
            lacking = [role for role in hooks if not hooks[role]]
            labelled = replace(step, order=order, delivery=delivery, hooks=hooks)
            if len(lacking) == len(hooks):
                yield replace(labelled, obstacle=_no_command([delivery.hook]))
            elif lacking:
                yield replace(labelled, lacks_command=lacking[0])
            else:
                yield labelled

    def _for_whole_event(self, step: Step, fields: Object) -> Step:
        commands: dict[str, tuple[Hook, ...]] = {}
        other_kinds: dict[str, tuple[str, ...]] = {}
        for role, side in self.sides.items():
            selected = self._selected(side, step, fields)
            commands[role] = tuple(hook for hook in selected if hook.kind == "command")
            other_kinds[role] = tuple(sorted(_fingerprint(hook) for hook in selected if hook.kind != "command"))
            line = side.baseline and side.baseline.line(step.event.key)
            if line:
                other_kinds[role] = line.not_replayed
                step = replace(step, saved_hooks=tuple(saved["hook"] for saved in line.hooks))
        step = replace(
            step, hooks=commands, not_replayed=other_kinds[FLEET], obstacle=self._obstacle(step, other_kinds)
        )
        step = replace(step, registrations=self._registrations(step, fields))
        if self.compares_rules:
            by_role = {
                role: self.permissions(side, step.agent, step.occasion.event) for role, side in self.sides.items()
            }
            step = replace(step, permissions=by_role)
        if DISPATCHER in self.sides:
            step = replace(step, rejected=self.setup(self.sides[DISPATCHER], step.agent).problems)
        return self._with_readable_event(step)

    def _registrations(self, step: Step, fields: Object) -> dict[str, str]:
        fleet = self.sides[FLEET]
        if fleet.baseline:
            line = fleet.baseline.line(step.event.key)
            return line.registrations if line else {}
        if fleet.commands:
            return {}
        return self.registrations.proved_by(step, fields, self.setup(fleet, step.agent).hooks)

    def _selected(self, side: Side, step: Step, fields: Object) -> Sequence[Hook]:
        labels = self._labels(step.event)
        if side.labelled and labels:
            return _with_labels(side, labels)
        if side.commands:
            return side.commands
        on_event = [hook for hook in self.setup(side, step.agent).hooks if hook.event == step.occasion.event]
        selection = step.agent.select(on_event, step.occasion, fields, step.root)
        for condition in selection.unjudged:
            self._note("if-not-judged", condition)
        return selection.hooks

    def _obstacle(self, step: Step, other_kinds: dict[str, tuple[str, ...]]) -> Obstacle | None:
        """`other_kinds` has, by role, the selected hooks that are not commands."""
        if self._has_settings and not step.occasion.event:
            return Obstacle("no-event-name", "the payload names no event, so no hook can be selected for it")
        fleets = other_kinds[FLEET]
        dispatchers = other_kinds.get(DISPATCHER, fleets)
        if fleets != dispatchers:
            kinds = ", ".join(sorted(set(fleets) ^ set(dispatchers)))
            return Obstacle("not-replayable", f"the sides differ in hooks that cannot be replayed: {kinds}")
        for side in self.sides.values():
            if side.labelled:
                missing = [label for label in self._labels(step.event) if not _with_labels(side, {label})]
                if missing:
                    return _no_command(sorted(missing))
        return self._differences_for(step.agent).obstacle(step.occasion)

    def _differences_for(self, agent: Agent) -> Differences:
        if agent.name not in self._differences:
            differences = self._differences[agent.name] = Differences(self._as_given, agent)
            self._notices |= dict.fromkeys(differences.notices())
        return self._differences[agent.name]

    def _labels(self, event: Event) -> set[str]:
        return {delivery.hook for _, delivery in self._labelled_deliveries(event)}

    def _labelled_deliveries(self, event: Event) -> list[tuple[int, Delivery]]:
        declared = self._declared[FLEET]
        return [
            (order, delivery)
            for order, delivery in event.deliveries
            if delivery.hook not in _NO_HOOK or delivery.hook in declared
        ]

    def _with_readable_event(self, step: Step) -> Step:
        """An event that the agent's model does not know is read by the generic rules."""
        if step.agent is GENERIC or not step.occasion.event or step.occasion.event in step.agent.events:
            return step
        self._note("unknown-event", step.occasion.event, step.agent.title)
        return replace(step, agent=on_unknown_event(step.agent))

    def _note(self, code: str, *subjects: object) -> None:
        self._notices[notice(code, *subjects)] = None


def _given_commands(side: Side) -> dict[str, Hook]:
    """Those that are known without asking an agent, by name."""
    if side.baseline:
        return {name: Hook(command, name) for name, command in side.baseline.header.hooks.items()}
    return {hook.name: hook for hook in side.commands}


def _with_labels(side: Side, labels: set[str]) -> tuple[Hook, ...]:
    return tuple(hook for hook in side.commands if hook.name in labels or safe_name(hook.name) in labels)


def _no_command(labels: Sequence[str]) -> Obstacle:
    return Obstacle("no-command", f"the recordings' label {', '.join(labels)} has no command")


def _fingerprint(hook: Hook) -> str:
    return f"{hook.kind} hook {xxhash.xxh32_hexdigest(hook.command.encode(errors='replace'))}"
