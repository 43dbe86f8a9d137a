import json
import os
import select
import sys
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest

from hookreplay.corpus.events import Event
from hookreplay.corpus.journal import Delivery
from hookreplay.model.stage_settings import RunOptions, WorldOptions
from hookreplay.plan.planner import Planner
from hookreplay.plan.side_reader import read_side
from hookreplay.run.pool import open_pool
from hookreplay.sandbox.finding import find_sandbox
from hookreplay.sandbox.jail import LastingJail
from hookreplay.system.requests import Request
from hookreplay.system.scratch import scratch_folder
from hookreplay.system.warm.eligibility import script_name
from hookreplay.system.warm.server import ServerProcess
from hookreplay.world.stage import set_stage
from lab import codes, in_each_sandbox, is_running, pre, statuses, wait_for, with_and_without_sandbox

PYTHON = os.environ.get("HOOKREPLAY_TEST_PYTHON", sys.executable)
PROBE = Path(__file__).with_name("probe.py").read_text()
READ = "import json, os, sys\ncommand = json.load(sys.stdin)['tool_input']['command']\n"


@contextmanager
def turns(lab, command, sandbox=False):
    """Yields a function that takes the hook through some tool calls, each time in a `map` of its own."""
    with scratch_folder() as scratch:
        side = read_side("fleet", [lab.settings("hooks.json", command)], lab.project, scratch)
        stage = set_stage([side], WorldOptions(lab.project, sandbox=find_sandbox() if sandbox else None), scratch)
        with open_pool(stage, RunOptions(jobs=1, reads_files=True, warm=True)) as pool:

            def take(*commands, session="s1", **run_settings):
                payloads = [json.dumps(pre(command, session)).encode() for command in commands]
                events = [Event.of(payload, Delivery("", 0, "record")) for payload in payloads]
                steps = Planner([side], lab.project).steps(events)
                return pool.map(lambda worker, steps: worker.run(side, steps, **run_settings), [steps])[0]

            take.pool = pool
            yield take


def facts(turn):
    return [(replace(result.runs[0], duration_ms=0), result.files) for result in turn.results]


def outputs(turn):
    return [result.runs[0].stdout.strip() for result in turn.results]


@with_and_without_sandbox
@pytest.mark.parametrize(
    "command", [f"A=b {PYTHON} -u hooks/probe.py 'c d'", 'exec "$CLAUDE_PROJECT_DIR"/hooks/probe.py']
)
def test_a_hook_sees_the_same_warm_and_cold(lab, command, sandbox):
    lab.write("hooks/probe.py", f"#!{PYTHON}\n{PROBE}")
    with turns(lab, command, sandbox) as take:
        first = take("a")
        # By now modules are loaded ahead, the world has been reset and the conversation is another.
        warm, cold = take("b", session="s2"), take("b", session="s2", cold=True)
    assert first.warm_hooks and warm.warm_hooks and not cold.warm_hooks
    assert json.loads(outputs(warm)[0]) == json.loads(outputs(cold)[0])
    assert facts(warm) == facts(cold)


def test_a_hook_ends_the_same_warm_and_cold(lab):
    endings = [
        "sys.exit(2)",
        "sys.exit('why')",
        "print('out'); import importlib; importlib.import_module('broken')",
        "import atexit; atexit.register(print, 'at exit')",
        "log = open('log', 'a'); log.write('never closed')",
        "import logging; logging.basicConfig(filename='logged'); logging.error('noted')",
        "import threading; threading.Timer(0.01, print, ['late']).start()",
        "last = type('Last', (), {'__del__': lambda self: print('gone')})()",
        "print('lost'); os._exit(3)",
        "import re; re.compile('[[a]')",
    ]
    lab.write("broken.py", "import json\njson.loads('{')\n")
    lab.write("hook.py", READ + "exec(command)\n")
    with turns(lab, f"{PYTHON} hook.py") as take:
        # Runs 1 and 2 are among those that teach the server what to do ahead.
        take(endings[2], endings[-1])
        warm, cold = take(*endings), take(*endings, cold=True)
        assert warm.warm_hooks
        assert facts(warm) == facts(cold)
        killed = "os.kill(os.getpid(), 15)"
        assert facts(take(killed)) == facts(take(killed, cold=True))


