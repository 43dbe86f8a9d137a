"""Claude Code's events, and what each one takes from a hook."""

from dataclasses import dataclass

PRE = "PreToolUse"
POST = "PostToolUse"
FAIL = "PostToolUseFailure"
PERMISSION = "PermissionRequest"
PROMPT = "UserPromptSubmit"
START = "SessionStart"
STOPS = ("Stop", "SubagentStop")


@dataclass(frozen=True)
class Rules:
    """The defaults are for events whose output was not observed: whatever might count does."""

    subject: str = ""
    """The payload field that a matcher tests; matchers are ignored if there is none."""
    blocks: bool = True
    halts: bool = True
    plain_is_context: bool = False
    can_fail_closed: bool = False
    other_keys: tuple[str, ...] | None = None
    """Further nested keys that count; None for any."""


EVENTS = {
    PRE: Rules("tool_name", can_fail_closed=True, other_keys=()),
    POST: Rules("tool_name", can_fail_closed=True, other_keys=("updatedToolOutput", "updatedMCPToolOutput")),
    FAIL: Rules("tool_name", halts=False, can_fail_closed=True, other_keys=()),
    PERMISSION: Rules("tool_name", can_fail_closed=True, other_keys=()),
    PROMPT: Rules(plain_is_context=True, can_fail_closed=True, other_keys=("sessionTitle",)),
    START: Rules(
        "source",
        blocks=False,
        halts=False,
        plain_is_context=True,
        other_keys=("sessionTitle", "initialUserMessage", "watchPaths"),
    ),
    "Stop": Rules(other_keys=()),
    "SubagentStop": Rules("agent_type", other_keys=()),
    "SubagentStart": Rules("agent_type"),
    "PermissionDenied": Rules("tool_name"),
    "SessionEnd": Rules("reason"),
    "Setup": Rules("trigger", plain_is_context=True),
    "PreCompact": Rules("trigger", plain_is_context=True),
    "PostCompact": Rules("trigger"),
    "InstructionsLoaded": Rules("load_reason"),
    "UserPromptExpansion": Rules("command_name", plain_is_context=True),
    "Notification": Rules("notification_type"),
    "StopFailure": Rules("error"),
    "FileChanged": Rules("file_path"),
    "ConfigChange": Rules("source"),
    "DirectoryAdded": Rules("source"),
    "Elicitation": Rules("mcp_server_name"),
    "ElicitationResult": Rules("mcp_server_name"),
    "WorktreeCreate": Rules(plain_is_context=True),
    **dict.fromkeys(
        (
            *(
                "PostToolBatch",
                "MessageDisplay",
                "CwdChanged",
                "TeammateIdle",
                "TaskCreated",
                "TaskCompleted",
            ),
            *("WorktreeRemove", "Interrupt", "PreModelSwitch", "PostModelSwitch", "PreSkillShellCommand"),
        ),
        Rules(),
    ),
}
