"""Matchers that select nothing, and the ones that were meant.

An agent has more tools than its model knows. So a name is a fault only if it is a near miss, or no name at all.
"""

import difflib
import re
from collections.abc import Iterator

from hookreplay.advice.codes import Advice
from hookreplay.agents import AGENTS, DEFAULT, GENERIC
from hookreplay.agents.actions import ROOT, Action, Kind
from hookreplay.agents.base import Agent
from hookreplay.agents.matchers import javascript
from hookreplay.agents.model import Hook, Occasion
from hookreplay.agents.shapes import shape_of
from hookreplay.agents.shapes.base import TOOL_KINDS
from hookreplay.corpus.packs.listeners import completions, names_in_matcher
from hookreplay.support.jsonvalue import text_at

_CATCH_ALL = ("", "*", ".*", ".+")
# A name, and then what a permission rule or a shell would add to it.
_WITH_ARGUMENTS = re.compile(r"(\w+)\s*(?:\((.*)\)|[:\s]\s*(\S.*))", re.DOTALL)
_BAR_OUTSIDE_BRACKETS = re.compile(r"\|(?![^()]*\))")
_EXPRESSION = re.compile(r"""==|&&|\|\|.*["']|\bmatches\b""")
_FILE_PATTERN = re.compile(r"(?:\*\*/)?\*\.\S+|\S*\\\.\S+\$")
# `Wirte` is this near to `Write`. `TaskGet` and `TaskStop`, which are both real, are not.
_LEAST_LIKENESS = 0.8


def about_matcher(agent: Agent, hook: Hook) -> Advice | None:
    if hook.event not in shape_of(agent).forms:
        return None
    subjects = _Subjects(agent, hook)
    if hook.condition and not subjects.form.has_tool:
        message = f"`if` is only for tool events, so {agent.title} never runs this hook on {hook.event}"
        return Advice("dead-matcher", message, "remove `if`")
    if hook.matcher.strip() in _CATCH_ALL or subjects.form.has_free_subject:
        return None
    if not subjects.form.subject:
        return _about_matcher_without_subject(agent, hook, subjects)
    if not subjects.fires(hook.matcher):
        return _about_dead_matcher(agent, hook, subjects)
    return next(_about_dead_parts(agent, hook, subjects), None)


class _Subjects:
    """The values that one hook's matcher is held against, such as the names of tools."""

    def __init__(self, agent: Agent, hook: Hook) -> None:
        self._agent = agent
        self._hook = hook
        self._shape = shape_of(agent)
        self.form = self._shape.form(hook.event)
        self.noun = "tool" if self.form.has_tool else f"`{self.form.subject}`"
        values: list[str] = []
        for kind in self.form.kinds:
            values += self._shape.choices(hook.event, kind).fields.get(self.form.subject, ())
        self.known = list(dict.fromkeys(values))

    def selects(self, matcher: str, value: str) -> bool:
        payload = {self.form.subject: value}
        # Neither its `if` nor its subagent has a bearing on the matcher.
        bare = Hook("", event=self._hook.event, matcher=matcher, is_borrowed=self._hook.is_borrowed)
        occasion = Occasion(self._hook.event, value if self.form.has_tool else "")
        return bool(self._agent.select([bare], occasion, payload, ROOT).hooks)

    def fires(self, matcher: str) -> bool:
        return any(self.selects(matcher, value) for value in (*self.known, *self._mcp_tools(matcher)))

    def nearest(self, name: str) -> str:
        """The value that a wrong name stands for, or nothing."""
        by_lower_case = {value.lower(): value for value in self.known}
        name = name.strip().lower()
        # A longer name is more likely another tool than a slip: `ReadFile` beside `Read`.
        alike = [known for known in by_lower_case if abs(len(known) - len(name)) <= 1]
        near = difflib.get_close_matches(name, alike, n=1, cutoff=_LEAST_LIKENESS)
        return by_lower_case[near[0]] if near else ""

    def translation(self, name: str) -> str:
        """This agent's tool for what another agent has under that name."""
        for kind in TOOL_KINDS:
            if kind != "tool" and name.strip().lower() in _names_of(kind):
                payload = self._shape.payload(self._hook.event, Action(kind), "")
                return text_at(payload, self.form.subject)
        return ""

    def _mcp_tools(self, matcher: str) -> Iterator[str]:
        for name in names_in_matcher(matcher) if self.form.has_tool else ():
            for full in completions(name):
                if re.fullmatch(self._shape.mcp_name, full) and " " not in full:
                    yield full


