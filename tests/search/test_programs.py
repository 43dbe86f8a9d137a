"""A search finds changes in hooks that work by starting a program, whether or not that is installed."""

import pytest

FORMATTER = """f=$(sed 's/.*"file_path": *"\\([^"]*\\)".*/\\1/')
case $f in *.ts|*.tsx) prettier --write "$f" >/dev/null ;; esac
"""
GATE = "npm test >/dev/null || exit 2\n"
NEEDS_JQ = "command -v jq >/dev/null || exit 2\nnotify-send done\n"
NEEDS_AWK = NEEDS_JQ.replace("jq", "awk")
INLINE_PYTHON = """exec python3 -c 'import subprocess\nsubprocess.run(["ruff", "format"], check=True)'\n"""
NOTIFIER = """notify-send "$(sed -n 's/.*"message": *"\\([^"]*\\)".*/\\1/p')"\n"""


def searched(lab, event, old, new, *flags, budget=20, packs=False):
    matcher = "Write" if event == "PostToolUse" else ""
    lab.settings(".claude/settings.json", "sh .claude/hook.sh", on=event, matcher=matcher)
    lab.write(".claude/hook.sh", old)
    lab.write("package.json", {"scripts": {"test": "true"}})
    lab.commit()
    lab.write(".claude/hook.sh", new)
    return lab.search(budget, *flags, alone_on=None if packs else event)


@pytest.mark.parametrize(
    ("event", "old", "new", "shown"),
    [
        ("PostToolUse", FORMATTER, FORMATTER.replace("|*.tsx", ""), ".tsx"),
        ("PostToolUse", FORMATTER, FORMATTER.replace("--write", "--check"), "--check"),
        ("PostToolUse", FORMATTER, "f=$CLAUDE_FILE\n" + FORMATTER.partition("\n")[2], "prettier"),
        ("Stop", GATE, GATE.replace("exit 2", "exit 0"), "fails"),
        ("Notification", NOTIFIER, NOTIFIER.replace("message", "msg"), "notify-send"),
        ("Stop", NEEDS_JQ, NEEDS_JQ.replace("exit 2", "exit 0"), "`jq` is missing"),
        ("Stop", NEEDS_AWK, NEEDS_AWK.replace("exit 2", "exit 0"), "`awk` is missing"),
    ],
    ids=[
        "a lost ending",
        "another flag",
        "an unset variable",
        "a gate that lets by",
        "a wrong field",
        "failing open",
        "failing open without a helper",
    ],
)
def test_a_mistake_is_found(lab, event, old, new, shown):
    done = searched(lab, event, old, new, budget=16)
    assert done.returncode == 1, done.stdout + done.stderr
    assert shown in done.stdout


def test_ignoring_calls_lets_another_flag_pass(lab):
    old = FORMATTER + "echo done >&2; exit 2\n"
    done = searched(lab, "PostToolUse", old, old.replace("--write", "--check"), "--ignore", "calls", packs=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("event", "old", "new"),
    [
        ("Stop", GATE, "if ! npm run test >/dev/null\nthen exit 2; fi\n"),
        ("PostToolUse", FORMATTER, FORMATTER.replace('"$f"', '"${f#"$PWD"/}"')),
        ("Stop", INLINE_PYTHON, INLINE_PYTHON.replace("import", "import os,")),
    ],
    ids=["a gate", "a formatter with a relative path", "a hook that raises when its program fails"],
)
def test_a_sound_rewrite_passes(lab, event, old, new):
    done = searched(lab, event, old, new, packs=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(("new_end", "exit_code"), [("exit 0", 1), ("{ exit 2; }", 2)])
def test_a_hook_is_tried_with_the_projects_checker_finding_a_problem(lab, new_end, exit_code):
    """The stand-in ignores its arguments, so it can show a fault but cannot vouch for an edit."""
    lab.write("check_names.py", "import os, sys\nif os.cpu_count() == 0:\n    sys.exit(1)\n")
    hook = "python3 check_names.py </dev/null >&2 || "
    done = searched(lab, "Stop", hook + "exit 2\n", f"{hook}{new_end}\n", budget=4)
    assert done.returncode == exit_code, done.stdout + done.stderr
    assert ("check_names.py finds a problem" in done.stdout) == (exit_code == 1)


def test_the_packs_of_a_search_start_no_real_test_suite(lab, monkeypatch):
    lab.write(lab.root / "bin/npm", "#!/bin/sh\necho really ran; exit 1")
    monkeypatch.setenv("PATH", f"{lab.root}/bin", prepend=":")
    done = searched(lab, "Stop", "npm test >&2 || exit 2\n", "true\n", budget=2, packs=True)
    assert done.returncode == 1 and "really ran" not in done.stdout, done.stdout + done.stderr


def test_the_application_that_a_hook_merely_names_is_neither_mined_nor_traced(lab):
    for number in range(12):
        lab.write(f"app/part{number}.py", f"import part{number + 1}\n")
    lab.write("app/part12.py", "def (")
    done = searched(lab, "Stop", "echo see app/part0.py >&2; exit 2\n", "true\n", "--verbose", budget=2)
    assert done.returncode == 1 and "part12" not in done.stdout.partition("\nold ")[2], done.stdout + done.stderr


def test_a_large_file_that_a_hook_names_does_not_drown_its_rule(lab):
    lab.write("pins.json", {f"module{number}/part.js": f"lib/file{number}.js" for number in range(400)})
    guard = 'case $(cat) in *"pins.json"*) exit 2;; esac\n'
    done = searched(lab, "PostToolUse", guard, "true\n", budget=12)
    assert done.returncode == 1, done.stdout + done.stderr
