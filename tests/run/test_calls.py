"""The programs that hooks start are noted, and stand-ins take their place."""

import os
import shutil
import sys

import pytest

from hookreplay.corpus.events import Event
from hookreplay.corpus.journal import Delivery
from hookreplay.corpus.surroundings import Surrounding
from hookreplay.model.stage_settings import RunOptions, WorldOptions
from hookreplay.plan.planner import Planner
from hookreplay.plan.side_reader import read_side
from hookreplay.run.pool import open_pool
from hookreplay.sandbox.finding import find_sandbox
from hookreplay.system.scratch import scratch_folder
from hookreplay.world.stage import set_stage
from lab import with_and_without_sandbox

PAYLOAD = b'{"hook_event_name": "Stop", "session_id": "s1"}'


def runs_of(lab, command, *surroundings, times=1, warm=False):
    """The hook's runs on a recorded event or, with surroundings, on a written one."""
    delivery = Delivery("", 0, "record")
    if surroundings:
        scripted = tuple(Surrounding("program", *entry) for entry in surroundings)
        delivery = Delivery.written(PAYLOAD, time=0, surroundings=scripted)
    with scratch_folder() as scratch:
        side = read_side("fleet", [lab.settings("hooks.json", command, on="Stop")], lab.project, scratch)
        options = WorldOptions(lab.project, sandbox=find_sandbox() if lab.is_sandboxed else None)
        steps = list(Planner([side], lab.project).steps([Event.of(PAYLOAD, delivery)])) * times
        with open_pool(set_stage([side], options, scratch), RunOptions(warm=warm)) as pool:
            [turn] = pool.map(lambda worker, steps: worker.run(side, steps), [steps])
            assert bool(turn.warm_hooks) == warm
            return [result.runs[0] for result in turn.results]


def script(lab, code, *surroundings):
    [run] = runs_of(lab, "sh " + lab.write("hook.sh", code), *surroundings)
    return run


def lines(run):
    return [" ".join([call["program"], *call["arguments"]]) for call in run.calls]


@pytest.fixture
def install(lab, monkeypatch):
    folder = lab.root / "installed"
    folder.mkdir()
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")

    def add(name, code):
        (folder / name).write_text(f"#!/bin/sh\n{code}\n")
        (folder / name).chmod(0o755)

    return add


@with_and_without_sandbox
def test_a_call_has_its_program_arguments_and_folder(lab, sandbox):
    run = script(lab, 'mkdir sub; cd sub; prettier --write "$PWD/a b.tsx"')
    arguments = ["--write", "<project>/sub/a b.tsx"]
    assert run.calls == ({"program": "prettier", "arguments": arguments, "folder": "<project>/sub", "input": ""},)


@pytest.mark.parametrize(
    "code",
    [
        "echo a | xargs black -q",
        "npx --yes black@3 -q a",
        "pnpm exec black -q a",
        "uv run --with x black -q a",
        "python3 -m black -q a",
        "node_modules/.bin/black -q a",
        '"$CLAUDE_PROJECT_DIR"/.venv/bin/black -q a',
        "/opt/nowhere/bin/black -q a",
        "black -q a >/dev/null 2>&1 &",
    ],
)
def test_each_way_to_start_a_tool_is_the_same_call(lab, code):
    run = script(lab, code, ("black", "succeeds"))
    assert (lines(run), run.exit_code) == (["black -q a"], 0)


@with_and_without_sandbox
def test_a_warm_python_hook_has_its_background_call_noted(lab, sandbox):
    code = (
        "import subprocess as s\ns.Popen(['afplay', 'x'], stdout=s.DEVNULL, stderr=s.DEVNULL, start_new_session=True)"
    )
    runs = runs_of(lab, f"{os.path.realpath(sys.executable)} {lab.write('hook.py', code)}", times=3, warm=True)
    assert list(map(lines, runs)) == [["afplay x"]] * 3


def test_a_background_process_that_naps_between_its_calls_is_waited_for(lab):
    napping = "import time, os\ntime.sleep(0.03)\nos.system('afplay x')"
    [run] = runs_of(lab, f"{os.path.realpath(sys.executable)} {lab.write('nap.py', napping)} >/dev/null 2>&1 &")
    assert lines(run) == ["afplay x"]


