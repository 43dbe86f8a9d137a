"""An `[[expect]]` table of hookreplay.toml."""

from dataclasses import dataclass
from typing import Any

from hookreplay.agents.model import Verdict

_EVENT_KEYS = ("command", "path", "prompt", "payload")


@dataclass(frozen=True)
class Expectation:
    """One event, and what the agent must make of the hooks' answers to it."""

    command: str | None = None
    path: str | None = None
    prompt: str | None = None
    payload: Any = None
    """A table, a JSON text, or the path of a file that holds one."""
    tool: str = ""
    content: str = ""
    """What is written to `path`."""
    branch: str = ""
    staged: tuple[str, ...] = ()
    agent: str = ""
    """By default, it holds for every agent that has hooks."""
    verdict: Verdict | None = None
    reason: str = ""
    context: str = ""

    @property
    def problem(self) -> str:
        """Why it cannot be tried, or nothing."""
        if sum(getattr(self, key) is not None for key in _EVENT_KEYS) != 1:
            return "give exactly one of `command`, `path`, `prompt` and `payload`"
        if self.path is not None and not self.tool:
            return '`path` needs a `tool`, such as "Read", "Write" or "Edit"'
        if self.path is None and (self.tool or self.content):
            return "`tool` and `content` go with `path`"
        if not isinstance(self.payload, str | dict | None):
            return "`payload` must be a table, a JSON text or a file's path"
        if not (self.verdict or self.reason or self.context):
            return "it expects nothing; give `verdict`, `reason` or `context`"
        return ""
