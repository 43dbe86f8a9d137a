"""What it takes to run hooks' processes. Callers know this interface, and not how a process comes to be."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol


class Stopped(Exception):
    """The launcher was stopped while it ran something."""


class WarmStartFailed(Exception):
    """A warm start went wrong, and may have left its marks. The turn must begin again, in a fresh world."""


class Streams(NamedTuple):
    """The descriptors that a process is given."""

    stdin: int
    stdout: int
    stderr: int


class Started(Protocol):
    """A process, however it came to be."""

    pid: int
    exit_signal: int
    """A descriptor that can be read once it has exited, and that `end` closes. -1 if there is none."""
    start_error: str = ""
    """Why it never ran, if that shows only at its `end`."""

    def has_exited(self) -> bool: ...

    def end(self) -> int:
        """Kills its group, and returns its exit code."""


class Jail(Protocol):
    """Confines processes."""

    def start(self, request: "Request", streams: Streams) -> Started:
        """Starts the request's process inside, in a session of its own."""


@dataclass(frozen=True)
class Request:
    """A process as the agent would start it."""

    argv: tuple[str, ...]
    cwd: str
    env: Mapping[str, str]
    stdin: bytes
    socket: bool
    """Whether stdin is a socket, and not a pipe."""
    timeout: float
    jail: Jail | None = None
    cold: bool = False
    """Whether it must be a new process, even if the launcher has a quicker way."""
    owner: str = ""
    """The world and the side. Nothing that was started for one serves another."""
    varying: tuple[str, ...] = ()
    """The variables that change from run to run, and have no bearing on how a program starts."""
    awaited: str = ""
    """A `NAME=value` of its environment. What it leaves behind with that gets a moment to run, before it is ended."""


@dataclass(frozen=True)
class Capture:
    """What came of a request. A process that could not start is a capture too."""

    stdout: bytes = b""
    stderr: bytes = b""
    exit_code: int | None = None
    """Negative for a signal; None if the process was stopped at a limit."""
    timed_out: bool = False
    flooded: bool = False
    start_error: str = ""
    seconds: float = 0
    pid: int = 0
    """Of the process that was started for it. For a warm run, that is the one from which it was forked."""
    warm: bool = False


class Launcher(Protocol):
    """Runs requests for any number of threads, until it is stopped."""

    stopped: bool

    def run(self, requests: Sequence[Request]) -> list[Capture]:
        """Runs them at once. Each process group has ended when this returns or raises."""

    def await_starts(self) -> None:
        """Returns once the files that this thread has just written can be executed."""

    def stop(self) -> None:
        """Makes every `run`, in any thread, raise Stopped."""

    def close(self) -> None:
        """Frees what the launcher holds, once no thread uses it."""
