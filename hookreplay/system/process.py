"""The one module that starts processes outside a sandbox."""

import os
import signal
import subprocess
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress

from hookreplay.system.capturing import all_pids, exit_signal_of, run_at_once
from hookreplay.system.requests import Capture, Request, Started, Streams


class Spawner:
    """Starts processes for any number of threads, until it is stopped."""

    def __init__(self) -> None:
        self.stop_signal, self._stop_writer = os.pipe()
        """Whoever waits for a process watches this descriptor too, and raises Stopped once it can be read."""
        self._starting: dict[int, threading.Lock] = {}
        self.stopped = False

    def stop(self) -> None:
        self.stopped = True
        os.write(self._stop_writer, b"x")

    def close(self) -> None:
        os.close(self.stop_signal)
        os.close(self._stop_writer)

    def await_starts(self) -> None:
        """Returns once the scripts just written can be executed. A child holds our open files until it execs."""
        for lock in list(self._starting.values()):
            with lock:
                pass

    def spawn(self, request: Request, streams: Streams) -> Started:
        with self._starting.setdefault(threading.get_ident(), threading.Lock()):
            return NewProcess(request.argv, request.cwd, request.env, streams)

    def run(self, requests: Sequence[Request]) -> list[Capture]:
        return run_at_once(requests, [self.spawn] * len(requests), self.stop_signal, all_pids)


class NewProcess:
    """A child of ours, in a session of its own."""

    def __init__(self, argv: Sequence[str], cwd: str, env: Mapping[str, str], streams: Streams) -> None:
        self._process = subprocess.Popen(
            argv,
            stdin=streams.stdin,
            stdout=streams.stdout,
            stderr=streams.stderr,
            cwd=cwd,
            env=env,
            start_new_session=True,
        )
        self.pid = self._process.pid
        self.exit_signal = exit_signal_of(self.pid)

    def has_exited(self) -> bool:
        return self._process.poll() is not None

    def end(self) -> int:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)
        if self.exit_signal >= 0:
            os.close(self.exit_signal)
            self.exit_signal = -1
        return self._process.wait()


def call(
    argv: Sequence[str], env: Mapping[str, str] | None = None, stdin: bytes = b""
) -> subprocess.CompletedProcess[bytes]:
    """For our own tools, such as git; never for a hook."""
    return subprocess.run(argv, input=stdin, env=env, capture_output=True, check=False)


def end_strays(marker: str) -> None:
    """Kills what hooks detached from their process groups, known by `marker` in its environment."""
    wanted = b"\0" + os.fsencode(marker)
    for pid in all_pids():
        with suppress(OSError), open(f"/proc/{pid}/environ", "rb", buffering=0) as environment:
            if wanted in b"\0" + environment.read():
                os.kill(int(pid), signal.SIGKILL)
