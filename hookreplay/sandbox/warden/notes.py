"""What the watcher has noted during one event."""

from typing import Any


class Notes:
    """Each table is by the id of the warden's child from which the process in question descends."""

    def __init__(self) -> None:
        self.refused: dict[int, list[bytes]] = {}
        """The paths that could not be written."""
        self.offline: dict[int, set[tuple[bytes, ...]]] = {}
        """The program and the arguments of each process that sought a server in vain."""
        self.missed: dict[int, set[bytes]] = {}
        """The paths that were looked for and not there. Only some filters hold up those calls."""
        self.ended_processes = 0
        self.writes = 0
        """How many calls could have changed a file, be it refused or not."""

    def take(self) -> dict[str, Any]:
        """Returns them by their names, and starts afresh."""
        noted = dict(vars(self))
        vars(self).update(vars(Notes()))
        return noted
