"""One module for each agent: an action becomes a payload, in the agent's own keys and tool names."""

from hookreplay.agents.base import Agent
from hookreplay.agents.shapes.base import Shape
from hookreplay.agents.shapes.claude import ClaudeShape
from hookreplay.agents.shapes.codex import CodexShape
from hookreplay.agents.shapes.copilot import CopilotShape
from hookreplay.agents.shapes.cursor import CursorShape
from hookreplay.agents.shapes.gemini import GeminiShape

__all__ = ["Shape", "shape_of"]

_SHAPES: dict[str, Shape] = {
    "claude": ClaudeShape(),
    "codex": CodexShape(),
    "copilot": CopilotShape(),
    "cursor": CursorShape(),
    "gemini": GeminiShape(),
}


def shape_of(agent: Agent) -> Shape:
    """An agent with no shape of its own has Claude Code's."""
    return _SHAPES.get(agent.name, _SHAPES["claude"])
