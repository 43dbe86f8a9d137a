"""Taking a copy of stdin while the hook still gets all of it, on the same kind of descriptor."""

from __future__ import annotations

import os
import select
import stat
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_CHUNK = 65536
_LAST_WAIT = 2.0


def tap(store: Callable[[bytes], object], limit: int, patience: float) -> None:
    """Calls `store` with the payload, or with more than `limit` bytes of one that is too large.

    After `patience` seconds a detached feeder takes over, so that the hook can start.
    """
    mode = os.fstat(0).st_mode
    if stat.S_ISREG(mode):
        store(os.pread(0, min(limit + 1, os.fstat(0).st_size), os.lseek(0, 0, os.SEEK_CUR)))
    if not (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)):
        return
    # Whatever can fail comes before the first read, while the hook can still have the real stdin.
    reader, writer = _socket_pair() if stat.S_ISSOCK(mode) else os.pipe()
    feeder = _Feeder(os.dup(0), writer, store, limit)
    os.dup2(reader, 0)
    os.close(reader)
    feeder.read_for(patience)
    feeder.write()
    if feeder.unsent or not feeder.ended:
        _detach(feeder.run)
    os.close(writer)


class _Feeder:
    def __init__(self, source: int, sink: int, store: Callable[[bytes], object], limit: int) -> None:
        self._source, self._sink, self._store, self._limit = source, sink, store, limit
        self._copy: bytearray | None = bytearray()
        self.unsent = bytearray()
        self.ended = False
        os.set_blocking(sink, False)

    def read_for(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while self._copy is not None and (left := deadline - time.monotonic()) > 0:
            if select.select([self._source], [], [], left)[0]:
                self._read()

    def write(self) -> None:
        try:
            del self.unsent[: os.write(self._sink, self.unsent)]
        except BlockingIOError:
            pass

    def run(self) -> None:
        # The agent waits for stdout and stderr to close; stderr is needed until the payload is stored.
        null = os.open(os.devnull, os.O_RDWR)
        os.dup2(null, 0)
        os.dup2(null, 1)
        while self.unsent or not self.ended:
            if self._copy is None:
                os.dup2(null, 2)
            if not self._pass_on():
                break
        os.dup2(null, 2)
        if not self._is_whole():
            self.read_for(_LAST_WAIT)
        if self._is_whole():
            self._finish()
        # With no hook left to read it, the rest is drained so that the agent gets no EPIPE.
        while not self.ended and select.select([self._source], [], [], _LAST_WAIT)[0]:
            self._read()
            self.unsent.clear()

    def _pass_on(self) -> bool:
        """One step of copying. False once the hook has closed its stdin."""
        poll = select.poll()
        poll.register(self._sink, select.POLLOUT if self.unsent else 0)
        if not self.ended and (self._copy is not None or not self.unsent):
            poll.register(self._source, select.POLLIN)
        for descriptor, happened in poll.poll():
            if descriptor == self._source:
                self._read()
            elif happened & (select.POLLERR | select.POLLHUP):
                return False
            else:
                self.write()
        return True

    def _read(self) -> None:
        try:
            chunk = os.read(self._source, _CHUNK)
        except BlockingIOError:
            return
        except OSError:
            chunk = b""
        self.ended = not chunk
        self.unsent += chunk
        if self._copy is not None:
            self._copy += chunk
            if self.ended or len(self._copy) > self._limit:
                self._finish()

    def _finish(self) -> None:
        payload, self._copy = bytes(self._copy or b""), None
        self._store(payload)

    def _is_whole(self) -> bool:
        """Whether a stdin that is still open has delivered one JSON value, not stored yet."""
        if not self._copy:
            return False
        import json

        try:
            json.loads(self._copy)
        except ValueError:
            return False
        return True


def _socket_pair() -> tuple[int, int]:
    import _socket

    first, second = _socket.socketpair()
    return first.detach(), second.detach()


def _detach(work: Callable[[], None]) -> None:
    """Forks twice, so that a hook that waits for its children finds none of ours."""
    child = os.fork()
    if child:
        try:
            os.waitpid(child, 0)
        except ChildProcessError:
            pass
        return
    try:
        if not os.fork():
            work()
    finally:
        os._exit(0)
