"""What a hook can and cannot do under each back end. Every call here uses the default options."""

import os
import socket
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

import pytest

from lab import blocks, in_each_sandbox, is_running, on, pre, seen, snapshot, statuses, wait_for

pytestmark = [in_each_sandbox, pytest.mark.usefixtures("sandbox")]
PYTHON = f"{sys.executable} -S"


@pytest.fixture
def outside(lab):
    """A folder of the user's, beside the project."""
    lab.write(lab.root / "outside/file", "precious", mode=0o644)
    return lab.root / "outside"


@pytest.fixture
def public_name():
    name = f"hookreplay-test-{uuid.uuid4().hex}"
    yield name
    assert not [path for folder in ("/tmp", "/var/tmp") for path in Path(folder).glob(f"{name}*")]


@pytest.mark.parametrize(
    "attempt",
    [
        "echo gone >{}/file",
        "touch {}/new",
        "rm -rf {}",
        "mv {}/file taken",
        "chmod -R 777 {}",
        "touch -d 2001-01-01 {}/file",
        "ln -s {}/file link; echo gone >link",
        "cd {}; mkdir new",
    ],
)
def test_a_change_outside_is_refused_and_is_no_match_though_the_hook_hides_the_error(lab, outside, attempt):
    before = os.stat(outside / "file")
    hook = f"({attempt.format(outside)}) 2>&-; echo fine"
    [row] = lab.pair(hook, hook).rows
    assert (row.obstacle, str(outside) in row.reason) == ("refused-write", True)
    assert (os.listdir(outside), os.stat(outside / "file").st_ctime_ns) == (["file"], before.st_ctime_ns)


def test_what_would_fail_anyway_is_no_refusal(lab, outside):
    hook = f"mkdir -p {outside}; rm -f {outside}/absent; echo >/dev/null; echo fine >/dev/stdout"
    assert seen(lab, hook) == ["fine"]


def test_a_hook_can_make_and_run_a_script_in_its_world(lab):
    hook = "mkdir a b; echo 'echo made' >a/script; chmod +x a/script; mv a/script b; b/script"
    assert seen(lab, hook) == ["made"]


def test_a_write_to_a_path_that_a_pack_made_up_is_refused_and_does_not_fail_the_gate(lab):
    lab.write("stamp.py", "import json, sys\nopen(json.load(sys.stdin)['tool_input']['file_path'], 'r+')\n")
    hooks = lab.settings("hooks.json", f"{PYTHON} stamp.py 2>&-; echo $? >&2; exit 2", matcher="Write|Edit")
    report = lab.cli("--fleet", hooks, "--dispatcher", hooks, "--pack=files", "--no-search", "--json-out=-").stdout
    assert "/etc/passwd" in report and "refused-write" not in report


@pytest.mark.parametrize("family", [socket.AF_INET, socket.AF_UNIX])
def test_no_server_outside_can_be_reached(lab, monkeypatch, outside, family):
    # A socket's path must be short.
    monkeypatch.chdir(outside)
    with socket.socket(family) as server:
        server.bind(("127.0.0.1", 0) if family == socket.AF_INET else "daemon")
        server.listen()
        monkeypatch.chdir(lab.project)
        connect = f"socket.socket({int(family)}).connect({server.getsockname()!r})"
        lab.write("call.py", f"import os, socket\nos.chdir('{outside}')\n{connect}")
        hook = f"{PYTHON} call.py 2>&- && echo reached || echo kept in"
        assert seen(lab, hook) == ["kept in"]
        assert seen(lab, hook, sandbox=False) == ["reached"]


def test_a_hook_can_talk_to_itself_over_a_socket_in_its_world(lab):
    talk = "import socket; a = socket.socket(1); a.bind('s'); a.listen(); print(socket.socket(1).connect_ex('s'))"
    assert seen(lab, f'{PYTHON} -c "{talk}"') == ["0"]


def test_a_hook_can_end_its_own_processes_and_none_of_the_users(lab):
    with subprocess.Popen(["sleep", "60"]) as users:
        try:
            hook = f"kill {users.pid} $PPID 2>&-; sleep 60 & kill $!; wait $! 2>&-; echo $?"
            assert seen(lab, hook) == ["143"]
            assert users.poll() is None
        finally:
            users.kill()


def test_root_has_no_capabilities(lab):
    assert seen(lab, "grep CapEff /proc/self/status") == [f"CapEff:\t{'0' * 16}"]


