"""A world's copies of transcripts, as long as they were at each event."""

import os
from pathlib import Path

from hookreplay.corpus.transcripts import Extent
from hookreplay.shim.names import safe_name
from hookreplay.support.limits import MIB


class Transcripts:
    """For one side's turn in a world. Each byte is copied once."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._copies: dict[str, tuple[str, int | None]] = {}

    def show(self, recorded_path: str, extent: Extent) -> str:
        fresh = f"{self._folder}/{len(self._copies)}/{safe_name(os.path.basename(recorded_path))}"
        path, copied = self._copies.get(recorded_path, (fresh, None))
        if copied != extent.length:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            _resize(Path(path), extent, copied or 0)
            self._copies[recorded_path] = (path, extent.length)
        return path


def _resize(path: Path, extent: Extent, copied: int) -> None:
    with path.open("ab") as copy:
        start = copy.truncate(min(copied, extent.length, copy.tell()))
        if extent.source and start < extent.length:
            with extent.source.open("rb") as source:
                source.seek(start)
                while chunk := source.read(min(extent.length - source.tell(), MIB)):
                    copy.write(chunk)
