"""PreToolUse on Bash: block what cannot be undone."""

import json
import re
import sys

RULES = {
    r"git push .*(--force|-f)\b": "Force pushes rewrite shared history.",
    r"terraform (destroy|state rm)": "That would remove live infrastructure.",
    r"kubectl delete namespace": "That would take a service down.",
}

command = json.load(sys.stdin).get("tool_input", {}).get("command", "")
for pattern, reason in RULES.items():
    if re.search(pattern, command):
        print(reason, file=sys.stderr)
        sys.exit(2)
