"""PostToolUse on Edit and Write: report leftovers as findings, and tell the model."""

import json
import os
import sys
from pathlib import Path

RULES = {"debugger": "breakpoint()", "todo": "TODO"}

written = json.load(sys.stdin).get("tool_input", {})
text = written.get("content") or written.get("new_string", "")
found = [rule for rule, needle in RULES.items() if needle in text]
if found:
    if "CATSTACK_HOOK_FINDINGS_FILE" in os.environ:
        Path(os.environ["CATSTACK_HOOK_FINDINGS_FILE"]).write_text(json.dumps(found))
    note = {"hookEventName": "PostToolUse", "additionalContext": f"Clean up before you finish: {', '.join(found)}."}
    print(json.dumps({"hookSpecificOutput": note}))
