"""A world's copies of transcripts, as long as they were at each event."""

import os
from pathlib import Path

from hookreplay.corpus.transcripts import Extent
from hookreplay.shim.names import safe_name
from hookreplay.support.limits import MIB


class Transcripts:
    """The transcripts that hooks read during one side's turn in a world. Each byte is copied once."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        # All by recorded path.
        self._paths: dict[str, str] = {}
        self._lengths: dict[str, int] = {}
        self._sources: dict[str, Path | None] = {}

    def path_of(self, recorded_path: str) -> str:
        if recorded_path not in self._paths:
            # A numbered folder for each, since two transcripts may have one name.
            name = safe_name(os.path.basename(recorded_path))
            self._paths[recorded_path] = f"{self._folder}/{len(self._paths)}/{name}"
        return self._paths[recorded_path]

    def show(self, recorded_path: str, extent: Extent) -> str:
        """Brings the transcript's copy to the length that it had at an event, and returns its path."""
        path = self.path_of(recorded_path)
        copied = self._lengths.get(recorded_path)
        # A conversation that was exported in two goes has two copies, which need not be redacted alike.
        if self._sources.get(recorded_path) != extent.source:
            copied = None
        if copied != extent.length:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            _resize(Path(path), extent, copied or 0)
            self._sources[recorded_path] = extent.source
            self._lengths[recorded_path] = extent.length
        return path


def _resize(path: Path, extent: Extent, copied: int) -> None:
    with path.open("ab") as copy:
        # A hook may have added to the copy, or cut it short.
        start = copy.truncate(min(copied, extent.length, copy.tell()))
        if extent.source and start < extent.length:
            with extent.source.open("rb") as source:
                source.seek(start)
                while chunk := source.read(min(extent.length - source.tell(), MIB)):
                    copy.write(chunk)
