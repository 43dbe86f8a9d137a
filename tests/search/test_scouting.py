"""A search finds the changes that show only with a file, a variable, git state or a second session."""

import json

import pytest

BLOCK = "{ echo 'not now, please' >&2; exit 2; }"
GUARD = f"grep -q 'git commit' || exit 0\n{BLOCK}\n"
SESSION = """id=$(sed 's/.*"session_id": *"\\([^"]*\\)".*/\\1/')\n"""
ONCE = SESSION + f'mark="$HOME/told-$id"\n[ -f "$mark" ] && exit 0\ntouch "$mark"\n{BLOCK}\n'
ON_MAIN = f'[ "$(git branch --show-current)" = main ] && {BLOCK}\nexit 0\n'
PLAN = f"[ -f .gated ] || exit 0\ngrep -Eq 'pending|in progress' PLAN.md && {BLOCK}\nexit 0\n"
USAGE = SESSION + f'left=$(cat "/tmp/left-$id") || exit 0\n[ "$left" -lt 20 ] && {BLOCK}\nexit 0\n'
NOTES = f"""[ -n "$NOTES_DIR" ] || exit 0
grep -Eq 'draft|stale' "$(find "$NOTES_DIR" -name notes.md)" && {BLOCK}
exit 0
"""
LANES = f"grep -q 'clean up' && [ -d .lanes ] && {BLOCK}\nexit 0\n"
HINT = f'[ "$STRICT" = on ] && {BLOCK}\necho "set STRICT=on to block" >&2\n'
ROUTE = f"""prompt=$(sed 's/.*"prompt": *"\\([^"]*\\)".*/\\1/')
if echo "$prompt" | grep -q '^/route '; then
  model=${{prompt#* }}
  case "$model" in
    quick) {BLOCK};;
  esac
fi
"""
GATE = f"""event=$(cat)
case "$event" in
  *UserPromptSubmit*) echo "$event" | grep -q '/team:start' && touch "$HOME/armed"; exit 0;;
esac
[ -f "$HOME/armed" ] || exit 0
{BLOCK}
"""
LINT = f"""grep -q '"lint"' package.json && {BLOCK}\nexit 0\n"""
LOGGED = f'echo started >>"$HOME/.claude/logs/debug.log" || exit 1\n{BLOCK}'
PLANS = f'for plan in plans/*.md; do [ -f "$plan" ] && {BLOCK}; done\nexit 0\n'
DIFF = f"git diff --cached -- '*.js' | grep -Eq 'debugger|console.log' && {BLOCK}\nexit 0\n"
COUNT = 'n=$(cat .tries || echo 0)\necho $((n + 1)) >.tries\n[ "$n" -ge 2 ] && exit 0\n' + BLOCK


def searched(lab, event, old, new, *flags, budget=20, packs=False):
    matcher = "Bash" if event == "PreToolUse" else ""
    lab.settings(".claude/settings.json", 'sh "$CLAUDE_PROJECT_DIR"/.claude/hook.sh', on=event, matcher=matcher)
    lab.write(".claude/hook.sh", old)
    lab.commit()
    lab.write(".claude/hook.sh", new)
    return lab.search(budget, *flags, alone_on=None if packs else event)


