"""Feeding processes their input, and collecting their output until they end or reach a limit.

In a sandbox the warden does this, so the module has to load quickly.
"""

import os
import select
import socket
import time
from collections.abc import Sequence
from contextlib import suppress

from hookreplay.errors import describe
from hookreplay.support import limits
from hookreplay.system.requests import Capture, ProcessLister, Request, Started, Starter, Stopped, Streams

_CHUNK = 65536  # A pipe's capacity on Linux.
# Output can still be on its way, through `tee` for one, when the hook itself has exited.
_GRACE = 0.5
# For a background process that is at work. With less, load would decide whether its calls are seen.
_GRACE_WHILE_BUSY = 4
# Where no descriptor signals an exit: short beside the few milliseconds that the quickest hook takes.
_EXIT_POLL = 0.002
_HAS_PROC = os.path.isdir("/proc/self")
# One look at all processes can miss one that is just waking another. Without /proc, time alone must do.
_QUIET_LOOKS = 2 if _HAS_PROC else 50
# Python naps for up to 50 ms at a time while it waits for a child under a time limit.
_QUIET_LOOKS_AFTER_WORK = 30


def run_at_once(
    requests: Sequence[Request], starters: Sequence[Starter], stop_signal: int, leftovers: ProcessLister
) -> list[Capture]:
    """Raises Stopped once the descriptor `stop_signal` can be read. Either way, each process group has ended.

    `leftovers` lists the processes that the hooks may have left running.
    """
    poll = select.poll()
    poll.register(stop_signal, select.POLLIN)
    children: list[_Child] = []
    try:
        for request, starter in zip(requests, starters, strict=True):
            children.append(_Child(request, poll, leftovers))
            children[-1].start(starter)
        while running := [child for child in children if child.is_running()]:
            wait = min(child.next_look() for child in running)
            for descriptor, _ in poll.poll(max(wait, 0) * 1000):
                if descriptor == stop_signal:
                    raise Stopped
                for child in running:
                    child.serve(descriptor)
    finally:
        for child in children:
            child.end()
    return [child.capture for child in children]


def exit_signal_of(pid: int) -> int:
    """Returns a descriptor that can be read once the process has exited. Only Linux has these, and others get -1."""
    try:
        return os.pidfd_open(pid)
    except (AttributeError, OSError):
        return -1


def all_pids() -> list[str]:
    """It is empty on a system without /proc."""
    try:
        return list(filter(str.isdigit, os.listdir("/proc")))
    except OSError:
        return []


