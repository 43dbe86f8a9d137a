"""Removing events from a payload folder. Only recordings go: a file whose name is not its hash stays."""

import itertools
import re
import time
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from hookreplay.corpus.events import Event
from hookreplay.corpus.journal import HAS_PARTS, Delivery, parts, read_lines
from hookreplay.corpus.reader import read_corpus
from hookreplay.corpus.transcripts import EXPORTED
from hookreplay.errors import HookreplayError
from hookreplay.shim.folder import Folder
from hookreplay.support import files

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}


def prune(
    path: Path, older_than: str | None, keep: int | None, conversations: Collection[str], *, dry_run: bool
) -> tuple[int, int]:
    """Returns how many events go, and how many stay."""
    if older_than is None and keep is None and not conversations:
        raise HookreplayError("say what to remove: --older-than, --keep or --conversation")
    cut_off = time.time() - _age(older_than) if older_than is not None else 0
    events = read_corpus(path).events
    if unknown := set(conversations) - {event.conversation for event in events}:
        raise HookreplayError(f"--conversation {min(unknown)} matches no event")
    recordings = [it for it in events if all(each.file.startswith(f"{it.uid}-") for _, each in it.deliveries)]
    wanted = [it for it in recordings if it.first.time >= cut_off and it.conversation not in conversations]
    newest_first = sorted(wanted, key=lambda event: event.first.time)[::-1]
    staying = {event.key for event in newest_first[:keep]}
    going = [event for event in recordings if event.key not in staying]
    if going and not dry_run:
        _remove(path, going)
    return len(going), len(events) - len(going)


def _age(text: str) -> float:
    found = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([smhdw])", text.strip().lower())
    if not found:
        raise HookreplayError(f"--older-than {text!r} must be a number and a unit, such as 90m, 12h, 7d or 2w")
    return float(found[1]) * _SECONDS[found[2]]


def _remove(path: Path, events: Sequence[Event]) -> None:
    folder = Folder(str(path))
    gone = [delivery for event in events for _, delivery in event.deliveries]
    folder.create()
    with files.locked(Path(folder.lock)):
        # Read again: a shim may have recorded since.
        staying = {journal: _without(gone, journal) for journal in (Path(folder.journal), *parts(path))}
        kept = list(itertools.chain(*staying.values()))
        # Files first: one that outlived its line would come back as an event of unknown order.
        for file in {delivery.file for delivery in gone} - {delivery.file for delivery in kept}:
            (path / file).unlink(missing_ok=True)
        lines = {journal: b"".join(map(Delivery.line, deliveries)) for journal, deliveries in staying.items()}
        first_line = HAS_PARTS if parts(path) else b""
        folder.write(folder.journal, first_line + lines.pop(Path(folder.journal)))
        for part, content in lines.items():
            if content:
                folder.write(str(part), content)
            else:
                part.unlink()
        for name in _transcripts(gone) - _transcripts(kept):
            (path / EXPORTED / Path(name).name).unlink(missing_ok=True)


def _without(gone: Sequence[Delivery], journal: Path) -> list[Delivery]:
    """Each file is gone through by itself, since two parts can hold the same delivery."""
    going = Counter(delivery.stamp for delivery in gone)
    kept = []
    for delivery in read_lines(journal)[0]:
        going[delivery.stamp] -= 1
        if going[delivery.stamp] < 0:
            kept.append(delivery)
    return kept


def _transcripts(deliveries: Sequence[Delivery]) -> set[str]:
    """The names of an export's own copies."""
    names = set()
    for delivery in deliveries:
        names |= {delivery.transcript, delivery.agent_transcript}
    return names - {""}