@pytest.mark.parametrize(
    ("event", "old", "new", "shown"),
    [
        ("PreToolUse", GUARD, 'if [ "$CLOUD" = 1 ]; then exit 0; fi\n' + GUARD, "CLOUD=1"),
        ("Stop", f"git diff --quiet HEAD || {BLOCK}", f'[ -z "$(git status -s)" ] || {BLOCK}', "is untracked"),
        ("Stop", ON_MAIN, ON_MAIN.replace("git ", 'git -C "$CLAUDE_PROJECT_DIR" '), "linked worktree"),
        ("Stop", PLAN, PLAN.replace("|in progress", ""), "PLAN.md holds `in progress`"),
        ("Stop", USAGE, USAGE.replace("-lt", "-le"), "$TMPDIR/left-{session} holds `20`"),
        ("Stop", ONCE, ONCE.replace("told-$id", "told"), "another session"),
        ("Stop", NOTES, NOTES.replace("|stale", ""), "NOTES_DIR={project} and notes.md holds `stale`"),
        ("Stop", HINT, HINT.replace("now", "yet"), "STRICT=on"),
        ("UserPromptSubmit", ROUTE, ROUTE.replace("now", "yet"), "/route quick"),
        ("Stop", LINT, LINT.replace("now", "yet"), '{"lint": "true"}'),
        ("Stop", LOGGED, LOGGED.replace("now", "yet"), "~/.claude/logs is a folder"),
        ("Stop", PLANS, PLANS.replace("now", "yet"), "plans/*.md exists"),
        ("Stop", DIFF, DIFF.replace("debugger|", ""), ".js is staged and holds `debugger`"),
    ],
    ids=[
        "a variable",
        "an untracked file",
        "a worktree",
        "two files",
        "a session's file",
        "a second session",
        "a variable and a file",
        "a variable that a message names",
        "a phrase within another's condition",
        "a package's script",
        "a folder to write in",
        "a wildcard",
        "a staged text",
    ],
)
def test_a_change_is_shown_with_what_it_needs(lab, event, old, new, shown):
    # The second thing that a hook needs shows only once it has the first.
    done = searched(lab, event, old, new, budget={PLAN: 40, NOTES: 40, DIFF: 60}.get(old, 20))
    assert done.returncode == 1, done.stdout + done.stderr
    assert shown in done.stdout, done.stdout


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (COUNT, COUNT.replace(".tries", ".attempts")),
        (BLOCK, '[ -n "$GUARD_DEBUG" ] && echo started >>"$HOME/debug.log"\n' + BLOCK),
    ],
    ids=["private state that moves", "a debug switch"],
)
def test_nothing_made_up_fails_a_sound_change(lab, old, new):
    done = searched(lab, "Stop", old, new, budget=40, packs=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_condition_gets_its_phrase_and_its_folder_at_once(lab):
    done = searched(lab, "UserPromptSubmit", LANES, LANES.replace("now", "yet"), budget=60)
    assert done.returncode == 1 and ".lanes is a folder" in done.stdout, done.stdout + done.stderr


def test_an_event_that_arms_a_gate_is_put_before_one_that_meets_it(lab):
    group = {"hooks": [{"type": "command", "command": 'sh "$CLAUDE_PROJECT_DIR"/.claude/hook.sh'}]}
    lab.write(".claude/settings.json", json.dumps({"hooks": {"UserPromptSubmit": [group], "Stop": [group]}}))
    lab.write(".claude/hook.sh", GATE)
    lab.commit()
    lab.write(".claude/hook.sh", GATE.replace("now", "yet"))
    done = lab.search(60, alone_on="Stop")
    assert done.returncode == 1 and "/team:start" in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize(("edited", "shown"), [("gate", "no longer blocked"), ("reset", "newly blocked")])
def test_an_unedited_hook_is_made_to_leave_the_state_that_an_edited_one_needs(lab, edited, shown):
    scripts = {
        "PostToolUse": ("note", """case $(cat) in *.java*) echo 1 >>"$HOME/dirty-files";; esac"""),
        "UserPromptSubmit": ("reset", 'rm -f "$HOME/dirty-files"'),
        "Stop": ("gate", f'[ -s "$HOME/dirty-files" ] && {BLOCK}\nexit 0'),
    }
    hooks = {}
    for event, (name, code) in scripts.items():
        command = f"sh {lab.write(f'{name}.sh', code)}"
        hooks[event] = [{"matcher": "Write", "hooks": [{"type": "command", "command": command}]}]
    lab.write(".claude/settings.json", {"hooks": hooks})
    lab.commit()
    lab.write(f"{edited}.sh", "true")
    done = lab.search(80, "--pack", "prompts")
    assert "NOT CHECKED" not in done.stdout
    assert done.returncode == 1 and shown in done.stdout, done.stdout + done.stderr


def test_a_record_that_a_hook_only_updates_is_made_up_once_nothing_else_sets_it_off(lab):
    code = """import json, os, sys
state = json.load(open("run.json")) if os.path.exists("run.json") else sys.exit()
stages = state.get("stages", [])
if not any(stage["name"] == state.get("current") for stage in stages):
    sys.exit()
json.dump(state, open("run.json", "w"))
sys.exit(2)
"""
    lab.settings(".claude/settings.json", f"python3 {lab.write('gate.py', code)}", on="Stop")
    lab.commit()
    lab.write("gate.py", code.replace("exit(2)", "exit(0)"))
    done = lab.search(140, alone_on="Stop")
    assert done.returncode == 1 and '"stages": [{' in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("new", "exit_code", "shown"),
    [
        ("said=hello\necho $said again", 1, "the agent ignores all that the edited hooks printed"),
        ("said=hello\nprintf '%s\\n' $said", 2, "had no effect"),
        ("word=hello\necho $word", 0, "PASS"),
    ],
    ids=["another text is shown", "the same text vouches for nothing", "a rename need only run"],
)
def test_an_edit_to_a_hook_that_only_prints(lab, new, exit_code, shown):
    done = searched(lab, "Stop", "said=hello\necho $said", new, budget=4)
    assert done.returncode == exit_code and shown in done.stdout, done.stdout + done.stderr


def test_a_saved_find_keeps_its_files(lab):
    searched(lab, "Stop", PLAN, PLAN.replace("|in progress", ""), "--save-found", "../found", budget=40)
    done = lab.cli("--fleet", "git:HEAD", "--dispatcher", ".", "--payload-dir", "../found", "--no-search")
    assert done.returncode == 1, done.stdout + done.stderr
    assert "PLAN.md" in done.stdout


def test_a_gap_that_the_search_has_filled_leaves_no_edit_unchecked(lab, monkeypatch):
    monkeypatch.setenv("GUARD_TOKEN", "1")
    lab.write(lab.home / "strict", "")
    old = f'[ -n "$GUARD_TOKEN" ] && {BLOCK}\n[ -f ~/strict ] && {BLOCK}\nexit 0\n'
    done = searched(lab, "Stop", old, f"true\n{old}", budget=40, packs=True)
    assert done.returncode == 0, done.stdout + done.stderr
