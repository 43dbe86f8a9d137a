"""The tools that Claude Code has renamed. Matchers and rules may still use the old names."""

OLD_NAMES = {
    "Agent": ("Task",),
    "TaskStop": ("KillShell", "KillBash"),
    "ListAgents": ("ListPeers",),
    "SendUserMessage": ("Brief",),
    "SetGoal": ("ProposeGoal",),
    "ListMcpResourcesTool": ("ListMcpResources",),
    "ReadMcpResourceTool": ("ReadMcpResource",),
    "ReadMcpResourceDirTool": ("ReadMcpResourceDir",),
}


def current_name(tool: str) -> str:
    for name, old_names in OLD_NAMES.items():
        if tool in old_names:
            return name
    return tool
