"""Counts a command's failures, and blocks it once it has failed twice."""

import json
import sys
from pathlib import Path

event = json.load(sys.stdin)
command = event.get("tool_input", {}).get("command", "")
state = Path.home() / ".cache" / f"failures-{event['session_id']}.json"
failures = json.loads(state.read_text()) if state.exists() else []
if event["hook_event_name"] == "PostToolUseFailure":
    state.parent.mkdir(exist_ok=True)
    state.write_text(json.dumps([*failures, command]))
elif failures.count(command) >= 2:
    print(json.dumps({"decision": "block", "reason": "This has failed twice; try something else."}))
