"""Copying a corpus, with its order and its transcripts, through the cleaner."""

import getpass
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from hookreplay.corpus.events import Corpus, Event
from hookreplay.corpus.exporting.cleaner import Cleaner
from hookreplay.corpus.exporting.destination import staged
from hookreplay.corpus.exporting.pseudonyms import Pseudonyms, users_in
from hookreplay.corpus.journal import Delivery
from hookreplay.corpus.payload import fields_of
from hookreplay.corpus.reader import read_corpus
from hookreplay.corpus.transcripts import EXPORTED, Extent, TranscriptFinder
from hookreplay.errors import HookreplayError
from hookreplay.shim.folder import Folder
from hookreplay.shim.names import payload_uid, safe_name
from hookreplay.support import files, jsonvalue, limits, secrets
from hookreplay.support.patterns import Pattern

# A payload can name any file as its transcript.
_TRANSCRIPT_SUFFIXES = (".jsonl", ".json")
_RANDOM_LOOKING = re.compile(r"(?=\D*\d)(?=[^A-Za-z]*[A-Za-z])\S{8,200}")
_MOST_KNOWN = 1000


@dataclass
class Exported:
    keys: dict[str, str] = field(default_factory=dict)
    """Each event's key in the export, by its key in the source."""
    redacted: set[str] = field(default_factory=set)
    transcripts: int = 0
    warnings: dict[str, None] = field(default_factory=dict)


def export(source: Path, destination: Path, patterns: Sequence[str], known: Sequence[str] = ()) -> Exported:
    """`known` are values that are secret wherever they stand."""
    extra = [Pattern(each, f"--redact {each!r}") for each in patterns]
    corpus, finder, done = read_corpus(source), TranscriptFinder(source), Exported()
    if not corpus.events:
        raise HookreplayError(f"{source} holds no payloads")
    done.warnings = dict.fromkeys(each.message for each in corpus.notices)
    cleaner = _cleaner(corpus, extra, known)
    placed = sorted(
        ((order, it, event) for event in corpus.events for order, it in event.deliveries),
        key=lambda it: it[0],
    )
    extents = [_exportable(finder.extent(event, delivery), done) for _, delivery, event in placed]
    agent_extents = [_exportable(finder.agent_extent(event, delivery), done) for _, delivery, event in placed]
    with staged(destination, source) as folder:
        copies = _copy_transcripts(extents + agent_extents, folder, cleaner)
        done.transcripts = len({name for name, _ in copies.values()})
        occurrences = Counter[str]()
        with open(Folder(str(folder)).journal, "wb") as journal:
            for (_, delivery, event), extent, agent_extent in zip(placed, extents, agent_extents, strict=True):
                if b"\0" in (data := event.payload):
                    done.warnings[f"{delivery.file} is not text that can be searched for secrets, and is left out"] = (
                        None
                    )
                    continue
                name, length = copies.get((extent.source, extent.length), ("", delivery.transcript_bytes))
                copy = replace(delivery, transcript=name, transcript_bytes=length)
                not_copied = ("", delivery.agent_transcript_bytes)
                name, length = copies.get((agent_extent.source, agent_extent.length), not_copied)
                copy = replace(copy, agent_transcript=name, agent_transcript_bytes=length)
                payload, is_redacted = cleaner.clean(data)
                copy = _copy(copy, payload, is_redacted, cleaner)
                (folder / copy.file).write_bytes(payload)
                journal.write(copy.line())
                occurrences[copy.file] += 1
                done.keys.setdefault(
                    event.key, replace(event, uid=copy.file[:12], occurrence=occurrences[copy.file]).key
                )
                done.redacted |= {event.key} if is_redacted else set()
    return done


def _copy(delivery: Delivery, payload: bytes, is_redacted: bool, cleaner: Cleaner) -> Delivery:
    marks = dict.fromkeys([*delivery.marks.split(","), "redacted" if is_redacted else ""])
    file = f"{payload_uid(payload)}-{safe_name(delivery.hook)}.json"
    return replace(
        delivery,
        file=file,
        marks=",".join(filter(None, marks)),
        root=cleaner.path(delivery.root),
        checkout=cleaner.path(delivery.checkout),
        branch=cleaner.path(delivery.branch),
        root_branch=cleaner.path(delivery.root_branch),
        staged=cleaner.path(delivery.staged),
        present=cleaner.path(delivery.present),
    )


def _cleaner(corpus: Corpus, patterns: Sequence[Pattern], given: Sequence[str]) -> Cleaner:
    """A password that one command shows to be one is also taken out where nothing shows it."""
    users, known = set[str](), dict[str, None]()
    with suppress(KeyError, OSError):
        users.add(getpass.getuser())
    for event in corpus.events:
        users.update(users_in("\n".join((event.cwd, event.transcript_path, event.first.root))))
        known |= dict.fromkeys(_secrets_of(event)) if len(known) < _MOST_KNOWN else {}
    ids = {event.conversation for event in corpus.events}
    return Cleaner(secrets.Redactor([*given, *known]), patterns, Pseudonyms(users, ids))


def _secrets_of(event: Event) -> Iterator[str]:
    for text in jsonvalue.strings(fields_of(event.payload)):
        found = (text[start:end] for start, end, kind in secrets.found_in(text) if kind in ("password", "secret"))
        yield from filter(_RANDOM_LOOKING.fullmatch, found)


def _exportable(extent: Extent, done: Exported) -> Extent:
    if extent.source and extent.source.suffix not in _TRANSCRIPT_SUFFIXES:
        done.warnings[f"{extent.source} does not look like a transcript, and is left out"] = None
        return Extent()
    if extent.notice:
        done.warnings[extent.notice.message.partition(";")[0]] = None
    return extent


def _copy_transcripts(
    extents: Sequence[Extent], folder: Path, cleaner: Cleaner
) -> dict[tuple[Path | None, int], tuple[str, int]]:
    """By source and length: the copy's name, and the length that the same lines have in it."""
    wanted: dict[Path, set[int]] = {}
    for extent in extents:
        if extent.source:
            wanted.setdefault(extent.source, set()).add(extent.length)
    copies: dict[tuple[Path | None, int], tuple[str, int]] = {}
    for source, lengths in wanted.items():
        name = f"{payload_uid(cleaner.path(str(source)).encode(errors='replace'))}{source.suffix}"
        (folder / EXPORTED).mkdir(exist_ok=True)
        with (folder / EXPORTED / name).open("wb") as copy:
            copies |= {(source, old): (name, new) for old, new in _copy_lines(source, lengths, copy, cleaner)}
    return copies


def _copy_lines(
    source: Path, lengths: Collection[int], copy: io.BufferedWriter, cleaner: Cleaner
) -> Iterator[tuple[int, int]]:
    waiting = sorted(lengths, reverse=True)
    with source.open("rb") as file:
        for _, line in files.lines(file, limits.PAYLOAD_BYTES):
            while waiting and waiting[-1] < file.tell():
                yield waiting.pop(), copy.tell()
            if not waiting:
                return
            copy.write(cleaner.clean(line)[0] if line and b"\0" not in line else b"\n")
    yield from ((length, copy.tell()) for length in waiting)
