import json

import pytest

import hookreplay
from lab import CAPTURED, adds, blocks, codes, pre, says, snapshot, specific, statuses

SETTINGS = ".claude/settings.json"


@pytest.fixture(autouse=True)
def one_event(lab):
    lab.record(pre())


@pytest.mark.parametrize("command", ["sh {}/hooks/guard.sh", 'sh "$CLAUDE_PROJECT_DIR"/hooks/guard.sh', "hooks/link"])
def test_each_side_runs_its_own_scripts_and_the_repository_is_untouched(lab, command):
    lab.settings(SETTINGS, command.format(lab.project))
    lab.write("hooks/guard.sh", f"#!/bin/sh\n{blocks()}")
    (lab.project / "hooks/link").symlink_to(lab.project / "hooks/guard.sh")
    lab.commit()
    same = lab.replay("git:main", ".")
    assert same.exit_code == 0 and "identical-sides" in codes(same)
    lab.write("hooks/guard.sh", "#!/bin/sh\n")
    before = snapshot(lab.project)
    changed = lab.replay("git:main", ".")
    assert changed.rows[0].mismatches[0] == "block"
    assert not codes(changed) & {"identical-sides", "shared-scripts"}
    assert snapshot(lab.project) == before


def test_a_wrapper_that_names_the_project_in_full_runs_its_own_sides_script(lab):
    lab.settings(SETTINGS, "sh hooks/wrapper.sh")
    lab.write("hooks/wrapper.sh", f"exec sh {lab.project}/hooks/guard.sh")
    lab.write("hooks/guard.sh", blocks())
    lab.commit()
    lab.write("hooks/guard.sh", "")
    assert lab.replay("git:main", ".").rows[0].mismatches[0] == "block"
    with pytest.raises(hookreplay.HookreplayError, match="did you mean git:main"):
        lab.replay("main", ".")


def test_an_unquoted_variable_breaks_where_the_projects_path_has_a_space(lab):
    project = lab.root / "my files/app"
    lab.write(project / "guard.sh", adds("A"))
    lab.write(project / "../beside.sh", adds("A"))
    quoted = ['sh "$CLAUDE_PROJECT_DIR/guard.sh"']
    escaped = str(project).replace(" ", "\\ ")
    for same in (f"sh '{project}/guard.sh'", f"sh {escaped}/guard.sh", "sh ../beside.sh", 'sh "../beside.sh"'):
        assert lab.migration(quoted, [same], cwd=project).exit_code == 0
    assert lab.migration(quoted, ["sh $CLAUDE_PROJECT_DIR/guard.sh"], cwd=project).exit_code == 1


def test_a_ref_takes_git_state_and_ignored_files_from_the_project(lab):
    lab.settings(SETTINGS, "sh old.sh")
    look = "(cat ignored; git branch --show-current; git diff --cached --name-only) >&2; exit 2"
    lab.write("old.sh", look)
    lab.write(".gitignore", "ignored")
    lab.commit()
    lab.git("switch", "-qc", "feature")
    lab.git("mv", "old.sh", "new.sh")
    lab.settings(SETTINGS, "sh new.sh")
    lab.commit()
    lab.write("ignored", "kept\n")
    lab.git("add", lab.write("staged", ""))
    for ref in ("git:main", f"git:main:{SETTINGS}"):
        report = lab.replay(ref, ".")
        assert (report.exit_code, report.rows[0].fleet.reasons) == (0, ("kept\nfeature\nstaged",))


def test_folders_and_plugins_supply_their_scripts(lab):
    for name, text in (("old", blocks()), ("new", "")):
        lab.settings(f"{name}/{SETTINGS}", 'sh "$CLAUDE_PROJECT_DIR/guard.sh"')
        lab.write(f"{name}/guard.sh", text)
        lab.settings(f"{name}-plugin/hooks/hooks.json", 'sh "${CLAUDE_PLUGIN_ROOT}/guard.sh"')
        lab.write(f"{name}-plugin/guard.sh", text)
    assert lab.replay("old", "new").exit_code == lab.replay("old-plugin", "new-plugin").exit_code == 1
    assert lab.replay("old", "old-plugin").exit_code == lab.replay("old", "old-plugin/hooks/hooks.json").exit_code == 0


