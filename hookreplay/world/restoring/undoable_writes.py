"""Our own changes to a world between events, which can be taken back."""

import os
import shutil
import stat
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from hookreplay.support.paths import is_within

_NEW_FILE_MODE = 0o644


@dataclass(frozen=True)
class _Write:
    """One file's change. None stands for no file."""

    path: Path
    before: bytes | None
    after: bytes | None
    mode: int


class UndoableWrites:
    """Writes within one world only, whatever links a hook has left there. Paths are as on disk."""

    def __init__(self, root: str) -> None:
        self._root = _real_root(root)
        # In order. A bare path is a folder that was made.
        self._done: list[_Write | Path] = []

    def holds(self, path: str | Path) -> bool:
        try:
            return is_within(os.path.realpath(path), self._root)
        except ValueError:
            return False

    def write(self, path: Path, contents: bytes | None) -> None:
        """None removes the file."""
        self.make_folder(path.parent)
        self._require_inside(path)
        mode = stat.S_IMODE(path.stat().st_mode) if path.is_file() else _NEW_FILE_MODE
        self._done.append(_Write(path, contents_of(path), contents, mode))
        _replace(path, contents, mode)

    def make_folder(self, path: Path) -> None:
        self._require_inside(path)
        if not path.is_dir():
            self.make_folder(path.parent)
            path.mkdir()
            self._done.append(path)

    def undo(self, *, keep_hooks_changes: bool = False) -> None:
        while self._done:
            done = self._done.pop()
            # A hook may have put anything in the way, or files into a folder of ours.
            with suppress(OSError):
                if isinstance(done, Path):
                    self._remove_folder(done, with_contents=done.name == ".git" and not keep_hooks_changes)
                elif not keep_hooks_changes or contents_of(done.path) == done.after:
                    self._require_inside(done.path)
                    _replace(done.path, done.before, done.mode)

    def _remove_folder(self, path: Path, with_contents: bool) -> None:
        self._require_inside(path)
        if with_contents:
            shutil.rmtree(path)
        else:
            path.rmdir()

    def _require_inside(self, path: Path) -> None:
        if not self.holds(path):
            raise PermissionError(f"{path} leads out of the world")


def contents_of(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _replace(path: Path, contents: bytes | None, mode: int) -> None:
    # The old file may be read-only, or a hard link to one outside.
    path.unlink(missing_ok=True)
    if contents is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents)
        path.chmod(mode)


@cache
def _real_root(root: str) -> str:
    """Cached, since each turn asks several times. A link that a hook has put in the root's place does not count."""
    return os.path.join(os.path.realpath(os.path.dirname(root)), os.path.basename(root))
