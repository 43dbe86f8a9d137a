"""Doing what hookreplay asks. Stdin is a socket, on which each request names a method of `Warden` and its arguments."""

import errno
import marshal
import os
import select
import signal
import socket
import sys
from _thread import allocate_lock, start_new_thread
from collections.abc import Sequence
from contextlib import suppress

from . import messages
from .notes import Notes
from .system_calls import UNWATCHED_EXIT_CODE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Linux lists the children of each thread, and gives orphans to the first.
_CHILDREN = f"/proc/self/task/{os.getpid()}/children"
_IGNORED_BY_PYTHON = (signal.SIGPIPE, signal.SIGXFSZ)
_SIGNALS_AT_ONCE = 512


def serve() -> None:
    """Runs until hookreplay hangs up, or is killed. No hook outlives that."""
    warden = Warden()
    try:
        _answer_requests(warden)
    except (EOFError, ConnectionError):
        pass
    except BaseException as error:
        print(repr(error), file=sys.stderr, flush=True)
    finally:
        warden.end_all()
        os._exit(UNWATCHED_EXIT_CODE)


def _answer_requests(warden: "Warden") -> None:
    """One thread does it all, since a hand-over between threads costs a tenth of what a small hook does."""
    channel = socket.socket(fileno=0)
    exits = _pipe_for_exits()
    poll = select.poll()
    poll.register(channel, select.POLLIN)
    poll.register(exits, select.POLLIN)
    while True:
        for descriptor, _ in poll.poll():
            if descriptor == exits:
                os.read(exits, _SIGNALS_AT_ONCE)
                warden.report_exits()
                continue
            (method, *arguments), descriptors = messages.receive(channel)
            if method == "start":
                # Its answer goes into a pipe of its own, when the process has ended.
                warden.start(*arguments, *descriptors)
                continue
            try:
                reply = ("returned", getattr(warden, method)(*arguments))
            except OSError as error:
                reply = ("raised", _plain(error))
            messages.send(channel, reply)


def _pipe_for_exits() -> int:
    """Returns a descriptor that can be read whenever a child has ended."""
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda number, frame: None)
    return reader


class Warden:
    """Starts hooks and ends them. hookreplay knows each by a number of its own, so it need not wait for an id."""

    def __init__(self) -> None:
        self._exit_pipes: dict[int, int] = {}
        """By the id of each process that is still running."""
        self._numbers: dict[int, int] = {}
        """By the id of each process that is running, or has run during this event."""
        self._notes = Notes()
        self._kill = os.kill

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

        self._kill = confining.kill
        listeners: list[int] = []
        has_listener = allocate_lock()
        has_listener.acquire()

        def watch() -> None:
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
            has_listener.acquire()
            Watcher(mounts, unreported, self._notes).watch(listeners[0])

        if is_watched:
            # Linux restricts a thread and those that it starts later, so this one stays free.
            start_new_thread(watch, ())
        confining.adopt_orphans()
        confining.give_up_privileges()
        if uses_landlock:
            confining.write_only_in([folder for folder, is_writable in mounts.items() if is_writable])
        if is_watched:
            listeners.append(confining.filter_system_calls(not uses_landlock, notes_misses))
            has_listener.release()
        else:
            confining.refuse_unix_sockets()

    def start(self, number: int, argv: list[bytes], cwd: bytes, env: dict[bytes, bytes], *descriptors: int) -> None:
        """The descriptors are the process's three streams, and a pipe for the report on its end."""
        *streams, exit_pipe = descriptors
        for descriptor in descriptors:
            os.set_inheritable(descriptor, False)
        try:
            pid = _spawn(argv, cwd, env, streams)
        except (OSError, ValueError) as error:
            _send_report(exit_pipe, {"start_error": _plain(error)})
        else:
            self._exit_pipes[pid] = exit_pipe
            self._numbers[pid] = number
        for stream in streams:
            os.close(stream)

    def report_exits(self) -> None:
        has_children = True
        codes = {}
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                codes[ended[0]] = os.waitstatus_to_exitcode(ended[1])
        except ChildProcessError:
            has_children = False
        for pid in codes.keys() & self._exit_pipes.keys():
            report = {"code": codes[pid], "has_left_a_group": not _is_empty(group=pid)}
            if not has_children and self._notes.has_only_a_count():
                # This spares hookreplay the request to end the event.
                report["processes"] = self._notes.take_count()
                self._numbers.clear()
            _send_report(self._exit_pipes.pop(pid), report)

    def kill_group(self, number: int) -> None:
        for pid, its_number in self._numbers.items():
            if its_number == number:
                with suppress(ProcessLookupError, PermissionError):
                    self._kill(-pid, signal.SIGKILL)

    def end_event(self) -> "tuple[Any, ...]":
        """Ends what the hooks have detached. Returns what the watcher has noted, and the numbers still running."""
        self._end_orphans()
        noted = self._notes.take(self._numbers)
        self._numbers = {pid: self._numbers[pid] for pid in self._exit_pipes}
        return (*noted, list(self._numbers.values()))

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
        while self._exit_pipes:
            pid, _ = self._exit_pipes.popitem()
            self.kill_group(self._numbers[pid])
            os.waitpid(pid, 0)
        self._end_orphans()

    def _end_orphans(self) -> None:
        """The children of each become orphans in their turn."""
        while orphans := _children() - self._exit_pipes.keys():
            for orphan in orphans:
                self._kill(orphan, signal.SIGKILL)
                os.waitpid(orphan, 0)


def _send_report(exit_pipe: int, report: "dict[str, Any]") -> None:
    with suppress(BrokenPipeError):
        os.write(exit_pipe, marshal.dumps(report))
    os.close(exit_pipe)


def _plain(error: Exception) -> "tuple[Any, ...]":
    """Returns the number, the cause and the file."""
    if isinstance(error, OSError):
        return error.errno, error.strerror or str(error), error.filename
    return None, str(error), None


def _spawn(argv: list[bytes], cwd: bytes, env: dict[bytes, bytes], streams: Sequence[int]) -> int:
    """Does what `subprocess.Popen` would, which takes longer over its arguments than the quickest hooks take to run."""
    # No other thread uses a relative path.
    os.chdir(cwd)
    try:
        program = argv[0]
        if b"/" not in program:
            paths = [os.path.join(folder, program) for folder in env.get(b"PATH", os.defpath.encode()).split(b":")]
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


def _children() -> set[int]:
    try:
        with open(_CHILDREN, "rb", buffering=0) as children:
            return set(map(int, children.read().split()))
    except FileNotFoundError:
        return set()
