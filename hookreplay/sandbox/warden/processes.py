"""The warden's children: starting them, and ending them with all that they leave behind."""

import errno
import os
import signal
from collections.abc import Callable, Sequence
from contextlib import suppress

from hookreplay.system.capturing import all_pids, exit_signal_of
from hookreplay.system.requests import Request, Streams

# Linux lists the children of each thread, and gives orphans to the first.
_CHILDREN = f"/proc/self/task/{os.getpid()}/children"
_IGNORED_BY_PYTHON = (signal.SIGPIPE, signal.SIGXFSZ)


class Children:
    """Knows which of the warden's children it has started. Any other is an orphan that a hook has left."""

    def __init__(self, kill: Callable[[int, int], None]) -> None:
        self.kill = kill
        self.running: set[int] = set()

    def spawn(self, request: Request, streams: Streams) -> "_Process":
        pid = _spawn(request.argv, request.cwd, request.env, streams)
        self.running.add(pid)
        return _Process(pid, self)

    def leftovers(self) -> list[str]:
        """Returns the processes that hooks have left behind, and that are still alive."""
        if not os.path.exists(_CHILDREN):
            return all_pids()
        # A process that ends hands its children on before it can be reaped, so the list is read anew after that.
        while orphans := _all_children() - self.running:
            if not all(os.waitpid(orphan, os.WNOHANG)[0] for orphan in orphans):
                return _with_descendants(orphans)
        return []

    def end_orphans(self) -> None:
        """The children of each become orphans in their turn."""
        while orphans := _all_children() - self.running:
            for orphan in orphans:
                self.kill(orphan, signal.SIGKILL)
                os.waitpid(orphan, 0)


class _Process:
    """A child in a session of its own."""

    def __init__(self, pid: int, children: Children) -> None:
        self.pid = pid
        self.exit_signal = exit_signal_of(pid)
        self._children = children
        self._status: int | None = None

    def has_exited(self) -> bool:
        if self._status is None:
            pid, status = os.waitpid(self.pid, os.WNOHANG)
            if pid:
                self._status = status
        return self._status is not None

    def end(self) -> int:
        if self.exit_signal >= 0:
            os.close(self.exit_signal)
        with suppress(ProcessLookupError, PermissionError):
            # The group is mostly empty. Signal 0 shows that without a wait for the watcher.
            os.killpg(self.pid, 0)
            self._children.kill(-self.pid, signal.SIGKILL)
        if self._status is None:
            self._status = os.waitpid(self.pid, 0)[1]
        self._children.running.discard(self.pid)
        return os.waitstatus_to_exitcode(self._status)


def _spawn(argv: Sequence[str], cwd: str, env: dict[str, str], streams: Streams) -> int:
    """Does what `subprocess.Popen` would, which takes longer over its arguments than the quickest hooks take to run."""
    # No other thread uses a relative path.
    os.chdir(cwd)
    try:
        program = argv[0]
        if "/" not in program:
            paths = [os.path.join(folder, program) for folder in env.get("PATH", os.defpath).split(os.pathsep)]
            program = next((path for path in paths if os.access(path, os.X_OK) and os.path.isfile(path)), "")
        if not program:
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), argv[0])
        actions = [(os.POSIX_SPAWN_DUP2, stream, number) for number, stream in enumerate(streams)]
        return os.posix_spawn(program, list(argv), env, file_actions=actions, setsid=True, setsigdef=_IGNORED_BY_PYTHON)
    finally:
        os.chdir("/")


def _all_children() -> set[int]:
    try:
        with open(_CHILDREN, "rb", buffering=0) as children:
            return set(map(int, children.read().split()))
    except FileNotFoundError:
        return set()


def _with_descendants(pids: set[int]) -> list[str]:
    found = list(map(str, pids))
    # The list grows while it is read.
    for pid in found:
        with suppress(OSError):
            for thread in os.listdir(f"/proc/{pid}/task"):
                with open(f"/proc/{pid}/task/{thread}/children") as children:
                    found += children.read().split()
    return found
