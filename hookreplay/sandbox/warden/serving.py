"""Doing what hookreplay asks. Stdin is a socket, on which each request names a method of `Warden` and its arguments."""

import os
import socket
import sys
from collections.abc import Sequence
from typing import Any

from hookreplay.sandbox.warden import messages
from hookreplay.sandbox.warden.notes import Notes
from hookreplay.sandbox.warden.processes import Children
from hookreplay.sandbox.warden.system_calls import UNWATCHED_EXIT_CODE
from hookreplay.system.launcher import Launcher
from hookreplay.system.requests import Request, Stopped, WarmStartFailed

_STDIN = 0


def serve() -> None:
    """Runs until hookreplay hangs up, or is killed. No hook outlives that."""
    channel = socket.socket(fileno=_STDIN)
    warden = Warden()
    try:
        while True:
            method, *arguments = messages.receive(channel)
            messages.send(channel, getattr(warden, method)(*arguments))
    except (EOFError, ConnectionError, Stopped):
        pass
    except BaseException as error:
        print(error if isinstance(error, OSError) else repr(error), file=sys.stderr, flush=True)
    finally:
        try:
            warden.end_all()
        finally:
            os._exit(UNWATCHED_EXIT_CODE)


class Warden:
    """Runs the hooks of each event from start to end, so that an event takes one request and one answer."""

    def __init__(self) -> None:
        self._notes = Notes()
        self._children = Children(os.kill)
        # hookreplay sends nothing while it waits, so stdin serves as the signal to stop.
        self._launcher = Launcher(self._children.spawn, _STDIN, self._children.leftovers, is_jailed=True)

    def confine(
        self,
        mounts: dict[bytes, bool],
        unreported: list[bytes],
        uses_landlock: bool,
        is_watched: bool,
        notes_misses: bool,
    ) -> None:
        """Adds the restrictions that the program around the warden has not made already."""
        if sys.platform != "linux":
            return
        from hookreplay.sandbox.warden import confining
        from hookreplay.sandbox.warden.watching import Watcher

        self._children.kill = confining.kill
        # Linux restricts a thread and those that it starts later, so the watcher's thread has to start first.
        watcher = Watcher(mounts, unreported, self._notes)
        confining.adopt_orphans()
        confining.give_up_privileges()
        if uses_landlock:
            confining.write_only_in([folder for folder, is_writable in mounts.items() if is_writable])
        if is_watched:
            watcher.listen_to(confining.filter_system_calls(not uses_landlock, notes_misses))
        else:
            confining.refuse_unix_sockets()

    def run(self, requests: Sequence[Sequence[Any]]) -> tuple[list[Any] | None, dict[str, Any]]:
        """Returns the captures, or None if a warm start failed; and what the watcher has noted."""
        try:
            captures = list(map(tuple, self._launcher.run([Request(*fields) for fields in requests])))
        except WarmStartFailed:
            captures = None
        self._children.end_orphans()
        return captures, self._notes.take()

    def identify(self, paths: Sequence[str]) -> list[tuple[int, int] | None]:
        """Tells which file each path leads to in here."""
        identities: list[tuple[int, int] | None] = []
        for path in paths:
            try:
                status = os.lstat(path)
                identities.append((status.st_dev, status.st_ino))
            except OSError:
                identities.append(None)
        return identities

    def end_all(self) -> None:
        self._launcher.close()
        self._children.end_orphans()