def test_a_background_process_that_is_slow_to_get_to_its_call_is_waited_for(lab):
    busy = "import time, os\nend = time.time() + 0.7\nwhile time.time() < end: pass\nos.system('afplay x')"
    [run] = runs_of(lab, f"{os.path.realpath(sys.executable)} {lab.write('late.py', busy)} >/dev/null 2>&1 &")
    assert lines(run) == ["afplay x"]


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_an_input_that_is_left_open_does_not_hang_the_stand_in(lab):
    [run] = runs_of(lab, "node " + lab.write("hook.js", "require('child_process').spawn('eslint', ['a'])"))
    assert (lines(run), run.exit_code) == (["eslint a"], 0)


def test_helpers_and_git_commands_that_only_read_are_no_calls(lab):
    run = script(lab, "git init -q; git status -s | grep -c x | sed s/1/2/; git -C . add -A; git ls-files")
    assert lines(run) == ["git init -q", "git -C . add -A"]
    assert "hook.sh" in run.stdout


def test_a_stand_in_leaves_the_lines_of_a_loop_alone(lab):
    run = script(lab, "printf 'a\\nb\\n' | while read -r file; do ruff check $file; done")
    assert lines(run) == ["ruff check a", "ruff check b"]


def test_a_digest_of_input_goes_by_the_words_and_not_by_the_time_or_the_payload(lab):
    texts = ["done 2026-01-01T10:00:00Z", "done 2026-02-03T11:12:13Z", "failed", "$(cat)"]
    run = script(lab, "\n".join(f'echo "{text}" | mail me' for text in texts))
    first, later, other, payload = (call["input"] for call in run.calls)
    assert first == later != other
    assert (bool(first), payload) == (True, "")


def test_an_installed_program_really_runs_with_its_input_but_its_own_calls_do_not_count(lab, install):
    install("scan", "cat; ruff; exit 2")
    install("ruff", "echo real ruff")
    run = script(lab, "echo text | scan # and not ruff")
    assert (lines(run), run.stdout, run.exit_code) == (["scan"], "text\nreal ruff\n", 2)


def test_a_program_of_the_project_is_back_in_its_place_for_the_next_event(lab):
    lab.write("node_modules/.bin/eslint", "#!/bin/sh\necho real")
    runs = runs_of(lab, "node_modules/.bin/eslint a", times=2)
    assert [(lines(run), run.stdout) for run in runs] == [(["eslint a"], "real\n")] * 2


def test_a_tool_of_a_package_within_the_project_is_watched_whether_or_not_it_is_installed(lab):
    lab.write("apps/web/package.json", "{}")
    lab.write("api/pyproject.toml", "")
    lab.write("api/.venv/bin/ruff", "#!/bin/sh\necho real")
    run = script(lab, "apps/web/node_modules/.bin/prettier -w a; cd api && .venv/bin/ruff check b")
    assert (lines(run), run.stdout) == (["prettier -w a", "ruff check b"], "real\n")


def test_a_tool_whose_name_is_joined_to_its_folder_in_a_variable_is_watched(lab):
    run = script(lab, 'tool=prettier\nfolder=node_modules/.bin\n[ -x "$folder/$tool" ] && "$folder/$tool" -w a')
    assert lines(run) == ["prettier -w a"]


def test_a_package_managers_script_is_no_call_of_a_function_named_run(lab):
    assert lines(script(lab, 'run() { "$@"; }\nrun pnpm run lint')) == ["pnpm run lint"]


def test_a_helper_script_that_hands_its_arguments_to_a_package_is_a_call(lab):
    lab.write("speak.py", '# /// script\n# dependencies = ["pyttsx3"]\n# ///\n')
    lab.write("rules.py", '# /// script\n# dependencies = ["rich"]\n# ///\nimport sys; sys.stdin.read()\n')
    assert lines(script(lab, "uv run speak.py done; uv run rules.py")) == ["speak.py done"]


@with_and_without_sandbox
def test_node_reads_no_extra_certificates_where_there_is_no_network(lab, sandbox, monkeypatch):
    monkeypatch.setenv("NODE_EXTRA_CA_CERTS", "many.pem")
    assert script(lab, "printf %s $NODE_EXTRA_CA_CERTS").stdout == ("" if sandbox else "many.pem")


def test_calls_are_seen_in_a_login_shell_whose_profile_sets_path_anew(lab):
    run = script(lab, "echo PATH=/usr/bin:/bin >~/.bash_profile; bash -lc 'notify-send done'")
    assert lines(run) == ["notify-send done"]


