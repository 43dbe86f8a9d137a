"""Where a search can aim: each kind of action, on each event, that selects a hook on either side."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from hookreplay.agents.actions import Action, Choices, Kind
from hookreplay.agents.base import Agent
from hookreplay.agents.model import Hook, Permission, Trigger
from hookreplay.model.result import DISPATCHER, FLEET
from hookreplay.plan.planner import Planner
from hookreplay.plan.side import Side
from hookreplay.search.clues import Clue
from hookreplay.search.drafts import ORDINARY_CODE, Draft
from hookreplay.search.mining.miner import mine
from hookreplay.search.mining.private_sources import SecretFilter
from hookreplay.search.patterns.compiled import read_pattern
from hookreplay.search.study import Study
from hookreplay.system.shell import command_line, scripts
from hookreplay.world.contents.reach import Reach
from hookreplay.world.stage import Stage

_PLAIN_ACTIONS: dict[Kind, Action] = {
    "shell": Action("shell", "ls"),
    "read": Action("read", path="src/app.py"),
    "write": Action("write", f"{ORDINARY_CODE}\n", "src/app.py"),
    "edit": Action("edit", ORDINARY_CODE, "src/app.py"),
    "notebook": Action("notebook", ORDINARY_CODE, "notes.ipynb"),
    "grep": Action("grep", "hello"),
    "glob": Action("glob", "**/*.py"),
    "fetch": Action("fetch", "https://example.com/"),
    "websearch": Action("websearch", "hello"),
    "subagent": Action("subagent", "Look through the code."),
    "tool": Action("tool", "hello", tool="mcp__notes__search"),
    "prompt": Action("prompt", "Fix the failing test."),
    "stop": Action("stop", "Done."),
    "other": Action("other"),
}
# By which a hook's code shows that it looks at this kind of action.
_READS = {
    "shell": r"""\bcommand\b|["']Bash["']""",
    "read": r"file_?path|\bRead\b",
    "write": r"file_?path|\bcontent\b",
    "edit": r"file_?path|new_string",
    "notebook": r"notebook",
    "grep": r"""\bGrep\b|tool_input\W+pattern""",
    "glob": r"\bGlob\b",
    "fetch": r"WebFetch|\burl\b",
    "websearch": r"WebSearch|\bquery\b",
    "subagent": r"subagent_type|\bTask\b",
    "tool": r"mcp__",
    "prompt": r"\bprompt\b",
    "stop": r"last_assistant_message|stop_hook_active",
}
_TOOL_NAME = re.compile(r"mcp_\w[\w-]*|[A-Z][a-z]+(?:[A-Z][a-z]+)+")
# Its groups are the folder and the ending. Hidden files and packages are not the project's own work.
_OWN_FILE = re.compile(r"((?:(?!node_modules/|venv/)\w[\w-]*/)*)\w[\w.-]*(\.[a-z]\w{0,7})")
# Of the names that both sides have. Each takes a share of the budget, and a matcher rarely lists more.
_MOST_NAMES = 12
# The shares of the budget, against a target whose hooks differ and read its kind of action.
_SHARE_IF_SAME = 0.03
_SHARE_IF_UNREAD = 0.05
_SHARE_IF_UNNAMED_EVENT = 0.02
# Most guards are written for commands, which also have the most forms.
_SHARES = {"shell": 3.0, "other": 0.2, "tool": 0.3}


@dataclass(frozen=True, eq=False)
class Target:
    """One kind of action on one event, with the hooks that it selects."""

    plain: Draft
    """The most ordinary event of its kind."""
    choices: Choices
    study: Study
    hooks: frozenset[str]
    """The names of those that it selects, on either side."""
    share: float
    """Of the budget, against the other targets'."""
    own_files: tuple[str, ...] = ()
    """A new file for each of the project's kinds, where it keeps them. The commonest kinds come first."""
    starts_anywhere: bool = False
    """Whether the old hooks would start after the agent has changed folder, so that the new ones must too."""

    @property
    def kind(self) -> Kind:
        return self.plain.action.kind

    @property
    def is_a_start(self) -> bool:
        """Whether its event begins a session."""
        return "start" in self.plain.agent.payloads.form(self.plain.event).moments

    def is_wanted(self, only: Collection[str], skip: Collection[str]) -> bool:
        """By the names of hooks and events that --only and --skip give, in lower case."""
        names = {name.lower() for name in (*self.hooks, self.plain.event)}
        return names.isdisjoint(skip) and not (only and names.isdisjoint(only))


