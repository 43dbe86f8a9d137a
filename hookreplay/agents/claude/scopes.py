"""Which subagents and skills are in use at an event. Only then do the hooks in their frontmatter run."""

from hookreplay.agents.claude.events import POST, PRE, PROMPT
from hookreplay.support.jsonvalue import Object, object_at, text_at

AGENT = "agent "
MAIN_AGENT = "main agent "
SKILL = "skill "
"""A scope is one of these, and then a name."""

_EXPANSION = "UserPromptExpansion"


def opened_by(event: str, payload: Object) -> frozenset[str]:
    """Those that stay in use for the rest of the conversation."""
    return frozenset(_skill_called(event, payload) | _main_agent(event, payload))


def in_use(event: str, payload: Object, opened: frozenset[str]) -> frozenset[str]:
    """`opened` are those of the conversation's earlier events."""
    scopes = set(opened) | _main_agent(event, payload)
    if event == POST:
        scopes |= _skill_called(event, payload)
    if event == _EXPANSION:
        # The prompt before it has named the skill, but the skill is loaded only afterwards.
        scopes -= _skill_called(event, payload)
    is_in_subagent = event == "SubagentStop" or (text_at(payload, "agent_id") and event != "SubagentStart")
    if is_in_subagent or event == "SessionEnd":
        scopes = {scope for scope in scopes if not scope.startswith(SKILL)}
    if is_in_subagent and text_at(payload, "agent_type"):
        scopes.add(AGENT + payload["agent_type"])
    return frozenset(scopes)


def _main_agent(event: str, payload: Object) -> set[str]:
    """The main thread may run as an agent too. Its events then have a type, but no id."""
    name = text_at(payload, "agent_type")
    if name and not text_at(payload, "agent_id") and not event.startswith("Subagent"):
        return {MAIN_AGENT + name}
    return set()


def _skill_called(event: str, payload: Object) -> set[str]:
    """Any of these events is enough, since a recording may lack the others."""
    name = ""
    if event in (PRE, POST) and payload.get("tool_name") == "Skill":
        name = text_at(object_at(payload, "tool_input"), "skill")
    elif event == _EXPANSION:
        name = text_at(payload, "command_name")
    elif event == PROMPT and text_at(payload, "prompt").startswith("/"):
        name = payload["prompt"].split(maxsplit=1)[0]
    return {SKILL + name.removeprefix("/")} if name else set()
