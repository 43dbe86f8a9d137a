"""PreToolUse on Bash: block what cannot be undone, and ask before sudo."""

import json
import re
import sys

command = json.load(sys.stdin).get("tool_input", {}).get("command", "")
if re.search(r"\bgit push\b.* (--force|-f)(\s|$)", command):
    print("Force pushes rewrite shared history.", file=sys.stderr)
    sys.exit(2)
if re.search(r"\brm -(rf|fr) [/~](\s|$)", command):
    print("That would delete far more than this project.", file=sys.stderr)
    sys.exit(2)
if command.startswith("sudo "):
    ask = {"permissionDecision": "ask", "permissionDecisionReason": "This runs as root."}
    print(json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", **ask}}))