@pytest.mark.skipif(not shutil.which("node"), reason="Node is missing")
def test_a_packages_tool_that_is_started_through_node_is_watched(lab):
    run = script(lab, "node node_modules/.bin/biome check a; echo $?", ("biome", "fails"))
    assert (lines(run), run.stdout) == (["biome check a"], "1\n")


def test_check_still_names_a_program_that_is_not_installed(lab):
    hooks = [f"sh {lab.write('a.sh', 'absent-tool x')}", f"sh {lab.write('b.sh', 'command -v other && other x; true')}"]
    done = lab.cli("check", lab.settings("hooks.json", *hooks, on="SessionEnd"), "--no-search")
    assert "needs `absent-tool`" in done.stdout
    assert "needs `other`" not in done.stdout


def test_no_notification_goes_out_even_through_another_program(lab, install):
    install("notify-send", f"touch {lab.root}/sent")
    install("announce", "notify-send hello")
    assert lines(script(lab, "notify-send hi; announce")) == ["notify-send hi", "announce"]
    assert not (lab.root / "sent").exists()


def test_without_a_sandbox_a_written_event_runs_no_real_program(lab, install):
    install("scan", "echo real")
    run = script(lab, "scan", ("other", "fails"))
    assert (lines(run), run.stdout) == (["scan"], "")


def test_a_test_suite_really_runs_only_a_few_times_in_a_conversation(lab, install):
    install("pytest", "echo real")
    assert [run.stdout for run in runs_of(lab, "pytest -q", times=4)] == ["real\n"] * 3 + [""]


def test_the_program_that_is_the_hook_is_never_replaced(lab, install):
    install("some-guard", "exit 2")
    [run] = runs_of(lab, "some-guard --strict", ("some-guard", "succeeds"))
    assert (run.calls, run.exit_code) == ((), 2)


def test_two_uses_of_a_program_get_their_own_scripted_results(lab):
    code = "npm run lint; echo $?; npm run test; echo $?"
    run = script(lab, code, ("npm", "succeeds", "fine\n"), ("npm test", "fails", "$(id)\n"))
    assert run.stdout == "fine\n0\n$(id)\n1\n"


@with_and_without_sandbox
def test_a_missing_program_is_not_found_although_it_is_installed(lab, install, sandbox):
    install("ruff", "echo real")
    run = script(lab, "command -v ruff || echo none\nruff", ("ruff", "is missing"))
    assert (run.calls, run.stdout, run.stderr) == ((), "none\n", "ruff: not found\n")


@pytest.mark.parametrize(
    "code",
    [
        'export PATH="{}:$PATH"\nblack a',
        "PATH={}:${{PATH}}; black a",
        'PATH="{}:$PATH" black a',
        'exec env PATH="{}:$PATH" black a',
        'export "PATH={}:$PATH"; black a',
        'PATH="{}:\\\n/opt/bin:$PATH"; black a',
        'run() {{\n  local PATH="{}:$PATH"\n  black a\n}}\nrun',
    ],
)
def test_a_call_is_seen_after_a_folder_is_put_first_on_path(lab, code):
    lab.write("tools/black", "#!/bin/sh\necho real\n")
    code = code.format("$PWD/tools")
    for run in (script(lab, code), *runs_of(lab, code)):
        assert lines(run) == ["black a"]


def test_only_an_assignment_that_adds_to_path_is_changed(lab):
    lab.write("tools/own", "#!/bin/sh\necho found\n")
    code = "HOME=$PWD; PATH=~/tools:$PATH; own; echo 'export PATH=/x:$PATH'\ncat <<'END'\nPATH=/y:$PATH\nEND\n"
    run = script(lab, code + "PATH=/nowhere; black a 2>&- || echo missing")
    assert run.stdout == "found\nexport PATH=/x:$PATH\nPATH=/y:$PATH\nmissing\n"


def test_git_does_not_see_that_a_script_keeps_the_stand_ins_first(lab):
    lab.write("hook.sh", 'PATH="/opt/tools:$PATH"\ngit status --porcelain -uno\n')
    lab.commit()
    assert [run.stdout for run in runs_of(lab, "sh hook.sh")] == [""]


def test_what_keeps_the_stand_ins_first_is_not_in_what_a_hook_prints(lab):
    code = 'PATH="/opt/tools:$PATH"\nblack a\necho "$PATH"\nhead -1 "$0"\n'
    printed_path, first_line = script(lab, code).stdout.splitlines()
    assert (printed_path.startswith("/opt/tools:"), "calls" in printed_path) == (True, False)
    assert first_line == 'PATH="/opt/tools:$PATH"'
