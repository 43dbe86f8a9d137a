"""Our end of one jail. The other end is the process in `warden/`."""

import itertools
import marshal
import os
import select
import signal
import socket
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from hookreplay.errors import HookreplayError, describe
from hookreplay.sandbox.back_ends import Mount, Sandbox
from hookreplay.sandbox.warden import messages
from hookreplay.system import process
from hookreplay.system.launcher import Request, Started, Streams

# Not a virtual environment's, which may lie in the project that the jail hides.
PYTHON = os.path.realpath(getattr(sys, "_base_executable", sys.executable))
_SOURCE_FOLDER = str(Path(__file__).resolve().parent)
_SERVE = "import sys; sys.path.append(sys.argv[1]); from warden.serving import serve; serve()"
WARDENS_FILES = (_SOURCE_FOLDER, PYTHON, os.path.realpath(sys.base_prefix))
"""What a jail must show for its warden to start."""
# A request takes well under a second, even on a loaded machine. A warden that is silent for this long was stopped.
_PATIENCE_SECONDS = 60
_COMPLAINT_BYTES = 4096
# It may hold a path.
_EXIT_REPORT_BYTES = 65536


class JailFailed(HookreplayError):
    """The jail could not be made, or its warden has gone. Nothing that ran in it can be relied on."""


@dataclass(frozen=True)
class Refusals:
    """What a jail kept from hooks during one event, by the `pid` of what was started for each hook."""

    writes: dict[int, list[str]] = field(default_factory=dict)
    offline: dict[int, list[list[str]]] = field(default_factory=dict)
    """The program and the arguments of each process that sought a server in vain."""
    missed: dict[int, list[str]] = field(default_factory=dict)
    """The paths that were looked for and not there, if the jail notes those."""


class LastingJail:
    """Runs any number of hooks, for one thread at a time. It is made when it is first needed."""

    def __init__(
        self,
        sandbox: Sandbox,
        mounts: Sequence[Mount],
        programs: Sequence[str] = (),
        unreported: Sequence[str] = (),
        notes_misses: bool = False,
    ) -> None:
        """`programs` must stay visible. In the `unreported` folders, a refused write is no news.

        With `notes_misses`, every look at a file waits for the watcher, which makes hooks several times slower.
        """
        self._notes_misses = notes_misses
        self._sandbox = sandbox
        self._mounts = mounts
        self._programs = programs
        self._unreported = unreported
        self._warden: _Warden | None = None
        self._mount_ends = _encoded([path for mount in mounts for path in (mount.source, mount.seen_at)])
        self._files_at_start = None
        self._numbers = itertools.count(1)
        self._unsettled: set[int] = set()
        """The numbers of the processes of which the warden may have more to tell."""
        self.processes = 0
        """How many have run in it. It stays 0 where no watcher counts them."""

    def start(self, request: Request, streams: Streams) -> Started:
        warden = self._warden or self._open()
        env = dict(map(_encoded_variable, request.env.items()))
        number = next(self._numbers)
        self._unsettled.add(number)
        exit_reader, exit_writer = os.pipe()
        try:
            arguments = (number, _encoded(request.argv), os.fsencode(request.cwd), env)
            warden.tell("start", *arguments, descriptors=[*streams, exit_writer])
        except BaseException:
            os.close(exit_reader)
            raise
        finally:
            os.close(exit_writer)
        return _JailedProcess(warden, number, exit_reader, self._settle)

    def end_event(self) -> Refusals:
        """Ends the processes that hooks left behind."""
        if self._warden is None or not self._unsettled:
            return Refusals()
        writes, offline, missed, ended, running = self._warden.ask("end_event")
        self._unsettled = set(running)
        self.processes += ended
        return Refusals(
            writes={pid: _decoded(paths) for pid, paths in writes.items()},
            offline={pid: list(map(_decoded, commands)) for pid, commands in offline.items()},
            missed={pid: _decoded(sorted(paths)) for pid, paths in missed.items()},
        )

    def close_if_stale(self) -> None:
        """A mount is lost once either of its ends has been removed, even if a new folder stands in its place."""
        if self._warden and self._warden.ask("identify", self._mount_ends) != self._files_at_start:
            self.close()

    def close(self) -> None:
        """Ends every process in it."""
        warden, self._warden = self._warden, None
        if warden:
            warden.close()

    def _settle(self, number: int, processes: int) -> None:
        self._unsettled.discard(number)
        self.processes += processes

    def _open(self) -> "_Warden":
        sandbox = self._sandbox
        before = sandbox.command_before(self._mounts, self._programs)
        warden = self._warden = _Warden([*before, PYTHON, "-I", "-S", "-c", _SERVE, _SOURCE_FOLDER])
        mounts = {os.fsencode(mount.seen_at): mount.is_writable for mount in self._mounts}
        try:
            settings = (
                mounts,
                _encoded(self._unreported),
                sandbox.uses_landlock,
                sandbox.is_watched,
                self._notes_misses,
            )
            warden.ask("confine", *settings)
        except OSError as error:
            self.close()
            raise JailFailed(error.strerror or str(error)) from None
        self._files_at_start = warden.ask("identify", self._mount_ends)
        return warden


