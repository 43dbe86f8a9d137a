"""Which hooks Claude Code loads, and which of them an event selects."""

import re
from collections.abc import Sequence

from hookreplay.agents.claude import conditions
from hookreplay.agents.claude.events import EVENTS, PERMISSION, PRE, EventTraits
from hookreplay.agents.entries import Entry, entries, seconds, skipped, variables
from hookreplay.agents.matchers import finds, javascript
from hookreplay.agents.model import Config, Hook, Occasion, Selection, Setup
from hookreplay.agents.reading import Schema
from hookreplay.support.jsonvalue import Object, text_at

_KINDS = ("command", "prompt", "agent", "http", "mcp_tool")
_HANDLER: Schema = {
    "command": str,
    "args": list,
    "if": str,
    "shell": ("bash", "powershell"),
    "async": bool,
    "asyncRewake": bool,
    "once": bool,
    "onFailure": str,
    "statusMessage": str,
}
_NAME_LIST = re.compile(r"[A-Za-z0-9_\- ,|]+")
_OLD_NAMES = {
    "Agent": ("Task",),
    "TaskStop": ("KillShell", "KillBash"),
    "ListAgents": ("ListPeers",),
    "SendUserMessage": ("Brief",),
    "SetGoal": ("ProposeGoal",),
    **{f"{name}Tool": (name,) for name in ("ListMcpResources", "ReadMcpResource", "ReadMcpResourceDir")},
}


def load(configs: Sequence[Config]) -> Setup:
    settings = [config for config in configs if not config.plugin]
    switches = [config for config in settings if isinstance(config.data.get("disableAllHooks"), bool)]
    if switches and switches[-1].data["disableAllHooks"]:
        return Setup(problems=(f"{switches[-1].name}: `disableAllHooks` switches every hook off",))
    env = {key: value for config in settings for key, value in variables(config.data).items()}
    loaded = [_load_file(config, env) for config in configs]
    return Setup(sum((each.hooks for each in loaded), ()), sum((each.problems for each in loaded), ()))


def select(hooks: Sequence[Hook], occasion: Occasion, payload: Object, root: str) -> Selection:
    traits = EVENTS.get(occasion.event) or EventTraits("tool_name" if occasion.tool else "")
    subject = text_at(payload, traits.subject)
    if traits.subject == "file_path":
        subject = subject.rpartition("/")[2]
    names = (subject, *_OLD_NAMES.get(subject, ())) if traits.subject == "tool_name" else (subject,)
    chosen, unjudged = {}, []
    for hook in hooks:
        if traits.subject and not _matches(hook.matcher, names):
            continue
        fires = not hook.condition or (
            traits.subject == "tool_name" and conditions.fires(hook.condition, names, payload, root)
        )
        if fires is None:
            unjudged.append(hook.condition)
        if fires is not False:
            # Copies run once, with the last one's timeout.
            chosen[hook.plugin, hook.command, hook.args, hook.condition] = hook
    return Selection(tuple(chosen.values()), tuple(unjudged))


def _matches(matcher: str, names: Sequence[str]) -> bool:
    if matcher in ("", "*"):
        return True
    if _NAME_LIST.fullmatch(matcher):
        return any(item.strip() in names for item in re.split("[|,]", matcher) if item.strip())
    return finds(javascript(matcher), *names)


def _load_file(config: Config, env: dict[str, str]) -> Setup:
    hooks, problems = [], []
    for entry in entries(config):
        problem = _problem(entry)
        if problem and entry.event in (PRE, PERMISSION):
            cause = f"Claude Code disables every hook in this file, because of {entry.where}: {problem}"
            return Setup(problems=(f"{config.name}: {cause}",))
        if not (problem or config.plugin) and "${CLAUDE_PLUGIN_ROOT}" in text_at(entry.handler, "command"):
            problem = "only a plugin's hook may use ${CLAUDE_PLUGIN_ROOT}"
        if problem:
            problems.append(skipped(config, entry, problem, "Claude Code"))
        else:
            hooks.append(_hook(entry, config, env))
    return Setup(tuple(hooks), tuple(problems))


def _problem(entry: Entry) -> str:
    if problem := entry.problem(_HANDLER, _KINDS):
        return problem
    if entry.handler.get("timeout", 1) <= 0:
        return "`timeout` must be above 0"
    if not all(isinstance(word, str) for word in entry.handler.get("args", ())):
        return "`args` must hold only text"
    return ""


def _hook(entry: Entry, config: Config, env: dict[str, str]) -> Hook:
    handler = entry.handler
    return entry.hook(
        text_at(handler, "command"),
        args=tuple(handler["args"]) if "args" in handler else None,
        condition=text_at(handler, "if"),
        timeout=seconds(handler.get("timeout")),
        is_async=bool(handler.get("async") or handler.get("asyncRewake")),
        wakes=handler.get("asyncRewake") is True,
        fails_closed=handler.get("onFailure") == "block",
        env=env,
        plugin=config.plugin,
        **({"kind": "powershell"} if handler.get("shell") == "powershell" else {}),
    )
