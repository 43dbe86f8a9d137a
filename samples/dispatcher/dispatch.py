"""One process for each event, in the place of the fleet's five hooks."""

import json
import os
import sys
from pathlib import Path

import rules

ROUTES = {
    ("SessionStart", None): [rules.house_rules],
    ("PreToolUse", "Bash"): [rules.command_guard, rules.retry_limit],
    ("PreToolUse", "Edit"): [rules.file_guard],
    ("PreToolUse", "Write"): [rules.file_guard],
    ("PostToolUse", "Edit"): [rules.lint_findings],
    ("PostToolUse", "Write"): [rules.lint_findings],
    ("PostToolUseFailure", "Bash"): [rules.retry_limit],
}


def dispatch(event):
    answer = rules.Answer()
    for rule in ROUTES.get((event["hook_event_name"], event.get("tool_name")), []):
        rule(event, answer)
    if answer.findings and "CATSTACK_HOOK_FINDINGS_FILE" in os.environ:
        Path(os.environ["CATSTACK_HOOK_FINDINGS_FILE"]).write_text(json.dumps(answer.findings))
    output = {"hookEventName": event["hook_event_name"]}
    if reasons := answer.denials or answer.questions:
        output["permissionDecision"] = "deny" if answer.denials else "ask"
        output["permissionDecisionReason"] = "\n".join(reasons)
    if answer.context:
        output["additionalContext"] = "\n".join(answer.context)
    return {"hookSpecificOutput": output}


if __name__ == "__main__":
    print(json.dumps(dispatch(json.load(sys.stdin))))