def test_a_file_of_the_hooks_own_wins_over_a_module_that_was_loaded_ahead(lab):
    lab.write("own/fnmatch.py", "translate = 'own'\n")
    lab.write("hook.py", READ + "sys.path.insert(0, command)\nimport glob\nprint(glob.fnmatch.translate == 'own')\n")
    with turns(lab, f"{PYTHON} hook.py") as take:
        turn = take("none", "own", "none")
    assert (outputs(turn), turn.warm_hooks) == (["False", "True", "False"], {"hook"})


@with_and_without_sandbox
def test_a_module_that_a_run_writes_beside_the_script_wins_over_one_of_its_first_imports(lab, sandbox):
    lab.write("hook.py", "import fnmatch\n" + READ + "exec(command)\nprint(fnmatch.translate == 'own')\n")
    write = "open('fnmatch.py', 'w').write('translate = \"own\"')"
    with turns(lab, f"{PYTHON} hook.py", sandbox) as take:
        turn = take("1", "1", write, "1")
    assert (outputs(turn), turn.warm_hooks) == (["False", "False", "False", "True"], {"hook"})


def test_a_module_of_the_hooks_own_still_wins_after_it_was_gone_between_two_runs(lab):
    lab.write("hook.py", "import fnmatch, os\nprint(fnmatch.translate)\nos.remove('fnmatch.py')\n")
    lab.write("fnmatch.py", "translate = 'own'\n")
    with turns(lab, f"{PYTHON} hook.py") as take:
        seen = []
        for _ in range(3):
            seen += outputs(take("a"))
            # The server learns from that run meanwhile, and the file is back only after the next reset.
            time.sleep(0.2)
    assert seen == ["own"] * 3


def test_an_import_after_the_first_statement_is_not_made_ahead(lab):
    lab.write("hook.py", "import sys\nprint('json' in sys.modules)\nimport json\n")
    with turns(lab, f"{PYTHON} hook.py") as take:
        assert outputs(take("1", "2", "3")) == outputs(take("1", "2", "3", cold=True))


@with_and_without_sandbox
def test_nothing_carries_over_from_a_warm_run(lab, sandbox):
    lab.write("hook.py", READ + "exec(command)\n")
    detached = "os.spawnlp(os.P_NOWAIT, 'sh', 'sh', '-c', 'exec sleep 60 >&- 2>&-')"
    leave = f"json.left = os.environ['LEFT'] = '1'; print({detached})"
    look = "print(hasattr(json, 'left'), 'LEFT' in os.environ)"
    with turns(lab, f"{PYTHON} hook.py", sandbox) as take:
        _, pid, seen = outputs(take(look, leave, look))
        assert seen == "False False"
        wait_for(lambda: not is_running(pid))
        rewrite = "open('hook.py', 'w').write('print(1)')"
        assert outputs(take(rewrite, look)) == ["", "1"]


@in_each_sandbox
def test_servers_in_the_sandbox_outlast_the_other_sides_turns(lab, monkeypatch, sandbox):
    servers = set()
    run = LastingJail.run

    def run_and_note_servers(*arguments):
        captures, watched = run(*arguments)
        servers.update(capture.pid for capture in captures if capture.warm)
        return captures, watched

    monkeypatch.setattr(LastingJail, "run", run_and_note_servers)
    for side in ("old", "new"):
        lab.write(f"../{side}/hook.py", "print(1)\n")
        lab.settings(f"../{side}/.claude/settings.json", f'{PYTHON} "$CLAUDE_PROJECT_DIR"/hook.py')
    lab.record(*(pre(session=str(number)) for number in range(8)))
    report = lab.replay(lab.root / "old", lab.root / "new", compare="output", warm=True, sandbox=True, jobs=1)
    assert statuses(report) == ["match"] * 8
    # Each of the first two conversations is sampled cold, which may end the other side's server.
    assert 2 <= len(servers) <= 6


def test_a_guard_that_only_lists_a_telling_word_runs_warm(lab):
    lab.write("hook.py", "RISKY = ['ctypes', 'f_back', '__subclasses__', r'/proc/self/environ']\n")
    with turns(lab, f"{PYTHON} hook.py") as take:
        assert take("a").warm_hooks
    lab.write("hook.py", "import os, ctypes\n")
    with turns(lab, f"{PYTHON} hook.py") as take:
        assert not take("a").warm_hooks


