"""The corpus of a replay: a payload folder, packs, or both."""

import os
from collections.abc import Sequence
from pathlib import Path

from hookreplay.agents import DEFAULT
from hookreplay.corpus.events import Corpus
from hookreplay.corpus.packs import Listeners, listening_to_all, pack_events
from hookreplay.corpus.reader import read_corpus
from hookreplay.errors import HookreplayError
from hookreplay.options import Location, names_in
from hookreplay.shim.recorder import PAYLOAD_DIR

INSTALLED = ".hookreplay/payloads"
"""Where `hookreplay install` records by default."""


def payload_dir_of(given: Location | None, *, is_needed: bool = True) -> Path | None:
    """It is not needed where a pack or a search gives events."""
    folder = given or os.environ.get(PAYLOAD_DIR)
    folder = folder or (INSTALLED if is_needed and os.path.isdir(INSTALLED) else None)
    if is_needed and not folder:
        raise HookreplayError(f"--payload-dir is missing, and {PAYLOAD_DIR} is not set")
    path = Path(os.path.expanduser(folder)).resolve() if folder else None
    # The variable can be set long before anything is recorded.
    return path if path and (given or is_needed or path.exists()) else None


def pack_names(values: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(map(str.lower, names_in(values))))


def read_sources(folder: Path | None, packs: Sequence[str], listeners: Listeners | None = None) -> Corpus:
    """Without `listeners`, the packs give every event of Claude Code's."""
    corpus = read_corpus(folder) if folder else Corpus()
    for name in pack_names(packs):
        for event in pack_events(name, listeners or listening_to_all(DEFAULT)):
            corpus.add(event.delivery, event.payload)
    return corpus