def _names_of(kind: Kind) -> set[str]:
    """In lower case: what each agent calls its tool for this kind of action."""
    calls = [shape_of(agent).call(Action(kind)) for agent in AGENTS.values() if agent is not GENERIC]
    return {call.name.lower() for call in calls if call}


def _about_matcher_without_subject(agent: Agent, hook: Hook, subjects: _Subjects) -> Advice | None:
    if not subjects.selects(hook.matcher, ""):
        return None
    message = f"{agent.title} ignores the matcher `{hook.matcher}` on {hook.event}, and runs the hook every time"
    return Advice("matcher-ignored", message, "remove the matcher, and test the payload in the hook")


def _about_dead_matcher(agent: Agent, hook: Hook, subjects: _Subjects) -> Advice | None:
    matcher = hook.matcher
    never = f"the matcher `{matcher}` fits no {subjects.noun}, so {agent.title} never runs the hook"
    if _EXPRESSION.search(matcher):
        named = [value for value in subjects.known if re.search(rf"""["']{re.escape(value)}["']""", matcher)]
        fix = (
            f"a matcher is no expression: write `{'|'.join(named) or subjects.known[0]}`, and test the rest in the hook"
        )
        return Advice("dead-matcher", never, fix)
    parts = _parts(matcher)
    meant = [_meant(part, subjects) for part in parts]
    if any(meant):
        written = "|".join(dict.fromkeys(name or part for name, part in zip(meant, parts, strict=True)))
        if not subjects.fires(written):
            return Advice("dead-matcher", never, f"it is compared as a whole here: give an entry for each of {written}")
        return Advice("dead-matcher", never, f"write `{written}`{_for_arguments(agent, parts[0], meant[0])}")
    if subjects.form.has_tool and _FILE_PATTERN.fullmatch(matcher):
        fix = f"a matcher sees no paths: write `{subjects.translation('write')}`, and test the path in the hook"
        return Advice("dead-matcher", never, fix)
    if not any(subjects.selects(matcher, name) for name in names_in_matcher(matcher)):
        # A pattern that no guess fits may be sound. Codex, whose dialect is another, rejects a wrong one itself.
        if javascript(matcher) is None and agent.name != "codex":
            return Advice("dead-matcher", never, "make it a valid regular expression; `.*` stands for any text")
        return None
    if subjects.form.has_tool and re.fullmatch(r"\w+( [\w.*-]+)+", matcher):
        fix = f"a matcher sees no commands: write `{subjects.translation('bash')}`, and test the command in the hook"
        return Advice("dead-matcher", never, fix)
    message = f"the matcher `{matcher}` fits no {subjects.noun} of {agent.title} that hookreplay knows"
    return Advice("unknown-name", message, f"unless it is a newer one, choose from {', '.join(subjects.known[:10])}")


def _about_dead_parts(agent: Agent, hook: Hook, subjects: _Subjects) -> Iterator[Advice]:
    """A list may well name other agents' tools too, so only a slip counts."""
    for part in _parts(hook.matcher):
        if not part or subjects.fires(part):
            continue
        meant = _meant(part, subjects, translates=False)
        if meant and not subjects.selects(hook.matcher, meant):
            message = f"`{part}` in the matcher fits no {subjects.noun}, so {agent.title} skips the hook on {meant}"
            yield Advice("dead-matcher", message, f"write `{meant}`{_for_arguments(agent, part, meant)}")


def _parts(matcher: str) -> list[str]:
    bare = re.sub(r"^\^?\((?:\?:)?([^()]*)\)\$?$", r"\1", matcher)
    if re.fullmatch(r"[\w\s,|-]+", bare):
        bare = bare.replace(",", "|")
    return [part.strip().removeprefix("^").removesuffix("$") for part in _BAR_OUTSIDE_BRACKETS.split(bare)]


def _meant(part: str, subjects: _Subjects, translates: bool = True) -> str:
    """What to write in the place of one alternative, or nothing."""
    if re.fullmatch(r"mcp__[\w-]+", part) and subjects.fires(f"{part.rstrip('_')}__.*"):
        return f"{part.rstrip('_')}__.*"
    with_arguments = _WITH_ARGUMENTS.fullmatch(part)
    name = with_arguments[1] if with_arguments else part
    meant = subjects.nearest(name)
    if translates and not meant and subjects.form.has_tool:
        meant = subjects.translation(name)
    return meant if subjects.fires(meant) else ""


def _for_arguments(agent: Agent, part: str, tool: str) -> str:
    found = _WITH_ARGUMENTS.fullmatch(part)
    if not (found and tool):
        return ""
    if agent is DEFAULT and found[2]:
        return f' as the matcher, and `"if": "{tool}({found[2]})"` beside the command'
    return ", and test the rest in the hook"