class _Warden:
    """The running process, and the socket over which it takes requests."""

    def __init__(self, argv: Sequence[str]) -> None:
        self._channel, far_end = socket.socketpair()
        self._complaints, writer = os.pipe()
        streams = Streams(far_end.fileno(), writer, writer)
        try:
            self._process = process.NewProcess(argv, "/", loader_variables(), streams)
        except OSError as error:
            self._channel.close()
            os.close(self._complaints)
            raise JailFailed(f"{argv[0]}: {error.strerror}") from None
        finally:
            far_end.close()
            os.close(writer)

    def tell(self, method: str, *arguments: Any, descriptors: Sequence[int] = ()) -> None:
        """Calls that method of `warden.serving.Warden`, and does not wait for it."""
        try:
            messages.send(self._channel, (method, *arguments), descriptors)
        except OSError:
            raise self._failure() from None

    def ask(self, method: str, *arguments: Any) -> Any:
        """Calls the method, and returns or raises what it does."""
        self.tell(method, *arguments)
        try:
            if not _is_readable(self._channel.fileno(), _PATIENCE_SECONDS):
                raise EOFError
            (outcome, value), _ = messages.receive(self._channel)
        except (OSError, EOFError):
            raise self._failure() from None
        if outcome == "raised":
            raise _error_of(*value)
        return value

    def close(self) -> None:
        self._channel.close()
        # The pipe closes as it exits, which it does once it has ended the hooks.
        _is_readable(self._complaints, _PATIENCE_SECONDS)
        os.close(self._complaints)
        self._complaints = -1
        self._process.end()

    def _failure(self) -> JailFailed:
        """The cause is the last line that it printed."""
        printed = ""
        if self._complaints >= 0 and _is_readable(self._complaints, 0):
            printed = os.fsdecode(os.read(self._complaints, _COMPLAINT_BYTES))
        return JailFailed(printed.strip().rpartition("\n")[2] or "the sandbox ended unexpectedly")


class _JailedProcess(Started):
    """Its `pid` is the number by which the jail knows it."""

    def __init__(self, warden: _Warden, number: int, exit_pipe: int, settle: Callable[[int, int], None]) -> None:
        """`settle` gets that number and a count of processes, if the warden has nothing else to tell."""
        self.pid = number
        self.exit_signal = exit_pipe
        self._warden = warden
        self._settle = settle
        self._report: dict[str, Any] | None = None

    def has_exited(self) -> bool:
        return self._report is not None or _is_readable(self.exit_signal, 0)

    def end(self) -> int:
        try:
            if not self.has_exited() or self._read_report().get("has_left_a_group"):
                # A jail that has gone has taken its processes with it.
                with suppress(JailFailed):
                    self._warden.ask("kill_group", self.pid)
            report = self._read_report()
        finally:
            os.close(self.exit_signal)
        if "processes" in report:
            self._settle(self.pid, report["processes"])
        if "start_error" in report:
            self.start_error = describe(_error_of(*report["start_error"]))
        return int(report.get("code", -signal.SIGKILL))

    def _read_report(self) -> dict[str, Any]:
        """Waits for it. It is empty if the warden has gone."""
        if self._report is None:
            data = os.read(self.exit_signal, _EXIT_REPORT_BYTES)
            self._report = marshal.loads(data) if data else {}
        return self._report


def _error_of(number: int | None, cause: str, file: bytes | None) -> OSError:
    return OSError(number, cause, file and os.fsdecode(file))


def loader_variables() -> dict[str, str]:
    """What some builds of Python need to start. A warden gets no more, since hooks can read its environment."""
    return {name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ}


def _is_readable(descriptor: int, within_seconds: float) -> bool:
    poll = select.poll()
    poll.register(descriptor, select.POLLIN)
    return bool(poll.poll(within_seconds * 1000))


def _encoded(texts: Sequence[str]) -> list[bytes]:
    """The warden has no locale, so it is given bytes."""
    return list(map(os.fsencode, texts))


@lru_cache(maxsize=1024)
def _encoded_variable(variable: tuple[str, str]) -> tuple[bytes, bytes]:
    """Cached, since nearly all of them are the same in every run."""
    name, value = variable
    return os.fsencode(name), os.fsencode(value)


def _decoded(texts: Sequence[bytes]) -> list[str]:
    return list(map(os.fsdecode, texts))
