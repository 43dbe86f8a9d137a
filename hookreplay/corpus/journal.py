"""The journal: one JSON line for each delivery, in order."""

from dataclasses import asdict, dataclass, fields
from pathlib import Path

from hookreplay.errors import HookreplayError
from hookreplay.shim.folder import JOURNAL_VERSION, Folder, journal_line
from hookreplay.support import files, jsonvalue, limits
from hookreplay.support.notices import Notice, notice

_LAST_TIME = 1e11


@dataclass(frozen=True)
class Delivery:
    """One payload given to one hook."""

    file: str
    time: float
    hook: str
    root: str = ""
    transcript_bytes: int | None = None
    agent: str = ""
    event: str = ""
    transcript: str = ""
    """An exported corpus's own copy of the transcript, in its hidden folder."""
    marks: str = ""
    """Comma-separated: `rebuilt`, `redacted`, `written`."""
    tags: str = ""
    branch: str = ""
    """The branch that was checked out where the event happened: `HEAD` if none was, empty if that is unknown."""
    staged: str = ""
    """Files that are changed and staged at the event: paths within the project, joined by newlines."""
    present: str = ""
    """Files that exist at the event, in the same form."""
    checkout: str = ""
    """The top of the checkout in which the event happened, if that is not the project's: mostly a linked worktree."""
    root_branch: str = ""
    """The branch that the project was on meanwhile."""
    agent_transcript_bytes: int | None = None
    agent_transcript: str = ""
    """As `transcript_bytes` and `transcript`, for a subagent's own transcript."""

    def line(self) -> bytes:
        facts = asdict(self)
        return journal_line(facts.pop("file"), facts)


_TEXT_KEYS = [field.name for field in fields(Delivery) if field.type is str]


def read_journal(folder: Path) -> tuple[list[Delivery], list[Notice]]:
    path = Path(Folder(str(folder)).journal)
    deliveries, damaged = [], []
    if not path.exists():
        return [], []
    with path.open("rb") as journal:
        for number, line in files.lines(journal, limits.MIB):
            if line is not None and not line.strip():
                continue
            entry = jsonvalue.parse_object((line or b"").decode("utf-8-sig", "replace")) or {}
            if jsonvalue.is_number(entry.get("v")) and entry["v"] > JOURNAL_VERSION:
                raise HookreplayError(
                    f"{path}:{number}: journal version {entry['v']} is newer than this hookreplay reads; upgrade it"
                )
            if delivery := _delivery(entry):
                deliveries.append(delivery)
            else:
                damaged.append(notice("journal-damaged", path, number))
    return deliveries, damaged[:10]


def _delivery(entry: jsonvalue.Object) -> Delivery | None:
    texts = {key: jsonvalue.text_at(entry, key) for key in _TEXT_KEYS}
    time = entry.get("time", "")
    if entry.get("v") != JOURNAL_VERSION or not (texts["file"] and texts["hook"]):
        return None
    if not (jsonvalue.is_number(time) and 0 <= time < _LAST_TIME):
        return None
    return Delivery(
        time=time,
        transcript_bytes=_length(entry.get("transcript_bytes")),
        agent_transcript_bytes=_length(entry.get("agent_transcript_bytes")),
        **texts,
    )


def _length(value: object) -> int | None:
    if isinstance(value, int) and value >= 0:
        return value
    return None