def test_settings_layer_and_the_same_hook_runs_once(lab):
    user, project = lab.settings("user.json", adds("A")), lab.settings("project.json", adds("A"), adds("B"))
    assert lab.replay([user, project], lab.settings("new.json", adds("A B"))).exit_code == 0


def test_settings_give_variables_and_arguments(lab):
    old = lab.settings("old.json", 'echo "$MODE" >&2; exit 2', env={"MODE": "strict"})
    new = lab.settings("new.json", {"command": "sh", "args": ["-c", 'echo "$1" >&2; exit 2', "sh", "strict"]})
    assert lab.replay(old, new).exit_code == 0


def test_a_script_that_both_sides_share_is_listed(lab):
    lab.write("guard.sh", blocks())
    report = lab.migration(["sh guard.sh"], ["sh ./guard.sh --new"])
    assert any(each.code == "shared-scripts" and "guard.sh" in each.message for each in report.warnings)


def test_settings_saved_with_a_bom_and_crlf_read_as_clean_ones(lab):
    clean = (lab.project / lab.settings("old.json", blocks())).read_bytes()
    assert lab.replay("old.json", lab.write("NEW.JSON", b"\xef\xbb\xbf" + clean.replace(b"\n", b"\r\n"))).exit_code == 0


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{\n"hooks": {},}', r"bad.json:2:\d+: .*comma"),
        ('{\n// note\n"hooks": {}}', r"bad.json:2:1: .*comments"),
        ('{"permissions": {}}', r"bad.json:1: no hooks"),
        ('{"Hooks": {"Stop": []}}', r"must be spelled `hooks`"),
        ("[]", r"bad.json:1: .*object"),
        ("{}".encode("utf-16"), r"bad.json:1: not UTF-8"),
        ("[" * 100_000, r"nested"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_settings_get_their_name_line_and_cause(lab, content, cause):
    with pytest.raises(hookreplay.HookreplayError, match=cause):
        lab.replay(lab.write("bad.json", content), "true")


@pytest.mark.parametrize(
    ("fleet", "cause"),
    [
        ("missing.json", "no such file"),
        ("git:main", "not in a git repository"),
        (".", "no hooks"),
        (["a=true", "true"], "mixes"),
        (["a=true", "a=false"], "two commands"),
        ("a=", "empty"),
        ([], "--fleet is missing"),
    ],
)
def test_a_wrong_side_is_refused(lab, fleet, cause):
    with pytest.raises(hookreplay.HookreplayError, match=cause):
        lab.replay(fleet, "true")


def test_cmd_marks_a_command_that_looks_like_a_label(lab):
    report = lab.replay("cmd:A=1 env | grep ^A=", "echo A=1")
    assert (report.exit_code, report.suites[0].fleet) == (0, "command `A=1 env | grep ^A=`")


def nested(name, command, **keys):
    return {"hooks": {name: [{"hooks": [{"type": "command", "command": command, **keys}]}]}}


DENIAL = {"permissionDecision": "deny", "permissionDecisionReason": "no"}
# By agent: its payload, its file, its settings for a command, a deny that it takes, and one only Claude Code takes.
AGENTS = {
    "codex": (
        "codex/PreToolUse.json",
        ".codex/hooks.json",
        lambda command: nested("PreToolUse", command),
        says(specific(**DENIAL)),
        says(specific(**DENIAL) | {"extra": 1}),
    ),
    "gemini": (
        "gemini/BeforeTool.json",
        ".gemini/settings.json",
        lambda command: nested("BeforeTool", command),
        says({"decision": "deny", "reason": "no"}),
        says(specific(**DENIAL)),
    ),
    "copilot": (
        "copilot/preToolUse.json",
        ".github/hooks/guard.json",
        lambda command: {"version": 1, "hooks": {"preToolUse": [{"type": "command", "bash": command}]}},
        says(DENIAL),
        says({"decision": "block", "reason": "no"}),
    ),
    "cursor": (
        "cursor/beforeShellExecution.json",
        ".cursor/hooks.json",
        lambda command: {"version": 1, "hooks": {"beforeShellExecution": [{"command": command}]}},
        says({"permission": "deny", "user_message": "no", "agent_message": "no"}),
        says({"decision": "block", "reason": "no"}),
    ),
}


@pytest.mark.parametrize("agent", AGENTS)
def test_a_dispatcher_that_is_right_for_claude_code_is_caught_for_another_agent(lab, agent):
    payload, file, settings, right, wrong = AGENTS[agent]
    lab.payloads = lab.root / "other"
    lab.record((CAPTURED / payload).read_bytes())
    for name, script in (("old", right), ("faithful", f"cat >/dev/null; {right}"), ("wrong", wrong)):
        lab.write(f"{name}/{file}", settings("sh guard.sh"))
        lab.write(f"{name}/guard.sh", script)
    faithful = lab.replay("old", "faithful")
    assert (faithful.exit_code, faithful.rows[0].agent, faithful.rows[0].fleet.block) == (0, agent, True)
    assert "agent-assumed" in codes(faithful) and ("agent-unverified" in codes(faithful)) == (agent == "cursor")
    first = lab.replay("old", "wrong").rows[0].differences[0]
    assert first.field == "verdict" and first.explanation


def test_a_corpus_of_several_agents_replays_each_through_its_own(lab):
    lab.settings(SETTINGS, blocks())
    for payload, file, settings, right, _ in AGENTS.values():
        lab.record((CAPTURED / payload).read_bytes())
        lab.write(file, settings(f"sh {lab.write(f'{file}.sh', right)}"))
    report = lab.replay(".", ".")
    assert [(row.agent, row.fleet.block) for row in report.rows] == [(name, True) for name in ("claude", *AGENTS)]


def test_the_journal_names_the_agent_and_the_event(lab):
    lab.payloads = lab.root / "other"
    lab.record({"toolName": "bash"}, agent="copilot", event="preToolUse")
    _, file, settings, right, _ = AGENTS["copilot"]
    report = lab.replay(lab.write(file, settings(right)), file)
    assert report.rows[0].fleet.block and "agent-assumed" not in codes(report)


def test_a_timeout_copied_into_geminis_settings_is_in_milliseconds(lab):
    lab.record((CAPTURED / "gemini/BeforeTool.json").read_bytes())
    guard = f"sleep 0.2; {blocks()}"
    old = lab.write("old/.gemini/settings.json", nested("BeforeTool", guard))
    new = lab.write("new/.gemini/settings.json", nested("BeforeTool", guard, timeout=30))
    explanation = lab.replay(old, new).rows[1].differences[0].explanation
    assert "timeout" in explanation and "milliseconds" in explanation


def test_hooks_in_sequence_see_the_rewrite_before_them(lab):
    lab.record((CAPTURED / "gemini/BeforeTool.json").read_bytes())
    rewrite = says({"hookSpecificOutput": {"tool_input": {"command": "rewritten"}}})
    hooks = [{"type": "command", "command": it} for it in (rewrite, f"grep -q rewritten && {{ {blocks()}; }}; true")]
    for name, sequential in (("old", True), ("new", False)):
        group = {"sequential": sequential, "hooks": hooks}
        lab.write(f"{name}/.gemini/settings.json", {"hooks": {"BeforeTool": [group]}})
    assert lab.replay("old", "new").rows[1].mismatches[0] == "block"


def test_codex_reads_toml(lab):
    lab.record((CAPTURED / "codex/PreToolUse.json").read_bytes())
    text = f'[[hooks.PreToolUse]]\n[[hooks.PreToolUse.hooks]]\ntype = "command"\ncommand = {json.dumps(blocks())}\n'
    assert statuses(lab.replay(lab.write("config.toml", text), blocks(), agent="codex")) == ["match", "match"]
