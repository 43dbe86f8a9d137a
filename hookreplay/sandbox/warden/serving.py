"""Doing what hookreplay asks. Stdin is a socket, on which each request names a method of `Warden` and its arguments."""

import errno
import os
import signal
import socket
import sys
from _thread import start_new_thread
from collections.abc import Callable, Sequence
from contextlib import suppress
from queue import SimpleQueue

from . import messages

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Linux lists the children of each thread, and gives orphans to the first.
_ORPHANS = f"/proc/self/task/{os.getpid()}/children"
_IGNORED_BY_PYTHON = (signal.SIGPIPE, signal.SIGXFSZ)


def serve() -> None:
    """Runs until hookreplay hangs up, or is killed. No hook outlives that."""
    channel = socket.socket(fileno=0)
    warden = Warden()
    try:
        while True:
            (method, *arguments), descriptors = messages.receive(channel)
            try:
                reply = ("returned", getattr(warden, method)(*arguments, *descriptors))
            except OSError as error:
                reply = ("raised", (error.errno, error.strerror or str(error), error.filename))
            except ValueError as error:
                reply = ("raised", (None, str(error), None))
            messages.send(channel, reply)
    except (EOFError, ConnectionError):
        warden.end_all()
        os._exit(0)


class Warden:
    """Linux restricts one thread at a time. So one confined thread starts the hooks, and the others stay free."""

    def __init__(self) -> None:
        self._running: set[int] = set()
        self._refused: dict[int, list[bytes]] = {}
        self._offline: dict[int, set[tuple[bytes, ...]]] = {}
        self._missed: dict[int, set[bytes]] = {}
        self._ended: list[int] = []
        self._tasks: SimpleQueue[Callable[[], Any]] = SimpleQueue()
        self._outcomes: SimpleQueue[Any] = SimpleQueue()
        start_new_thread(self._work, ())

    def confine(
        self,
        mounts: dict[bytes, bool],
        unreported: list[bytes],
        uses_landlock: bool,
        is_watched: bool,
        notes_misses: bool,
    ) -> None:
        """Adds the restrictions that the program around the warden has not made already."""
        if sys.platform != "linux":
            return
        from . import confining
        from .watching import Watcher

        confining.adopt_orphans()
        self._in_confined_thread(confining.give_up_privileges)
        if uses_landlock:
            writable = [folder for folder, is_writable in mounts.items() if is_writable]
            self._in_confined_thread(lambda: confining.write_only_in(writable))
        if is_watched:
            listener = self._in_confined_thread(lambda: confining.filter_system_calls(not uses_landlock, notes_misses))
            watcher = Watcher(mounts, unreported)
            self._refused = watcher.refused
            self._offline = watcher.offline
            self._missed = watcher.missed
            self._ended = watcher.ended
            start_new_thread(watcher.watch, (listener,))
        else:
            self._in_confined_thread(confining.refuse_unix_sockets)

    def start(self, argv: list[bytes], cwd: bytes, env: dict[bytes, bytes], *descriptors: int) -> int:
        """Returns the new process's id. The descriptors are its three streams, and a pipe for its exit code."""
        *streams, exit_pipe = descriptors
        try:
            for descriptor in descriptors:
                os.set_inheritable(descriptor, False)
            pid: int = self._in_confined_thread(lambda: _spawn(argv, cwd, env, streams))
        except (OSError, ValueError):
            os.close(exit_pipe)
            raise
        finally:
            for stream in streams:
                os.close(stream)
        self._running.add(pid)
        start_new_thread(self._report_exit, (pid, exit_pipe))
        return pid

    def kill_group(self, leader: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)

    def end_event(self) -> tuple[dict[int, list[bytes]], dict[int, set[tuple[bytes, ...]]], dict[int, set[bytes]], int]:
        """Ends what the hooks have detached. Returns what the watcher has noted since the last call."""
        self._end_orphans()
        noted = dict(self._refused), dict(self._offline), dict(self._missed), len(self._ended)
        self._ended.clear()
        self._refused.clear()
        self._offline.clear()
        self._missed.clear()
        return noted

    def identify(self, paths: Sequence[bytes]) -> list[tuple[int, int] | None]:
        """Tells which file each path leads to in here."""
        identities: list[tuple[int, int] | None] = []
        for path in paths:
            try:
                status = os.lstat(path)
                identities.append((status.st_dev, status.st_ino))
            except OSError:
                identities.append(None)
        return identities

    def end_all(self) -> None:
        for leader in list(self._running):
            self.kill_group(leader)
        while self._running:
            os.sched_yield()
        self._end_orphans()

    def _end_orphans(self) -> None:
        """The children of each become orphans in their turn."""
        while orphans := _orphans():
            for orphan in orphans:
                os.kill(orphan, signal.SIGKILL)
                os.waitpid(orphan, 0)

    def _report_exit(self, pid: int, exit_pipe: int) -> None:
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        self._running.discard(pid)
        report = b"%d" % code
        if _is_empty(group=pid):
            report += messages.LEFT_NOTHING
        with suppress(BrokenPipeError):
            os.write(exit_pipe, report)
        os.close(exit_pipe)

    def _in_confined_thread(self, task: "Callable[[], Any]") -> "Any":
        self._tasks.put(task)
        outcome = self._outcomes.get()
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def _work(self) -> None:
        while True:
            task = self._tasks.get()
            try:
                self._outcomes.put(task())
            except Exception as error:
                self._outcomes.put(error)


def _spawn(argv: list[bytes], cwd: bytes, env: dict[bytes, bytes], streams: Sequence[int]) -> int:
    """Does what `subprocess.Popen` would, which takes longer over its arguments than the quickest hooks take to run."""
    # No other thread uses a relative path.
    os.chdir(cwd)
    try:
        program = argv[0]
        if b"/" not in program:
            paths = [os.path.join(os.fsencode(folder), program) for folder in os.get_exec_path(env)]  # type: ignore
            program = next((path for path in paths if os.access(path, os.X_OK) and os.path.isfile(path)), b"")
        if not program:
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), argv[0])
        actions = [(os.POSIX_SPAWN_DUP2, stream, number) for number, stream in enumerate(streams)]
        return os.posix_spawn(program, argv, env, file_actions=actions, setsid=True, setsigdef=_IGNORED_BY_PYTHON)
    finally:
        os.chdir("/")


def _is_empty(group: int) -> bool:
    try:
        os.killpg(group, 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


def _orphans() -> list[int]:
    try:
        with open(_ORPHANS, "rb", buffering=0) as children:
            return list(map(int, children.read().split()))
    except FileNotFoundError:
        return []