class TargetFinder:
    def __init__(
        self, planner: Planner, sides: Sequence[Side], stage: Stage, privacy: SecretFilter, spared: Collection[str] = ()
    ) -> None:
        """`spared` are the commands that need no events."""
        self._spared = spared
        self._privacy = privacy
        self._planner = planner
        self._stage = stage
        self._sides = sides
        self._studies: dict[str, Study] = {}

    def targets(self, agents: Sequence[Agent]) -> list[Target]:
        found: list[Target] = []
        for agent in agents:
            for event in self._events(agent):
                for kind in agent.payloads.kinds(event):
                    for scope in self._scopes(agent, event):
                        found += self._targets_of(Draft(agent, event, _PLAIN_ACTIONS[kind], scope=scope))
        return found

    def _scopes(self, agent: Agent, event: str) -> list[str]:
        """Returns no scope at all, and then each subagent and skill that has a hook on the event."""
        hooks = [hook for side in self._sides for hook in self._planner.setup(side, agent).hooks]
        return ["", *dict.fromkeys(hook.scope[0] for hook in hooks if hook.scope and hook.event == event)]

    def _events(self, agent: Agent) -> list[str]:
        """Commands are given every event."""
        events: list[str] = []
        for side in self._sides:
            if side.commands:
                events += agent.recorded_events()
            else:
                events += [hook.event for hook in self._hooks_and_rules(side, agent)]
        return list(dict.fromkeys(events))

    def _targets_of(self, plain: Draft) -> Iterator[Target]:
        """One for each set of hooks that the event's variants select, and one for each tool that is named."""
        choices = plain.agent.payloads.choices(plain.event, plain.action.kind)
        seen = set()
        for draft in self._variants(plain, choices):
            selected = {side.role: self._worth_trying(self._selected(side, draft)) for side in self._sides}
            key = ascii(selected)
            named = ascii([draft.action.tool, draft.action.arguments])
            if not any(selected.values()) or (key, named) in seen:
                continue
            if draft.scope and not any(hook.scope for hooks in selected.values() for hook in hooks):
                continue
            seen.add((key, named))
            study = self._study(selected)
            names = frozenset(hook.name for hooks in selected.values() for hook in hooks)
            share = self._share(draft, study, selected)
            yield Target(draft, choices, study, names, share, self._own_files, _starts_anywhere(selected))

    @cached_property
    def _own_files(self) -> tuple[str, ...]:
        project = f"{self._stage.project.place}/"
        hooks_files = {source.place for source in self._stage.all_hooks.sources}
        by_ending: dict[str, list[str]] = {}
        for blueprint in list(self._stage.blueprints.values())[:1]:
            for place in sorted(blueprint.layout.keys() - hooks_files):
                found = _OWN_FILE.fullmatch(place.removeprefix(project))
                if found and place.startswith(project) and blueprint.layout[place].kind == "file":
                    by_ending.setdefault(found[2], []).append(f"{found[1]}example{found[2]}")
        commonest = sorted(by_ending.values(), key=len, reverse=True)
        return tuple(Counter(files).most_common(1)[0][0] for files in commonest)

    def _worth_trying(self, hooks: Sequence[Hook]) -> list[Hook]:
        wanted = [hook for hook in hooks if hook.name.lower() not in self._planner.skipped]
        return [hook for hook in wanted if command_line(hook) not in self._spared]

    def _variants(self, plain: Draft, choices: Choices) -> Iterator[Draft]:
        yield plain
        names = self._names(self._matched_names, plain)
        if plain.action.kind == "tool":
            for name in dict.fromkeys([*names, *self._names(self._tools_in_code, plain)]):
                yield plain.with_action(tool=name)
        elif plain.action.kind == "subagent":
            for name in self._names(self._subagents_in_rules, plain):
                yield plain.with_action(arguments={"subagent_type": name})
        elif plain.action.kind in ("other", "stop"):
            for key, values in choices.fields.items():
                is_text = all(isinstance(value, str) for value in values)
                for value in (*values, *(names if is_text else ())):
                    yield plain.with_action(fields={key: value})

    def _names(self, named_by: Callable[[Side, Draft], list[str]], plain: Draft) -> list[str]:
        """All that just one side has, and some that both have."""
        sides_naming = Counter[str]()
        for side in self._sides:
            sides_naming.update(list(dict.fromkeys(named_by(side, plain))))
        unshared = [name for name, count in sides_naming.items() if count < len(self._sides)]
        shared = [name for name, count in sides_naming.items() if count == len(self._sides)]
        return unshared + shared[:_MOST_NAMES]

    def _matched_names(self, side: Side, plain: Draft) -> list[str]:
        """Those that the event's matchers name, and that no other kind of action has for its tool."""
        names: list[str] = []
        for hook in self._on_event(side, plain):
            pattern = read_pattern(Clue(re.sub(r" *, *", "|", hook.matcher), "pattern", "", 0, "javascript"))
            if pattern:
                names += [name.strip() for name in pattern.samples()]
        taken = {""}
        for kind in set(plain.agent.payloads.kinds(plain.event)) - {"tool"}:
            taken.add(replace(plain, action=_PLAIN_ACTIONS[kind]).tool)
        return [name for name in names if name not in taken]

    def _subagents_in_rules(self, side: Side, plain: Draft) -> list[str]:
        permissions = self._planner.permissions(side, plain.agent, plain.event)
        return [entry.pattern for entry in permissions if entry.tool == plain.tool and entry.pattern]

    def _tools_in_code(self, side: Side, plain: Draft) -> list[str]:
        texts = []
        for hook in self._on_event(side, plain):
            for clue in mine(self._reach(side.role, hook)).clues:
                pattern = read_pattern(clue) if clue.kind == "pattern" and "mcp_" in clue.text else None
                texts += pattern.samples() if pattern else [clue.text]
        names = filter(_TOOL_NAME.fullmatch, texts)
        return [name for name in names if name not in plain.agent.events and not name.endswith(("Error", "Exception"))]

    def _reach(self, role: str, hook: Hook) -> Reach:
        """Leaves out the side's other hooks, which one that looks through their folder would seem to contain."""
        blueprint = self._stage.blueprints[role]
        named_by = blueprint.tracer.without_listings.reach
        others = {source for other in blueprint.side.runnable_hooks for source in named_by(other).sources}
        others.difference_update(named_by(hook).sources)
        reach = blueprint.tracer.reach(hook)
        left_out = others | self._stage.far_files
        own = tuple(source for source in reach.sources if not (source.is_code and source in left_out))
        return self._privacy.minable(replace(reach, sources=own))

    def _on_event(self, side: Side, draft: Draft) -> list[Hook]:
        hooks = self._hooks_and_rules(side, draft.agent)
        return [hook for hook in hooks if side.commands or hook.event == draft.event]

    def _hooks_and_rules(self, side: Side, agent: Agent) -> list[Hook]:
        setup = self._planner.setup(side, agent)
        permissions = setup.permissions if self._planner.compares_rules else ()
        return [*setup.hooks, *map(_as_hook, permissions)]

    def _selected(self, side: Side, draft: Draft) -> list[Hook]:
        """Whatever their `if` says, since another text may meet it."""
        payload = draft.agent.payloads.payload(draft.event, draft.action, "")
        if payload is None:
            return []
        hooks = self._on_event(side, draft)
        if side.commands:
            return hooks
        trigger = Trigger(draft.event, draft.tool, frozenset([draft.scope]))
        return [hook for hook in hooks if draft.agent.select([replace(hook, condition="")], trigger, payload, "").hooks]

    def _study(self, selected: dict[str, list[Hook]]) -> Study:
        # Where a hook is registered makes no difference to what its source holds.
        hooks = {role: [replace(hook, event="", matcher="") for hook in selected[role]] for role in selected}
        key = ascii(hooks)
        if key not in self._studies:
            reaches = {}
            for role, sides_hooks in hooks.items():
                reaches[role] = [(hook, self._reach(role, hook)) for hook in sides_hooks if hook.kind == "command"]
            self._studies[key] = Study(reaches)
        return self._studies[key]

    def _share(self, draft: Draft, study: Study, selected: dict[str, list[Hook]]) -> float:
        kind = draft.action.kind
        share = _SHARES.get(kind, 1.0)
        if not study.differs:
            share *= _SHARE_IF_SAME
        hooks = [hook for sides_hooks in selected.values() for hook in sides_hooks]
        is_named = any(hook.matcher not in ("", "*", ".*") or hook.condition for hook in hooks)
        has_other_kinds = len(draft.agent.payloads.kinds(draft.event)) > 1 or all(side.commands for side in self._sides)
        if has_other_kinds and not is_named and not re.search(_READS.get(kind, "$^"), study.code):
            share *= _SHARE_IF_UNREAD
        is_usual_event = draft.event in ("PreToolUse", "UserPromptSubmit", "Stop", "BeforeTool", "preToolUse")
        if not any(hook.event for hook in hooks) and not is_usual_event and draft.event not in study.code:
            share *= _SHARE_IF_UNNAMED_EVENT
        return share


def _starts_anywhere(selected: dict[str, list[Hook]]) -> bool:
    if len(selected) < 2:
        return False
    old, new = ({command_line(hook) for hook in selected[role]} for role in (FLEET, DISPATCHER))
    relative = set()
    for command in old:
        if "cd " not in command and not all(script.startswith(("/", "$", "~")) for script in scripts(command)):
            relative.add(command)
    # One that both sides have fails alike on both.
    return relative != old and relative <= new


def _as_hook(permission: Permission) -> Hook:
    """A search aims at a rule as at a hook that has it for its `if`, and a comment for its command."""
    condition = f"{permission.tool}({permission.pattern})" if permission.pattern else permission.tool
    rule = permission.rule
    return Hook(f"# {rule.id}", rule.name, event=permission.event, matcher=permission.matcher, condition=condition)
