"""What goes into a hook's process, and what comes of it. A warden imports this too, so it has to load quickly."""

from collections.abc import Callable
from typing import NamedTuple, Protocol


class Stopped(Exception):
    """The work was stopped while a process ran."""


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

    def has_exited(self) -> bool: ...

    def end(self) -> int:
        """Kills its group, and returns its exit code."""


class Request(NamedTuple):
    """A process as the agent would start it."""

    argv: tuple[str, ...]
    cwd: str
    env: dict[str, str]
    stdin: bytes
    socket: bool
    """Whether stdin is a socket, and not a pipe."""
    timeout: float
    varying: tuple[str, ...] = ()
    """The variables that change from run to run, and have no bearing on how a program starts."""
    awaited: str = ""
    """A `NAME=value` of its environment. Background processes that have it get a moment to finish."""
    script: str = ""
    """The name of the Python script, if the process may be a fork of a server. The next two are then set as well."""
    server_number: int = 0
    """Requests with the same number may be forks of the same server."""
    server_code: str = ""
    """The folder with the code that makes a server of an interpreter."""


class Capture(NamedTuple):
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


Starter = Callable[[Request, Streams], Started]
"""Starts the request's process in a session of its own."""
ProcessLister = Callable[[], list[str]]
"""Returns the ids of some processes."""