def test_patience_stops_a_run_and_a_hook_can_be_kept_cold(lab):
    lab.write("hook.py", READ + "exec(command)\n")
    with turns(lab, {"command": f"{PYTHON} hook.py", "timeout": 50}) as take:
        [run] = take("import time; time.sleep(60)", patience=0.1).results[0].runs
        assert (run.timed_out, run.own_limit) == (0.1, False)
        assert take("pass").warm_hooks == {"hook"}
        take.pool.keep_cold("hook")
        assert not take("pass").warm_hooks


def test_only_what_is_plainly_a_python_script_runs_warm(lab):
    lab.write("a.py", "#!/usr/bin/env python3\n")
    lab.write("uv.py", "#!/usr/bin/env -S uv run --script\n")
    lab.write("isolated.py", "#!/usr/bin/env -S python3 -I\n")
    lab.write("wrapped/python3", '#!/bin/sh\n/usr/bin/python3 "$@" | tee log\n')
    (lab.project / "bin").mkdir()
    for program in ("python3", "uv"):
        (lab.project / "bin" / program).symlink_to(PYTHON)

    def name(command, **env):
        env = {"PATH": "bin", "PYTHONHASHSEED": "0", "HERE": str(lab.project), **env}
        return script_name(Request(("/bin/sh", "-c", command), str(lab.project), env, b"", False, 30, varying=("ID",)))

    for command in (
        "python3 a.py",
        '"$HERE"/a.py x',
        "X=1 python3 -u ${HERE}/a.py",
        "uv run a.py",
        "uv run python3 a.py",
    ):
        assert name(command) == "a.py", command
    assert name("./uv.py") == "uv.py"
    for command in (
        *("python3 a.py | cat", "python3 a.py; true", "python3 a.py 2>log", "python3 a.py $(date)", "python3 *.py"),
        *("python3 a.py $ID", "python3 a.py $RANDOM", "python3 -m a", "python3 -c pass", "python3 -I a.py", "python3"),
        *("./isolated.py", "wrapped/python3 a.py", "PYTHONPATH=x python3 a.py", "uv run --with x a.py", "cat a.py", ""),
    ):
        assert name(command) == "", command
    assert name("python3 a.py", PYTHONHASHSEED="random") == ""


def test_a_hook_that_can_tell_runs_cold_throughout_and_its_warm_rows_do_not_stand(lab):
    # Each side's fork hides the other's difference, and the first conversations' samples show nothing.
    tells = "is_warm = getattr(__import__('gc'), 'get_freeze_count')() > 1000\n"
    lab.write("old.py", READ + tells + "print('old' if 'x' in command and not is_warm else '')\n")
    lab.write("new.py", READ + tells + "print('new' if command == 'xy' and is_warm else '')\n")
    lab.record(pre("a"), pre("a"), pre("x"), pre("xy", "s2"))
    report = lab.pair(f"{PYTHON} old.py", f"{PYTHON} new.py", warm=True, jobs=1)
    assert statuses(report) == ["match", "match", "mismatch", "mismatch"]
    assert "ran-cold" in codes(report)


def test_a_sample_of_the_matches_is_run_cold(lab):
    lab.write("hook.py", "import gc, sys\nprint('' if getattr(gc, 'get_freeze_count')() > 1000 else sys.argv[1])\n")
    lab.record(pre())
    lab.write("hookreplay.toml", "warm = true\n")
    flags = (f"cmd:{PYTHON} hook.py old", f"cmd:{PYTHON} hook.py new")
    warm, cold = lab.gate(*flags), lab.gate(*flags, "--no-warm")
    assert (warm.returncode, cold.returncode) == (1, 1)
    assert "ran cold throughout" in warm.stdout and "ran cold" not in cold.stdout


def test_a_hook_that_does_not_wait_for_its_stdin_finds_the_payload_there(lab, monkeypatch):
    fork = ServerProcess.fork

    def fork_and_fall_behind(server, request, streams):
        started = fork(server, request, streams)
        select.select([started.exit_signal], [], [], 10)
        return started

    monkeypatch.setattr(ServerProcess, "fork", fork_and_fall_behind)
    lab.write("hook.py", "import select, sys\nprint(bool(select.select([sys.stdin], [], [], 0)[0]))\n")
    with turns(lab, f"{PYTHON} hook.py") as take:
        warm = take("a")
    assert warm.warm_hooks
    assert outputs(warm) == ["True"]