def test_a_detached_process_ends_with_its_event(lab):
    lab.record(pre("leave"), pre("look"))
    leave = "setsid sh -c 'echo $$ >pid; exec sleep 60' >&- 2>&- & until [ -s pid ]; do sleep 0.01; done"
    hook = f"{on('leave', leave)}; kill -0 $(cat pid) 2>&- && echo there || echo gone"
    assert seen(lab, hook) == ["there", "gone"]


def test_a_killed_run_takes_its_hooks_with_it(lab):
    lab.record(pre())
    hook = "echo $$ >pid; exec sleep 60"

    def pids():
        return "".join(path.read_text() for path in lab.tmp.glob("*/*/work/*/pid")).strip()

    argv = lab.argv("--payload-dir", lab.payloads, "--fleet", hook, "--dispatcher", hook, "--no-search")
    with subprocess.Popen(argv) as run:
        wait_for(pids)
        run.kill()
    wait_for(lambda: not is_running(pids()))


@pytest.mark.parametrize(
    "state", ["f=/tmp/{}", 'd=/tmp; f="$d/{}"', "n={}; f=/tmp/$n", "f=/tmp/{}-$((1 + 1))", "f=/var/tmp/{}"]
)
def test_each_side_has_its_own_tmp_for_a_conversation(lab, public_name, state):
    lab.record(pre("one"), pre("two"), pre("other", "another"))
    lab.write("hook.sh", f"{state.format(public_name)}\n[ -e $f ] && {{ {blocks()}; }}\ntouch $f")
    report = lab.pair("sh hook.sh", "sh hook.sh")
    assert statuses(report) == ["match"] * 3
    assert [row.fleet.block for row in report.rows] == [False, True, False]


def test_find_sees_what_a_hook_left_in_tmp(lab, public_name):
    hook = f"touch /tmp/{public_name}; find /tmp -maxdepth 1 -name {public_name}"
    assert seen(lab, hook) == [f"/tmp/{public_name}"]


def test_a_path_in_tmp_is_shown_as_the_hook_spelled_it(lab, public_name):
    assert seen(lab, f"echo /tmp/{public_name}") == [f"/tmp/{public_name}"]


def test_a_guard_that_allows_tmp_sees_the_payloads_tmp_as_its_own(lab):
    lab.record(pre("rm /tmp/x"), pre("rm /etc/x"))
    assert seen(lab, 'case $(cat) in *"rm /tmp/"*) echo fine;; *) echo no;; esac') == ["fine", "no"]


def test_a_script_under_tmp_still_runs(lab):
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        Path(folder, "hook.sh").write_text("echo ran")
        assert seen(lab, f"sh {folder}/hook.sh") == ["ran"]


def test_the_real_project_stays_as_it_is_even_where_a_hook_puts_its_path_together(lab):
    lab.write("file", "precious")
    before = snapshot(lab.project)
    hook = f"rm $(echo {str(lab.project)[::-1]} | rev)/file"
    lab.pair(hook, hook)
    assert snapshot(lab.project) == before


def test_a_hook_that_wrecks_its_world_spoils_no_later_conversation(lab):
    lab.record(pre("havoc"), pre("look", "another"))
    lab.write("file", "here")
    wreck = 'rm -rf "$HOOKREPLAY_WORLD"/work "$TMPDIR" 2>&-; exit 0'
    hook = f"{on('havoc', wreck)}; cat file"
    assert seen(lab, hook, jobs=1) == ["", "here"]


def test_no_datagram_reaches_a_socket_outside(lab, monkeypatch, outside):
    # A socket's path must be short.
    monkeypatch.chdir(outside)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as server:
        server.bind("daemon")
        monkeypatch.chdir(lab.project)
        send = "socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM).sendto(b'hello', 'daemon')"
        lab.write("send.py", f"import os, socket\nos.chdir('{outside}')\n{send}")
        hook = f"{PYTHON} send.py 2>&- && echo reached || echo kept in"
        assert seen(lab, hook) == ["kept in"]
        assert seen(lab, hook, sandbox=False) == ["reached"]


@pytest.mark.parametrize(("text", "cause"), [(None, "No such file"), ("no first line", "Exec format error")])
def test_a_program_that_cannot_be_executed_fails_at_once(lab, text, cause):
    program = lab.project / "program"
    if text:
        lab.write(program, text)
    hook = {"command": str(program), "args": []}
    lab.record(pre())
    row = lab.replay(lab.settings("old.json", hook), lab.settings("new.json", "true")).rows[0]
    assert (row.obstacle, cause in row.reason) == ("cannot-start", True)
