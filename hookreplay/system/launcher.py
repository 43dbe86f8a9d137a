"""Forking where a request allows it, and starting a new process everywhere else."""

from collections.abc import Sequence
from functools import partial

from hookreplay.system.capturing import run_at_once
from hookreplay.system.requests import Capture, ProcessLister, Request, Started, Starter, Streams, WarmStartFailed
from hookreplay.system.warm.server import Fork, ForkDeclined, ServerGone, ServerProcess

# A server costs about two cold runs. One that keeps ending must earn each new start with this many runs.
_FREE_STARTS = 3
_RUNS_PER_START = 10


class _ServerSlot:
    """The server of one command."""

    def __init__(self) -> None:
        self.is_retired = False
        self.server: ServerProcess | None = None
        self.starts = 0
        self.runs = 0
        self.fork: Fork | None = None
        """Of the present run."""

    @property
    def is_served(self) -> bool:
        return self.server is not None and self.server.is_open


class Launcher:
    """Runs one side's hooks in one world, for one thread at a time. In a sandbox, the warden holds it."""

    def __init__(self, spawn: Starter, stop_signal: int, leftovers: ProcessLister, is_jailed: bool) -> None:
        self._leftovers = leftovers
        self._spawn = spawn
        self._stop_signal = stop_signal
        self._is_jailed = is_jailed
        self._slots: dict[int, _ServerSlot] = {}

    def run(self, requests: Sequence[Request]) -> list[Capture]:
        """Runs them at once. Each process group has ended when this returns or raises."""
        # The servers start before any run's time begins to count.
        slots = list(map(self._prepared_slot, requests))
        starters = [partial(self._start, slot) if slot else self._spawn for slot in slots]
        captures = run_at_once(requests, starters, self._stop_signal, self._leftovers)
        for index, slot in enumerate(slots):
            if slot and slot.fork and slot.server:
                if slot.fork.is_doubtful:
                    raise _retired(slot)
                captures[index] = captures[index]._replace(warm=True, pid=slot.server.pid)
        return captures

    def close(self) -> None:
        for slot in self._slots.values():
            if slot.server:
                slot.server.close()

    def _prepared_slot(self, request: Request) -> _ServerSlot | None:
        """Starts a server for the request, if it lacks one and may have one. None if it runs cold."""
        if not request.script:
            return None
        slot = self._slots.setdefault(request.server_number, _ServerSlot())
        slot.fork = None
        slot.runs += 1
        if slot.is_served:
            return slot
        if slot.is_retired or slot.starts >= _FREE_STARTS + slot.runs // _RUNS_PER_START:
            return None
        slot.starts += 1
        slot.server = ServerProcess(request, self._stop_signal, self._is_jailed)
        try:
            slot.server.start(self._spawn)
        except (ServerGone, OSError, ValueError):
            # The hook itself may have run instead, and on no payload.
            raise _retired(slot) from None
        return slot

    def _start(self, slot: _ServerSlot, request: Request, streams: Streams) -> Started:
        if slot.server and slot.is_served:
            try:
                slot.fork = slot.server.fork(request, streams)
            except ForkDeclined:
                slot.server.close()
            except ServerGone:
                raise _retired(slot) from None
            else:
                return slot.fork
        return self._spawn(request, streams)


def _retired(slot: _ServerSlot) -> WarmStartFailed:
    """Makes the slot cold for good. Raise the result, and the side begins its conversation again."""
    slot.is_retired = True
    if slot.server:
        slot.server.close()
    return WarmStartFailed()
