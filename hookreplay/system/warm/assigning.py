"""Deciding which requests are forks, and of which server."""

import shutil
from collections.abc import Hashable, Sequence
from pathlib import Path

from hookreplay.system.requests import Request
from hookreplay.system.warm import eligibility

_SITECUSTOMIZE = """\
import os, sys
if sys.version_info < (3, 9):
    os._exit(1)
modules_at_start = set(sys.modules)
from hookreplay_resident.takeover import take_over
take_over(os.path.dirname(__file__), modules_at_start)
"""


def install(folder: Path) -> None:
    """A Python that finds the folder first in PYTHONPATH becomes a server."""
    shutil.copytree(Path(__file__).with_name("resident"), folder / "hookreplay_resident", dirs_exist_ok=True)
    (folder / "sitecustomize.py").write_text(_SITECUSTOMIZE)


class ServerNumbers:
    """For one side in one world. Requests share a server if they differ only in their payload and in what varies."""

    def __init__(self, folder: Path, most_servers: int) -> None:
        """The servers' code has been installed in `folder`, which jails can read."""
        self._folder = str(folder)
        self._most_servers = most_servers
        self._scripts: dict[Hashable, str] = {}
        self._numbers: dict[Hashable, int] = {}

    def assigned(self, requests: Sequence[Request], may_fork: Sequence[bool], is_marked: bool) -> list[Request]:
        """Takes the requests of one event. A server has compiled one version of a script, with marks or without."""
        assigned = []
        twins: dict[Hashable, int] = {}
        for request, is_allowed in zip(requests, may_fork, strict=True):
            if is_allowed:
                lasting = request.env | dict.fromkeys(request.env.keys() & request.varying, "")
                # One text, since the hash of a tuple is worked out anew each time that it is used.
                kind = (is_marked, request.argv, request.cwd, "\0".join((*lasting, *lasting.values())))
                # A server has one run at a time, so a command that an event runs twice needs two.
                twins[kind] = twins.get(kind, 0) + 1
                request = self._with_server(request, (kind, twins[kind]))
            assigned.append(request)
        return assigned

    def _with_server(self, request: Request, key: Hashable) -> Request:
        if key not in self._scripts:
            has_room = len(self._numbers) < self._most_servers
            self._scripts[key] = eligibility.script_name(request) if has_room else ""
        if not self._scripts[key]:
            return request
        number = self._numbers.setdefault(key, len(self._numbers))
        return request._replace(script=self._scripts[key], server_number=number, server_code=self._folder)
