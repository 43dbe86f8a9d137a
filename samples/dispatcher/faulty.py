"""The dispatcher with five regressions. A sixth is in faulty.json, whose matcher leaves out Write."""

import json
import os
import sys
from functools import partial

import dispatch
import rules

# 1. The short flag was forgotten.
dispatch.ROUTES["PreToolUse", "Bash"][0] = partial(rules.command_guard, force="--force")
# 2. Failures are no longer counted, which shows only at a later event.
del dispatch.ROUTES["PostToolUseFailure", "Bash"]
# 3. Findings are no longer reported.
os.environ.pop("CATSTACK_HOOK_FINDINGS_FILE", None)

event = json.load(sys.stdin)
output = dispatch.dispatch(event)
specific = output["hookSpecificOutput"]
# 4. Whatever is not denied counts as allowed.
if specific.get("permissionDecision") == "ask":
    specific["permissionDecision"] = "allow"
# 5. The context is where Claude Code does not look.
if event["hook_event_name"] == "SessionStart":
    output["additionalContext"] = specific.pop("additionalContext")
print(json.dumps(output))
