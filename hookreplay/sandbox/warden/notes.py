"""What the watcher has noted during one event."""

from collections.abc import Mapping

TYPE_CHECKING = False
if TYPE_CHECKING:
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

    def has_only_a_count(self) -> bool:
        return not (self.refused or self.offline or self.missed)

    def take_count(self) -> int:
        count, self.ended_processes = self.ended_processes, 0
        return count

    def take(self, numbers: Mapping[int, int]) -> "tuple[Any, ...]":
        """Returns the three tables by those numbers, and the count. A child without one gets a negative number."""
        tables: tuple[dict[int, Any], ...] = (self.refused, self.offline, self.missed)
        self.refused, self.offline, self.missed = {}, {}, {}
        renumbered = [{numbers.get(pid, -pid): noted for pid, noted in table.items()} for table in tables]
        return (*renumbered, self.take_count())
