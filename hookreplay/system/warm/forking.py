"""The launcher that forks where it safely can, and starts a new process everywhere else."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from hookreplay.system.launcher import Capture, Request, Started, Streams, WarmStartFailed
from hookreplay.system.process import Spawner
from hookreplay.system.warm import eligibility
from hookreplay.system.warm.server import Fork, ForkDeclined, ServerGone, ServerProcess, install

# Each holds a descriptor or two of ours, and about 10 MB.
_MOST_SERVERS = 200
# A server costs about two cold runs. One that keeps ending must earn each new start with this many runs.
_FREE_STARTS = 3
_RUNS_PER_START = 10


@dataclass
class _ServerSlot:
    """The server of one command, on one side of one world. Only the thread that has the world uses it."""

    script: str
    """Empty if the command runs cold."""
    server: ServerProcess | None = None
    starts: int = 0
    runs: int = 0
    fork: Fork | None = None
    """Of the present run."""

    @property
    def is_served(self) -> bool:
        return self.server is not None and self.server.is_open


class WarmLauncher(Spawner):
    """`folder` must be one that jails can read."""

    def __init__(self, folder: Path) -> None:
        install(folder)
        super().__init__()
        self._folder = folder
        self._slots: dict[Hashable, _ServerSlot] = {}

    def run(self, requests: Sequence[Request]) -> list[Capture]:
        slots = self._slots_for(requests)
        # Before any run's time begins to count.
        for request, slot in zip(requests, slots, strict=True):
            self._prepare(slot, request)
        captures = self._run_with(requests, [partial(self._start, slot) for slot in slots])
        for index, slot in enumerate(slots):
            if slot.fork and slot.fork.is_doubtful:
                raise _retired(slot)
            if slot.fork and slot.server:
                captures[index] = replace(captures[index], warm=True, pid=slot.server.pid)
        return captures

    def close(self) -> None:
        for slot in self._slots.values():
            if slot.server:
                slot.server.close()
        super().close()

    def _slots_for(self, requests: Sequence[Request]) -> list[_ServerSlot]:
        """Requests share a slot if they differ only in their payload and in the variables that vary."""
        slots = []
        twins = Counter[Hashable]()
        for request in requests:
            if request.cold:
                slots.append(_ServerSlot(script=""))
                continue
            lasting = {**request.env, **dict.fromkeys(request.env.keys() & request.varying, "")}
            # One text, since the hash of a tuple is worked out anew each time that it is used.
            kind = (request.owner, request.argv, request.cwd, "\0".join((*lasting, *lasting.values())))
            # A server has one run at a time, so a command that an event runs twice needs two.
            twins[kind] += 1
            key = (kind, twins[kind])
            slot = self._slots.get(key)
            if slot is None:
                slot = self._slots[key] = _ServerSlot(eligibility.script_name(request))
            slots.append(slot)
        return slots

    def _prepare(self, slot: _ServerSlot, request: Request) -> None:
        """Starts a server for the slot, if it lacks one and may have one."""
        slot.fork = None
        slot.runs += 1
        if not slot.script or slot.is_served:
            return
        if slot.starts >= _FREE_STARTS + slot.runs // _RUNS_PER_START:
            return
        if sum(other.is_served for other in list(self._slots.values())) >= _MOST_SERVERS:
            return
        # The script's first line may have changed since the last start.
        slot.script = eligibility.script_name(request)
        if not slot.script:
            return
        if slot.server:
            slot.server.close()
        slot.starts += 1
        slot.server = ServerProcess(request, self.stop_signal)
        try:
            slot.server.start(slot.script, self._folder, self.spawn)
        except (ServerGone, OSError, ValueError):
            # The hook itself may have run instead, and on no payload.
            raise _retired(slot) from None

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
        return self.spawn(request, streams)


def _retired(slot: _ServerSlot) -> WarmStartFailed:
    """Makes the slot cold for good. Raise the result, and the side begins its conversation again."""
    slot.script = ""
    if slot.server:
        slot.server.close()
    return WarmStartFailed()
