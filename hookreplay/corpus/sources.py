"""The corpus of a replay: a payload folder, packs, or both."""

import os
from collections.abc import Sequence
from pathlib import Path

from hookreplay.corpus.events import Corpus
from hookreplay.corpus.packs import add_pack
from hookreplay.corpus.reader import read_corpus
from hookreplay.errors import HookreplayError
from hookreplay.options import Location, names_in
from hookreplay.shim.recorder import PAYLOAD_DIR

INSTALLED = ".hookreplay/payloads"
"""Where `hookreplay install` records by default."""


def payload_dir_of(given: Location | None, packs: Sequence[str] = ()) -> Path | None:
    folder = given or os.environ.get(PAYLOAD_DIR)
    folder = folder or (INSTALLED if not packs and os.path.isdir(INSTALLED) else None)
    if not (folder or packs):
        raise HookreplayError(f"--payload-dir is missing, and {PAYLOAD_DIR} is not set")
    path = Path(os.path.expanduser(folder)).resolve() if folder else None
    # The variable can be set long before anything is recorded.
    return path if path and (given or not packs or path.exists()) else None


def read_sources(folder: Path | None, packs: Sequence[str]) -> Corpus:
    corpus = read_corpus(folder) if folder else Corpus()
    for name in dict.fromkeys(map(str.lower, names_in(packs))):
        add_pack(corpus, name)
    return corpus
