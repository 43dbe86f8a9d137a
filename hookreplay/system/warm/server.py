"""Our end of one interpreter that forks. The other end, and the messages, are in `resident/serving.py`."""

import marshal
import os
import select
import signal
import socket
import sys
from contextlib import suppress

from hookreplay.support.launcher_notes import without_chatter
from hookreplay.system.requests import Request, Started, Starter, Stopped, Streams

# The newest that every Python 3 reads.
_MARSHAL_VERSION = 4
_REPLY_BYTES = 65536
_CHATTER_BYTES = 65536
# Far more than Python needs to start, even on a loaded machine. After that the hook runs cold.
_PATIENCE_SECONDS = 20


class ServerGone(Exception):
    """The server has ended, or does not answer."""


class ForkDeclined(Exception):
    """A new start would find other surroundings than the server did."""


class ServerProcess:
    """Started by the hook's own command, so that it has the interpreter and the surroundings that the hook would."""

    def __init__(self, request: Request, stop_signal: int, is_jailed: bool) -> None:
        self._is_jailed = is_jailed
        self._request = request
        self._stop_signal = stop_signal
        self._process: Started | None = None
        self.control, self._far_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self.pid = 0
        self.is_open = True
        self._script_path = ""
        self._early_folders: list[str] = []
        """Python looks for a module in these before it looks in its own library."""
        self._needed_folders: list[str] = []
        self._surroundings_at_start: object = None

    def start(self, spawn: Starter) -> None:
        request = self._request
        python_path = request.env.get("PYTHONPATH")
        ours_first = {"PYTHONPATH": os.pathsep.join(filter(None, (request.server_code, python_path)))}
        settings = {
            "script": request.script,
            "cwd": request.cwd,
            "python_path": python_path,
            "variables": _varying(request) | ours_first,
            "is_jailed": self._is_jailed,
        }
        self.control.send(marshal.dumps(settings, _MARSHAL_VERSION))
        reader, writer = os.pipe()
        with open(reader, "rb", buffering=0) as output, open(writer, "wb"):
            with self._far_end:
                streams = Streams(self._far_end.fileno(), writer, writer)
                self._process = spawn(request._replace(env={**request.env, **ours_first}), streams)
                self.pid = self._process.pid
            self._script_path, self._early_folders, late_folders = marshal.loads(self._reply())
            self._needed_folders = [request.cwd, *late_folders]
            self._surroundings_at_start = self._surroundings()
            os.set_blocking(reader, False)
            # Each cold run would print that too, and no fork would.
            if without_chatter(os.fsdecode(output.read(_CHATTER_BYTES) or b"")):
                raise ServerGone

    def fork(self, request: Request, streams: Streams) -> "Fork":
        surroundings = self._surroundings()
        if surroundings is None or surroundings != self._surroundings_at_start:
            raise ForkDeclined
        changed = _varying(request).items() - _varying(self._request).items()
        variables = [(os.fsencode(name), os.fsencode(value)) for name, value in changed]
        try:
            socket.send_fds(self.control, [marshal.dumps(variables, _MARSHAL_VERSION)], streams)
        except OSError:
            raise ServerGone from None
        if self._is_jailed:
            return Fork(self, self.pid, group=None)
        pid, _, group = self._reply().partition(b" ")
        if not group:
            # That was the exit code of a fork that had died while it waited.
            raise ServerGone
        return Fork(self, int(pid), int(group))

    def close(self) -> None:
        self.is_open = False
        self.control.close()
        self._far_end.close()
        process, self._process = self._process, None
        if process:
            process.end()

    def _surroundings(self) -> object:
        """Returns what must be as it was at the start, if a fork is to see what a new process would."""
        try:
            # A hook may have put a named pipe there.
            descriptor = os.open(self._script_path, os.O_RDONLY | os.O_NONBLOCK)
            try:
                status = os.fstat(descriptor)
                script = os.readlink(f"/proc/self/fd/{descriptor}"), os.read(descriptor, status.st_size), status.st_mode
            finally:
                os.close(descriptor)
        except OSError:
            return None
        shadowed = list(map(_standard_names_in, self._early_folders))
        return script, shadowed, [os.access(folder, os.F_OK) for folder in self._needed_folders]

    def _reply(self) -> bytes:
        poll = select.poll()
        poll.register(self.control, select.POLLIN)
        poll.register(self._stop_signal, select.POLLIN)
        ready = dict(poll.poll(_PATIENCE_SECONDS * 1000))
        if self._stop_signal in ready:
            raise Stopped
        with suppress(OSError):
            if ready and (reply := self.control.recv(_REPLY_BYTES)):
                return reply
        raise ServerGone


class Fork:
    """One run. Without a group it is in a jail, which ends what the run leaves behind."""

    def __init__(self, server: ServerProcess, pid: int, group: int | None) -> None:
        self.pid = pid
        self.exit_signal = server.control.fileno()
        self._server = server
        self._group = group
        self._code: int | None = None
        self._is_lost = False

    @property
    def is_doubtful(self) -> bool:
        """Around a cold run there may be a shell or a jail, which tells of a signal in its own way."""
        return self._is_lost or (self._code or 0) < 0

    def has_exited(self) -> bool:
        if self._code is None and not self._is_lost:
            try:
                self._code = int(self._server.control.recv(_REPLY_BYTES, socket.MSG_DONTWAIT))
            except BlockingIOError:
                return False
            except (OSError, ValueError):
                self._is_lost = True
        return True

    def end(self) -> int:
        if self._group is not None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._group, signal.SIGKILL)
        if self._code is not None:
            return self._code
        if self._group is not None:
            # It may not have joined its group yet.
            with suppress(ProcessLookupError, PermissionError):
                os.kill(self.pid, signal.SIGKILL)
        self._server.close()
        return -signal.SIGKILL


def _standard_names_in(folder: str) -> frozenset[str] | None:
    """Returns the modules of Python's own library that have a namesake there. None if it cannot be listed."""
    try:
        return sys.stdlib_module_names.intersection([name.partition(".")[0] for name in os.listdir(folder)])
    except OSError:
        return None


def _varying(request: Request) -> dict[str, str]:
    return {name: request.env[name] for name in request.varying if name in request.env}
