"""Our end of one jail. The other end is the process in `warden/`."""

import locale
import os
import select
import socket
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hookreplay.errors import HookreplayError
from hookreplay.sandbox.back_ends import Mount, Sandbox
from hookreplay.sandbox.warden import messages
from hookreplay.system import process
from hookreplay.system.requests import Capture, Request, Stopped, Streams, WarmStartFailed

# Not a virtual environment's, which may lie in the project that the jail hides.
PYTHON = os.path.realpath(getattr(sys, "_base_executable", sys.executable))
_PACKAGE = Path(__file__).resolve().parent.parent
_SERVE = "import sys; sys.path.append(sys.argv[1]); from hookreplay.sandbox.warden.serving import serve; serve()"
WARDENS_FILES = (str(_PACKAGE), PYTHON, os.path.realpath(sys.base_prefix))
"""What a jail must show for its warden to start."""
# A warden that is silent for this long, beyond the time limits of its hooks, was stopped.
_PATIENCE_SECONDS = 60
# `poll` accepts about 24 days at most.
_LONGEST_WAIT_SECONDS = 2_000_000
_COMPLAINT_BYTES = 4096


class JailFailed(HookreplayError):
    """The jail could not be made, or its warden has gone. Nothing that ran in it can be relied on."""


@dataclass(frozen=True)
class Watched:
    """What a jail saw during one event. The tables are by the `pid` of each capture."""

    may_have_written: bool = True
    """If it is false, no hook has tried to change any file."""
    refused_writes: dict[int, list[str]] = field(default_factory=dict)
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
        self._mount_ends = [path for mount in mounts for path in (mount.source, mount.seen_at)]
        self._files_at_start = None
        self.processes = 0
        """How many have run in it. It stays 0 where no watcher counts them."""

    def run(self, requests: Sequence[Request], stop_signal: int = -1) -> tuple[list[Capture], Watched]:
        """Runs them at once, and ends all that they leave behind. Raises Stopped once `stop_signal` can be read."""
        warden = self._warden or self._open()
        seconds = sum(request.timeout + _PATIENCE_SECONDS for request in requests)
        try:
            captures, notes = warden.ask("run", list(map(tuple, requests)), seconds=seconds, stop_signal=stop_signal)
        except BaseException:
            # Hanging up is what ends the hooks.
            self.close()
            raise
        self.processes += notes["ended_processes"]
        if captures is None:
            raise WarmStartFailed
        watched = Watched(
            may_have_written=notes["writes"] > 0 or not self._sandbox.is_watched,
            refused_writes={pid: _decoded(paths) for pid, paths in notes["refused"].items()},
            offline={pid: list(map(_decoded, commands)) for pid, commands in notes["offline"].items()},
            missed={pid: _decoded(sorted(paths)) for pid, paths in notes["missed"].items()},
        )
        return [Capture(*fields) for fields in captures], watched

    def close_if_stale(self) -> None:
        """A mount is lost once either of its ends has been removed, even if a new folder stands in its place."""
        if self._warden and self._warden.ask("identify", self._mount_ends) != self._files_at_start:
            self.close()

    def close(self) -> None:
        """Ends every process in it."""
        warden, self._warden = self._warden, None
        if warden:
            warden.close()

    def _open(self) -> "_Warden":
        sandbox = self._sandbox
        warden = self._warden = _Warden(sandbox.command_before(self._mounts, self._programs))
        mounts = {os.fsencode(mount.seen_at): mount.is_writable for mount in self._mounts}
        unreported = list(map(os.fsencode, self._unreported))
        try:
            warden.ask("confine", mounts, unreported, sandbox.uses_landlock, sandbox.is_watched, self._notes_misses)
        except BaseException:
            self.close()
            raise
        self._files_at_start = warden.ask("identify", self._mount_ends)
        return warden


class _Warden:
    """The running process, and the socket over which it takes requests."""

    def __init__(self, command_before: Sequence[str]) -> None:
        # It has to turn a text into the same bytes as we would.
        is_utf8 = sys.getfilesystemencoding() == "utf-8"
        env = {**loader_variables(), "LC_ALL": locale.setlocale(locale.LC_CTYPE)}
        python = [PYTHON, "-I", "-S", "-X", f"utf8={int(is_utf8)}"]
        argv = [*command_before, *python, "-c", _SERVE, str(_PACKAGE.parent)]
        self._channel, far_end = socket.socketpair()
        self._complaints, writer = os.pipe()
        try:
            self._process = process.NewProcess(argv, "/", env, Streams(far_end.fileno(), writer, writer))
        except OSError as error:
            self._channel.close()
            os.close(self._complaints)
            raise JailFailed(f"{argv[0]}: {error.strerror}") from None
        finally:
            far_end.close()
            os.close(writer)

    def ask(self, method: str, *arguments: Any, seconds: float = _PATIENCE_SECONDS, stop_signal: int = -1) -> Any:
        """Calls that method of `warden.serving.Warden`. Any error there ends the warden."""
        try:
            messages.send(self._channel, (method, *arguments))
            ready = _readable([self._channel.fileno(), stop_signal], seconds)
            if stop_signal in ready:
                raise Stopped
            if not ready:
                raise EOFError
            return messages.receive(self._channel)
        except (OSError, EOFError):
            raise JailFailed(self._complaint() or "the sandbox ended unexpectedly") from None

    def close(self) -> None:
        self._channel.close()
        # The pipe closes as it exits, which it does once it has ended the hooks.
        _readable([self._complaints], _PATIENCE_SECONDS)
        os.close(self._complaints)
        self._process.end()

    def _complaint(self) -> str:
        """The last line that it printed."""
        if not _readable([self._complaints], 0):
            return ""
        printed = os.fsdecode(os.read(self._complaints, _COMPLAINT_BYTES))
        return printed.strip().rpartition("\n")[2]


def loader_variables() -> dict[str, str]:
    """What some builds of Python need to start. A warden gets only these and a locale, as hooks can read them."""
    return {name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ}


def _readable(descriptors: Sequence[int], within_seconds: float) -> list[int]:
    """Waits for any of them, and returns those that can be read. -1 stands for none."""
    poll = select.poll()
    for descriptor in descriptors:
        if descriptor >= 0:
            poll.register(descriptor, select.POLLIN)
    return [descriptor for descriptor, _ in poll.poll(min(within_seconds, _LONGEST_WAIT_SECONDS) * 1000)]


def _decoded(texts: Sequence[bytes]) -> list[str]:
    return list(map(os.fsdecode, texts))
