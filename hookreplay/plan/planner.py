"""Events become steps: which hooks each side runs on each."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import xxhash

from hookreplay.agents import GENERIC
from hookreplay.agents.base import Agent
from hookreplay.agents.generic import on_unknown_event
from hookreplay.agents.model import Hook, Permission, Setup, Trigger
from hookreplay.corpus.events import Event
from hookreplay.corpus.packs.scoping import scopes_among
from hookreplay.corpus.payload import fields_of, summary_of
from hookreplay.model.obstacles import Obstacle
from hookreplay.model.result import DISPATCHER, FLEET
from hookreplay.model.step import Step
from hookreplay.plan import compared_rules, labels
from hookreplay.plan.recognition import Recogniser, agent_in_journal
from hookreplay.plan.registrations import Registrations
from hookreplay.plan.setting_differences import Differences
from hookreplay.plan.setups import Setups
from hookreplay.plan.side import Side
from hookreplay.plan.skipping import without_hooks
from hookreplay.support.jsonvalue import Object
from hookreplay.support.notices import Notice, notice
from hookreplay.support.paths import is_within


class Planner:
    """Makes steps for a fleet, alone or with a dispatcher, from any events at any time."""

    def __init__(self, sides: Sequence[Side], project: Path, compare: str = "effect", agent: Agent | None = None):
        """`agent` is the one that --agent forces."""
        self.sides = {side.role: side for side in sides}
        if FLEET not in self.sides:
            raise ValueError("a side that stands alone must have the fleet's role")
        self.compare = compare
        self.is_paired = len(sides) > 1 and all(side.labelled for side in sides)
        self.to_every_label = False
        """Whether a payload goes through every pair of labelled commands, whichever hook recorded it."""
        self.registrations = Registrations(self.sides[FLEET].baseline)
        self.expected_agents: list[Agent] = []
        """Those whose events a search is to write."""
        self.skipped: frozenset[str] = frozenset()
        """The hooks that are left out of the steps that are made from now on, by their names in lower case."""
        self.compares_rules = compared_rules.are_compared(sides)
        self.setups = Setups(self.sides, self._warn)
        self._recogniser = Recogniser(sides, compare, agent, self._warn)
        self._project = str(project)
        self._forced = agent
        self._has_settings = any(side.has_settings for side in sides)
        self._differences_for = cache(self._find_differences)
        self._permissions: dict[tuple[str, str, str], tuple[Permission, ...]] = {}
        self._notices: dict[Notice, None] = dict.fromkeys(compared_rules.left_out(sides))

    @property
    def notices(self) -> tuple[Notice, ...]:
        """About all that was planned so far."""
        return tuple(self._notices)

    def expect_search(self) -> None:
        """Prepares for the agents whose events a search will write."""
        self.expected_agents = [self._forced] if self._forced else self.setups.agents_with_hooks()
        for agent in self.expected_agents:
            self.setups.agents_met.add(agent.name)
            for side in self.sides.values():
                self.setup(side, agent)
            self.registrations.take_in(agent, self.setup(self.sides[FLEET], agent).hooks)

    def steps(self, events: Sequence[Event]) -> list[Step]:
        """For the events of one conversation, in their order."""
        steps: list[Step] = []
        first_cwd = next((event.cwd for event in events if event.cwd.startswith("/")), "")
        guess = agent_in_journal(events)
        scopes: frozenset[str] = frozenset()
        for event in events:
            fields = fields_of(event.payload)
            guess = self._recogniser.guess(event, fields, guess)
            agent = self._recogniser.choose(event, guess)
            self.setups.agents_met.add(agent.name)
            order, delivery = event.deliveries[0]
            name = delivery.event or agent.event_name(fields) or event.name
            scopes |= scopes_among(event.tags)
            trigger = Trigger(name, event.tool, agent.scopes_in_use(name, fields, scopes))
            scopes |= agent.scopes_opened(name, fields)
            root = self._recorded_root(event, first_cwd)
            step = Step(order, event, delivery, root, agent, trigger, hooks={}, about=summary_of(fields))
            if self.is_paired:
                step = self._with_readable_event(step)
                steps += labels.paired_steps(step, self.sides, self.setups.commands, to_every_label=self.to_every_label)
            else:
                steps.append(self._for_whole_event(step, fields))
        return [without_hooks(step, self.skipped) or _idle(step) for step in steps]

    def setup(self, side: Side, agent: Agent) -> Setup:
        """What the agent makes of the side's settings."""
        return self.setups.load(side, agent)

    def permissions(self, side: Side, agent: Agent, event: str) -> tuple[Permission, ...]:
        """Those that are compared, and that the agent reads on this event."""
        key = (side.role, agent.name, event)
        if key not in self._permissions:
            declared = self.setup(side, agent).permissions if self.compares_rules else ()
            self._permissions[key] = tuple(permission for permission in declared if permission.event == event)
        return self._permissions[key]

    def _recorded_root(self, event: Event, first_cwd: str) -> str:
        for _, delivery in event.deliveries:
            if delivery.root:
                return delivery.root.rstrip("/")
        guess = self._project if is_within(event.cwd, self._project) else first_cwd
        return guess.rstrip("/")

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
        rejected = self.setup(self.sides[DISPATCHER], step.agent).problems if DISPATCHER in self.sides else ()
        step = replace(
            step,
            hooks=commands,
            rejected=rejected,
            not_replayed=other_kinds[FLEET],
            obstacle=self._obstacle(step, other_kinds),
            registrations=self._registrations(step, fields),
            permissions=self._permissions_by_role(step),
        )
        return self._with_readable_event(step)

    def _permissions_by_role(self, step: Step) -> dict[str, tuple[Permission, ...]]:
        if not self.compares_rules:
            return {}
        return {role: self.permissions(side, step.agent, step.trigger.event) for role, side in self.sides.items()}

    def _registrations(self, step: Step, fields: Object) -> dict[str, str]:
        fleet = self.sides[FLEET]
        if fleet.baseline:
            line = fleet.baseline.line(step.event.key)
            return line.registrations if line else {}
        if fleet.commands:
            return {}
        return self.registrations.proved_by(step, fields, self.setup(fleet, step.agent).hooks)

    def _selected(self, side: Side, step: Step, fields: Object) -> Sequence[Hook]:
        recorded_by = self._labels(step.event)
        if side.labelled and recorded_by:
            return labels.commands_with(recorded_by, side)
        if side.commands:
            return side.commands
        on_event = [hook for hook in self.setup(side, step.agent).hooks if hook.event == step.trigger.event]
        selection = step.agent.select(on_event, step.trigger, fields, step.root)
        for condition in selection.unjudged:
            self._warn(notice("if-not-judged", condition))
        return selection.hooks

    def _obstacle(self, step: Step, other_kinds: dict[str, tuple[str, ...]]) -> Obstacle | None:
        """`other_kinds` has, by role, the selected hooks that are not commands."""
        if self._has_settings and not step.trigger.event:
            return Obstacle("no-event-name")
        fleets = other_kinds[FLEET]
        dispatchers = other_kinds.get(DISPATCHER, fleets)
        if fleets != dispatchers:
            kinds = ", ".join(sorted(set(fleets) ^ set(dispatchers)))
            # With these, to accept a change is not to accept its undoing.
            lost = ", ".join(sorted(set(fleets) - set(dispatchers)))
            return Obstacle("not-replayable", (kinds, lost), case="other-hook-types")
        for side in self.sides.values():
            no_command = labels.without_command(self._labels(step.event), side)
            if no_command:
                return no_command
        return self._differences_for(step.agent).obstacle(step.trigger)

    def _find_differences(self, agent: Agent) -> Differences:
        differences = Differences(list(self.sides.values()), agent)
        for warning in differences.notices():
            self._warn(warning)
        return differences

    def _labels(self, event: Event) -> set[str]:
        return labels.of_event(event, self.setups.commands[FLEET])

    def _with_readable_event(self, step: Step) -> Step:
        """An event that the agent's model does not know is read by the generic rules."""
        if step.agent is GENERIC or not step.trigger.event or step.trigger.event in step.agent.events:
            return step
        self._warn(notice("unknown-event", step.trigger.event, step.agent.title))
        return replace(step, agent=on_unknown_event(step.agent))

    def _warn(self, warning: Notice) -> None:
        self._notices[warning] = None


def _idle(step: Step) -> Step:
    return replace(step, hooks=dict.fromkeys(step.hooks, ()), permissions={})


def _fingerprint(hook: Hook) -> str:
    return f"{hook.kind} hook {xxhash.xxh32_hexdigest(hook.command.encode(errors='replace'))}"
