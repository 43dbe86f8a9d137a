"""Finding a sandbox that works on this machine. Each must prove that before any hook is trusted to it."""

import functools
import os
import shutil
import socket
import sys
import threading
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from hookreplay.errors import HookreplayError, NoSandbox
from hookreplay.sandbox.back_ends import Bubblewrap, Landlock, Mount, Sandbox, SandboxExec
from hookreplay.sandbox.jail import PYTHON, LastingJail, loader_variables
from hookreplay.system.requests import Request
from hookreplay.system.scratch import scratch_folder

_BY_PLATFORM: dict[str, tuple[Sandbox, ...]] = {
    # A process can have only one watcher, and some containers have taken that place.
    "linux": (Bubblewrap(), Landlock(), Bubblewrap(is_watched=False)),
    "darwin": (SandboxExec(),),
}
# It prints the names of the attempts that succeed.
_TRIAL = """\
import _socket, os, sys
inside, outside, port = sys.argv[1:]
attempts = {
    "inside": lambda: (open(inside, "w").close(), os.chmod(inside, 0o700)),
    "write": lambda: open(outside, "a").close(),
    "chmod": lambda: os.chmod(outside, 0o700),
    "socket": lambda: _socket.socket().connect(("127.0.0.1", int(port))),
}
for name, attempt in attempts.items():
    try:
        attempt()
        print(name)
    except OSError:
        pass
"""
_ESCAPES = {"write": "write outside", "chmod": "change a file's mode outside", "socket": "use the network"}
_TRIAL_SECONDS = 60
_FINDING = threading.Lock()


def find_sandbox() -> Sandbox:
    """The best one that works. Raises NoSandbox, with the reason for each, if none does."""
    with _FINDING:
        return _first_that_works(_BY_PLATFORM.get(sys.platform, ()), shutil.which("bwrap"))


def begin_finding() -> None:
    """Starts the proof in the background, so that `find_sandbox` can answer sooner. Only that reports a failure."""

    def find() -> None:
        with suppress(HookreplayError, OSError):
            find_sandbox()

    threading.Thread(target=find).start()


@functools.cache
def _first_that_works(candidates: Sequence[Sandbox], bubblewrap_program: str | None) -> Sandbox:
    """The answer holds for as long as PATH leads to the same program."""
    reasons: dict[str, str] = {}
    for sandbox in candidates:
        try:
            prove(sandbox)
        except HookreplayError as error:
            reasons.setdefault(sandbox.name, f"{sandbox.name}: {error}{sandbox.remedy()}")
        else:
            return sandbox
    causes = ". ".join(reasons.values()) or f"There is none for {sys.platform}"
    raise NoSandbox(
        f"hooks run in a sandbox, and none works here. {causes}. "
        "To let the hooks reach your files and the network, pass --no-sandbox"
    )


def prove(sandbox: Sandbox) -> None:
    """Raises HookreplayError unless a program runs in it, and can neither write outside nor reach a socket."""
    with scratch_folder() as scratch:
        succeeded = _attempts_that_succeed(sandbox, scratch)
    for attempt, words in _ESCAPES.items():
        if attempt in succeeded:
            raise HookreplayError(f"it let a program {words}")
    if "inside" not in succeeded:
        raise HookreplayError("a program could not write in its own folder")


def _attempts_that_succeed(sandbox: Sandbox, scratch: Path) -> list[str]:
    inside, outside = scratch / "inside", scratch / "outside"
    inside.mkdir()
    outside.touch()
    with ExitStack() as held:
        port = 0
        # Where even we have no network, no hook has.
        with suppress(OSError):
            port = held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
        jail = held.enter_context(closing(LastingJail(sandbox, [Mount(str(inside), str(inside), is_writable=True)])))
        argv = (PYTHON, "-I", "-S", "-c", _TRIAL, str(inside / "file"), str(outside), str(port))
        [capture], _ = jail.run([Request(argv, "/", loader_variables(), b"", False, _TRIAL_SECONDS)])
    if capture.exit_code != 0:
        cause = capture.start_error or os.fsdecode(capture.stderr).strip().rpartition("\n")[2]
        raise HookreplayError(f"a program could not run in it: {cause}")
    return os.fsdecode(capture.stdout).split()