class _Child:
    """One running process: feeds its stdin, collects its output, and ends its group at a limit."""

    def __init__(self, request: Request, poll: "select.poll", leftovers: ProcessLister) -> None:
        self._leftovers = leftovers
        self._request = request
        self._poll = poll
        self._open = set[int]()
        self._process: Started | None = None
        self._unsent = memoryview(request.stdin)
        self._started = time.monotonic()
        self._deadline = self._started + request.timeout
        self._exited = 0.0
        self._flooded = False
        self._looks_left = _QUIET_LOOKS if request.awaited else 0
        stdin, self._stdin = _socket_pair() if request.socket else os.pipe()
        (self._stdout, stdout), (self._stderr, stderr) = os.pipe(), os.pipe()
        self._output = {self._stdout: bytearray(), self._stderr: bytearray()}
        self._watch(self._stdin, select.POLLOUT)
        self._watch(self._stdout, select.POLLIN)
        self._watch(self._stderr, select.POLLIN)
        self._exit_signal = -1
        self._streams = Streams(stdin, stdout, stderr)
        # We keep the writing ends open until it exits, so that we wake once and not twice.
        self._held = [stdout, stderr]

    def start(self, starter: Starter) -> None:
        # First, since a fork can be quicker than we are, and some hooks take an empty stdin for no payload.
        os.set_blocking(self._stdin, False)
        self._feed()
        try:
            self._process = starter(self._request, self._streams)
        except (OSError, ValueError) as error:
            self.capture = Capture(exit_code=127, start_error=describe(error))
            return
        finally:
            os.close(self._streams.stdin)
        self._exit_signal = self._process.exit_signal
        if self._exit_signal >= 0:
            self._watch(self._exit_signal, select.POLLIN)

    def is_running(self) -> bool:
        if self._process is None:
            return False
        now = time.monotonic()
        if not self._exited and self._exit_signal not in self._open and self._process.has_exited():
            self._exited, self._deadline = now, now + _GRACE
            self._let_go()
        drained = self._exited and self._open.isdisjoint(self._output)
        if drained and self._looks_left:
            self._deadline = self._exited + _GRACE_WHILE_BUSY
            self._look_at_leftovers()
        if (drained and not self._looks_left) or self._flooded or now >= self._deadline:
            self.end()
        return self._process is not None

    def next_look(self) -> float:
        left = min(self._deadline - time.monotonic(), 3600)
        if self._exited and self._looks_left:
            return min(left, _EXIT_POLL)
        return left if self._exited or self._exit_signal in self._open else min(left, _EXIT_POLL)

    def serve(self, descriptor: int) -> None:
        if descriptor not in self._open:
            return
        if descriptor == self._stdin:
            self._feed()
        elif descriptor != self._exit_signal and (chunk := os.read(descriptor, _CHUNK)):
            self._output[descriptor] += chunk
            self._flooded |= len(self._output[descriptor]) > limits.OUTPUT_BYTES
        else:
            self._close(descriptor)

    def end(self) -> None:
        self._let_go()
        for descriptor in list(self._open):
            self._close(descriptor)
        process, self._process = self._process, None
        if process is None:
            return
        code = process.end()
        kept = _CHUNK if self._flooded else None
        self.capture = Capture(
            stdout=bytes(self._output[self._stdout][:kept]),
            stderr=bytes(self._output[self._stderr][:kept]),
            exit_code=code if self._exited and not self._flooded else None,
            timed_out=not (self._exited or self._flooded),
            flooded=self._flooded,
            seconds=(self._exited or time.monotonic()) - self._started,
            pid=process.pid,
        )

    def _look_at_leftovers(self) -> None:
        pids = self._leftovers()
        if _is_any_busy(pids, self._request.awaited):
            self._looks_left = _QUIET_LOOKS_AFTER_WORK
        elif pids or not _HAS_PROC:
            self._looks_left -= 1
        else:
            self._looks_left = 0

    def _let_go(self) -> None:
        while self._held:
            os.close(self._held.pop())

    def _feed(self) -> None:
        try:
            self._unsent = self._unsent[os.write(self._stdin, self._unsent) :]
        except BlockingIOError:
            return
        except OSError:
            # A hook need not read its stdin.
            self._unsent = self._unsent[:0]
        if not self._unsent:
            self._close(self._stdin)
            # The next descriptor that is opened may get its number.
            self._stdin = -1

    def _watch(self, descriptor: int, events: int) -> None:
        self._open.add(descriptor)
        self._poll.register(descriptor, events)

    def _close(self, descriptor: int) -> None:
        self._open.remove(descriptor)
        self._poll.unregister(descriptor)
        if descriptor != self._exit_signal:
            os.close(descriptor)


def _socket_pair() -> tuple[int, int]:
    one, other = socket.socketpair()
    return one.detach(), other.detach()


def _is_any_busy(pids: Sequence[str], marker: str) -> bool:
    """Tells whether one with `marker` in its environment is running, and not asleep."""
    wanted = b"\0" + os.fsencode(marker) + b"\0"
    for pid in pids:
        with suppress(OSError), open(f"/proc/{pid}/stat", "rb", buffering=0) as status:
            if status.read(_CHUNK).rpartition(b") ")[2][:1] not in (b"R", b"D"):
                continue
            with open(f"/proc/{pid}/environ", "rb", buffering=0) as environment:
                variables = environment.read()
            # It has none for a moment, while it becomes another program.
            if not variables or wanted in b"\0" + variables:
                return True
    return False
