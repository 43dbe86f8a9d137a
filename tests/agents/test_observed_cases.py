"""The models against what the real clients did with scripted hooks."""

import gzip
import json
import re
import tomllib
from pathlib import Path

import pytest

from hookreplay.agents import AGENTS
from hookreplay.agents.model import Config, Hook, Occasion, Run

CLAUDE = AGENTS["claude"]


def cases(name):
    path = Path(__file__).parent / "cases" / name
    data = gzip.decompress(path.read_bytes()) if name.endswith(".gz") else path.read_bytes()
    return [json.loads(line) for line in data.splitlines()]


def effect_of(agent, case, finish, skipped=()):
    occasion = Occasion(case["event"], case.get("tool_name", ""))
    answers = []
    for index, scripted in enumerate(case["hooks"]):
        hook = Hook("x", str(index), is_async=scripted.get("async", False), fails_closed="onFailure" in scripted)
        stdout = '{"session_id":"s"}\n' if scripted.get("echo_stdin") else scripted["stdout"]
        timed_out = "timeout" in scripted or scripted.get("timed_out")
        code = None if timed_out else -9 if scripted["exit"] is None else scripted["exit"]
        run = Run(hook.name, "x", stdout, scripted["stderr"], code, timed_out=1 if timed_out else None)
        answers.append(agent.read(hook, Run("", "") if index in skipped else run, occasion))
    return agent.fold(answers, occasion, finish + [at for at in range(len(answers)) if at not in finish])


def shown(texts):
    return ["<persisted" if text.startswith("<persisted") else text for text in texts]


def claude_disagreement(case):
    observed = case["observed"]
    effect = effect_of(CLAUDE, case, observed["finish_order"])
    reasons = [each for each in effect.reasons if each.text]
    predicted = {
        "verdict": effect.verdict,
        "halt": effect.halt,
        # Only the presence of the client's own sentences matters.
        "reasons": [
            seen if each.is_stock else each.text
            for each, seen in zip(reasons, observed["reasons"] + [""] * 9, strict=False)
        ],
        "context": shown(each.text for each in effect.context),
        "system_messages": shown(each.text for each in effect.messages),
        "stop_reasons": [each.text for each in effect.stop_reasons],
        "updated_input": effect.updated_input,
    }
    expected = observed | {key: shown(observed[key]) for key in ("context", "system_messages")}
    expected["stop_reasons"] = [text for text in observed["stop_reasons"] if text.startswith("STOP_")]
    if "OUT_" in str(observed.get("tool_result")):
        predicted["tool_result"] = effect.other_output["updatedToolOutput"]["stdout"]
    return {key: (value, expected.get(key)) for key, value in predicted.items() if value != expected.get(key)}


def test_every_synchronous_claude_case_agrees():
    chosen = [
        each for each in cases("claude.jsonl.gz") if not (each["timing_dependent"] or "settings" in each["config"])
    ]
    assert len(chosen) == 984
    assert {case["id"]: wrong for case in chosen if (wrong := claude_disagreement(case))} == {}


def claude_fires(row):
    group = {"hooks": [{"type": "command", "command": "x"} | ({"if": row["if"]} if "if" in row else {})]}
    group |= {} if row["matcher"] is None else {"matcher": row["matcher"]}
    hooks = CLAUDE.load([Config("settings.json", {"hooks": {row["event"]: [group]}})]).hooks
    occasion = Occasion(row["event"], row["subject"].get("tool_name", ""))
    return bool(CLAUDE.select(hooks, occasion, row["subject"], row.get("project_dir", "")).hooks)


def test_every_claude_matcher_row_agrees():
    rows = cases("claude-matchers.jsonl.gz")
    assert len(rows) == 1009
    assert [row for row in rows if claude_fires(row) != row["fired"]] == []


@pytest.mark.parametrize("row", cases("claude-selection.jsonl"), ids=lambda row: row["id"])
def test_claude_selection_agrees(row):
    files = {name: {"hooks": {}} for name in ("user", "project", "local", "flag", "pluginA", "pluginB")}
    for name, extra in (row["settings"] or {}).items():
        files[name] |= extra
    for name, matcher, extra in row["entries"]:
        handler = {"type": "command", "command": "x" + extra.get("suffix", ""), **extra}
        files[name]["hooks"].setdefault("PreToolUse", []).append({"matcher": matcher, "hooks": [handler]})
    configs = [Config(name, data, plugin=name if "plugin" in name else "") for name, data in files.items()]
    hooks = [hook for hook in CLAUDE.load(configs).hooks if hook.event == "PreToolUse"]
    payload = {"tool_name": "Bash", "tool_input": {"command": "touch x"}}
    selected = CLAUDE.select(hooks, Occasion("PreToolUse", "Bash"), payload, "/p").hooks
    # The `once` row was observed over two tool calls.
    calls = 2 if row["id"] == "once" else 1
    assert calls * sum(hook.kind == "command" for hook in selected) == row["times_run"]


OTHERS = [
    pytest.param(agent, case, id=f"{agent}-{case['id']}")
    for agent in ("codex", "gemini", "copilot")
    for case in cases(f"{agent}.jsonl")
    if not (agent == "copilot" and case["id"].startswith("pre-ask-"))
]


@pytest.mark.parametrize(("name", "case"), OTHERS)
def test_other_agents_cases_agree(name, case):
    agent, hooks, observed = AGENTS[name], case["hooks"], case["observed"]
    declared = [Hook("same" if each.get("same_command") else str(at), cwd=str(at)) for at, each in enumerate(hooks)]
    selected = {int(hook.cwd) for hook in agent.select(declared, Occasion(case["event"]), {}, "").hooks}
    finish = sorted(range(len(hooks)), key=lambda at: hooks[at].get("delay_s", 0))
    effect = effect_of(agent, case, finish, skipped=set(finish) - selected)

    assert ("halt" if effect.halt else effect.verdict) == observed["verdict"]
    assert [each.text for each in effect.context] == observed["context"]
    assert effect.updated_input == observed["updated_input"]
    if observed["reasons"] is not None:
        assert re.findall(r"TK_\w+", " ".join(each.text for each in effect.reasons)) == observed["reasons"]


@pytest.mark.parametrize("case", cases("claude-channels.jsonl"))
def test_claude_tells_the_model_what_the_client_did(case):
    handler = {"type": "command", "command": "x", **case["entry"]}
    [hook] = CLAUDE.load([Config("settings.json", {"hooks": {case["event"]: [{"hooks": [handler]}]}})]).hooks
    occasion = Occasion(case["event"], "Bash")
    answer = CLAUDE.read(hook, Run("x", "x", case["stdout"], case["stderr"], case["exit"]), occasion)
    effect = CLAUDE.fold([answer], occasion, [0])
    told = " ".join(piece.text for piece in (*effect.reasons, *effect.context, *effect.async_context))
    assert sorted(set(re.findall(r"TK_\w+", told))) == case["told"]


@pytest.mark.parametrize("case", cases("switches.jsonl"), ids=lambda case: f"{case['agent']}-{case['id']}")
def test_other_agents_load_the_hooks_that_their_clients_ran(case):
    """Each hook's command is `touch ran_NAME`."""
    configs = []
    for name, content in case["files"].items():
        configs.append(Config(name, tomllib.loads(content) if name.endswith(".toml") else content))
    hooks = AGENTS[case["agent"]].load(configs).hooks
    assert sorted(hook.command.removeprefix("touch ran_") for hook in hooks) == case["ran"]
