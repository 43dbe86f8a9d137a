"""One worker's folder, which is reset to a layout before each side lives through a conversation."""

import os
import stat
import threading
import time
from contextlib import suppress

from hookreplay.support.limits import MIB
from hookreplay.world.layout import WORLD, Layout, Node

Stamp = tuple[int, ...]

# Threads that all make short system calls spend their time handing each other the interpreter's lock.
_ONE_AT_A_TIME = threading.Lock()


class World:
    def __init__(self, root: str) -> None:
        self.root = root
        self.layout: Layout = {}
        self._stamps: dict[str, Stamp] = {}
        self._changes: dict[str, int] | None = {}
        self._switches: dict[frozenset[int], set[str]] = {}

    def reset(self, layout: Layout) -> None:
        """Costs what changed, plus one scan if `changes` has not made it already."""
        changes = self.changes()
        stale = sorted(changes.keys() | self._switch_to(layout))
        with _ONE_AT_A_TIME:
            os.makedirs(self.root, exist_ok=True)
            for place in reversed(stale):
                mode = changes.get(place, self._stamps.pop(place, (0,))[0])
                if stat.S_ISDIR(mode) and (place not in layout or layout[place].kind != "folder"):
                    os.rmdir(f"{self.root}/{place}")
                elif mode and not stat.S_ISDIR(mode):
                    os.unlink(f"{self.root}/{place}")
            for place in stale:
                if place in layout:
                    # The real file may have gone since the layout was made.
                    with suppress(FileNotFoundError, PermissionError):
                        self._stamps[place] = _stamp(self._create(f"{self.root}/{place}", layout[place]))
        self.layout, self._changes = layout, None

    def changes(self) -> dict[str, int]:
        """What differs from the layout, each with its mode; 0 if it was removed. Ends the side's turn."""
        if self._changes is None:
            self._changes = self._scan()
        return self._changes

    def shift_times(self, since: float, seconds: float) -> None:
        """Moves the times of the files written since then, to agree with a shifted clock."""
        now = time.time()
        for place, mode in self._scan().items():
            with suppress(OSError):
                path = f"{self.root}/{place}"
                # The kernel's stamps lag the clock by up to a tick.
                if mode and since - 0.05 <= (written := os.lstat(path).st_mtime) <= now:
                    os.utime(path, (written + seconds, written + seconds), follow_symlinks=False)

    def _switch_to(self, layout: Layout) -> set[str]:
        pair = frozenset((id(layout), id(self.layout)))
        if not self.layout:
            return set(layout)
        if pair not in self._switches:
            self._switches[pair] = {place for place, _ in layout.items() ^ self.layout.items()}
        return self._switches[pair]

    def _scan(self) -> dict[str, int]:
        changes, seen, stamps = {}, [], self._stamps
        if os.path.islink(self.root):
            os.unlink(self.root)
        pending = [""] if os.path.isdir(self.root) else []
        with _ONE_AT_A_TIME:
            while pending:
                folder = pending.pop()
                for name, status in _listing(f"{self.root}/{folder}"):
                    place, mode = folder + name, status.st_mode
                    seen.append(place)
                    if stat.S_ISDIR(mode):
                        pending.append(f"{place}/")
                    if stamps.get(place) != _stamp(status):
                        changes[place] = mode
                        if stat.S_ISDIR(mode):
                            os.chmod(f"{self.root}/{place}", mode | 0o700)
        if changes or len(seen) != len(stamps):
            changes |= dict.fromkeys(stamps.keys() - seen, 0)
        return changes

    def _create(self, path: str, node: Node) -> os.stat_result:
        if node.kind == "link":
            os.symlink(node.source, path)
        elif node.kind == "folder":
            os.makedirs(path, exist_ok=True)
            os.chmod(path, node.mode)
        elif node.kind == "text":
            with open(path, "xb") as file:
                file.write(os.fsencode(node.source.replace(WORLD, self.root)))
            os.chmod(path, node.mode)
            os.utime(path, (0, 0))
        else:
            return _copy(node, path)
        return os.lstat(path)


def _stamp(status: os.stat_result) -> Stamp:
    mode = status.st_mode
    return (mode,) if stat.S_ISDIR(mode) else (mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def _listing(folder: str) -> list[tuple[str, os.stat_result]]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        return [(name, os.lstat(name, dir_fd=descriptor)) for name in os.listdir(descriptor)]
    finally:
        os.close(descriptor)


def _copy(node: Node, path: str) -> os.stat_result:
    """As shutil.copy2, with half of its system calls."""
    with open(node.source, "rb", buffering=0) as source, open(path, "xb") as copy:
        status, descriptor = os.fstat(source.fileno()), copy.fileno()
        while chunk := source.read(min(status.st_size, MIB)):
            copy.write(chunk)
        copy.flush()
        os.fchmod(descriptor, node.mode)
        os.utime(descriptor, ns=(status.st_atime_ns, status.st_mtime_ns))
        return os.fstat(descriptor)
