"""The fleet's five hooks as functions. Each takes the event and adds to one answer."""

import json
import os
import re
from pathlib import Path


class Answer:
    def __init__(self):
        self.denials = []
        self.questions = []
        self.context = []
        self.findings = []


def command_guard(event, answer, force=r"--force|-f"):
    command = event["tool_input"].get("command", "")
    if re.search(rf"\bgit push\b.* ({force})(\s|$)", command):
        answer.denials.append("Force pushes rewrite shared history.")
    elif re.search(r"\brm -(rf|fr) [/~](\s|$)", command):
        answer.denials.append("That would delete far more than this project.")
    elif command.startswith("sudo "):
        answer.questions.append("This runs as root.")


def file_guard(event, answer):
    name = Path(event["tool_input"].get("file_path", "")).name
    if name == ".env" or name.endswith(".pem"):
        answer.denials.append(f"{name} holds secrets; ask the user to change it.")


def house_rules(event, answer):
    answer.context.append(Path(os.environ["CLAUDE_PROJECT_DIR"], "house-rules.txt").read_text())


def retry_limit(event, answer):
    command = event["tool_input"].get("command", "")
    state = Path.home() / ".cache" / f"failures-{event['session_id']}.json"
    failures = json.loads(state.read_text()) if state.exists() else []
    if event["hook_event_name"] == "PostToolUseFailure":
        state.parent.mkdir(exist_ok=True)
        state.write_text(json.dumps([*failures, command]))
    elif failures.count(command) >= 2:
        answer.denials.append("This has failed twice; try something else.")


def lint_findings(event, answer):
    text = event["tool_input"].get("content") or event["tool_input"].get("new_string", "")
    answer.findings += [rule for rule, needle in {"debugger": "breakpoint()", "todo": "TODO"}.items() if needle in text]
    if answer.findings:
        answer.context.append(f"Clean up before you finish: {', '.join(answer.findings)}.")
