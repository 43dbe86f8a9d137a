"""Putting stand-ins into a world for one event, as its surroundings ask, and taking them out again.

A stand-in is fixed code. What it is to answer lies in files of the world's `run/` folder, which it only copies to its
streams, so nothing from a corpus is ever run.
"""

import os
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import xxhash

from hookreplay.corpus.surroundings import REALLY_RUNS, Reply, Surrounding
from hookreplay.world import script_stand_ins
from hookreplay.world.pathmap import WorldPaths
from hookreplay.world.restoring.undoable_writes import UndoableWrites

Installer = Callable[[str, Path, WorldPaths, UndoableWrites], None]
"""Puts one stand-in in place. It is given the surrounding's name, and the folder that holds the reply."""


def _name_program(name: str, folder: Path, paths: WorldPaths, writes: UndoableWrites) -> None:
    """A program's stand-in is on PATH already, and finds its reply by this name."""
    writes.write(folder / "program", f"{name}\n".encode(errors="replace"))


_INSTALLERS: dict[str, Installer] = {"script": script_stand_ins.install, "program": _name_program}
_FOLDER = "run/stand-ins"


class StandIns:
    """For one side's turn in a world. Nothing outside the world is written."""

    def __init__(self, paths: WorldPaths) -> None:
        self._paths = paths
        self._writes = UndoableWrites(paths.root)
        self._are_in_place = False
        self.note_their_starts = False

    def put(self, surroundings: Sequence[Surrounding]) -> None:
        """Passes over one whose name stands for nothing in this world."""
        for surrounding in surroundings:
            if surrounding.state == REALLY_RUNS or surrounding.kind not in _INSTALLERS:
                continue
            self._are_in_place = True
            folder = self.folder_of(surrounding)
            with suppress(OSError, ValueError, KeyError):
                self._write_reply(folder, surrounding.reply)
                _INSTALLERS[surrounding.kind](surrounding.name, folder, self._paths, self._writes)

    def remove(self) -> None:
        if not self._are_in_place:
            return
        self._are_in_place = False
        self._writes.undo()
        folder = os.path.join(self._paths.root, _FOLDER)
        if self._writes.holds(folder):
            shutil.rmtree(folder, ignore_errors=True)

    def folder_of(self, surrounding: Surrounding) -> Path:
        """Its name is a digest, since a stand-in's code holds that path."""
        digest = xxhash.xxh64_hexdigest(ascii((surrounding.kind, surrounding.name)).encode())
        return Path(self._paths.root, _FOLDER, digest)

    def _write_reply(self, folder: Path, reply: Reply) -> None:
        """A file that would be empty is left out, since most stand-ins of a drill are silent."""
        self._writes.make_folder(folder)
        exit_line = f"{reply.exit_code}\n" if reply.exit_code else ""
        for name, text in (("stdout", reply.stdout), ("stderr", reply.stderr), ("exit", exit_line)):
            if text:
                self._writes.write(folder / name, text.encode(errors="replace"))
        if self.note_their_starts:
            self._writes.write(folder / "started", b"")
        if reply.to_any_input:
            self._writes.write(folder / "any-input", b"")
        if reply.ending:
            self._writes.write(folder / reply.ending, b"")
