"""What a search found, in the few lines that a reviewer reads first. They come out safe to print."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hookreplay.corpus.payload import fields_of
from hookreplay.report.formats import words
from hookreplay.report.model import Found, Group, Report, Row, Search, Written

LOST, NEW, OTHER = "no longer blocked", "newly blocked", "says something else"
# One line of a wide terminal, after the indent.
_WIDTH = 140


@dataclass(frozen=True)
class Entry:
    """One found difference."""

    event: str
    lines: tuple[str, ...]
    """What the event needs, what changed, and where it came from."""


def entries(report: Report) -> dict[str, list[Entry]]:
    """By heading, the gravest first. Rows that were accepted or could not be checked show with their groups."""
    by_heading: dict[str, list[Entry]] = {LOST: [], NEW: [], OTHER: []}
    for group in _found_groups(report):
        replayed = [index for index in group.rows if not report.rows[index].found]
        for index in group.rows:
            row = report.rows[index]
            if not row.found:
                continue
            lines = [*conditions(row.found), *_change(row), *source(row.found), _place(index, row)]
            if replayed:
                example = words.about(replayed[0], report.rows[replayed[0]])
                lines.append(f"the group has {words.count(len(replayed), 'replayed row')} too: {example}")
                replayed = []
            event = _event(row.event, row.tool, row.about)
            by_heading[_heading(row)].append(Entry(event, tuple(lines)))
    return {heading: listed for heading, listed in by_heading.items() if listed}


def other_groups(report: Report) -> list[Group]:
    """Those that `entries` does not show."""
    shown = {(group.id, group.status) for group in _found_groups(report)}
    return [group for group in report.groups if (group.id, group.status) not in shown]


def extent(search: Search) -> str:
    tried = words.count(search.tried, "event")
    return (
        f"The search tried {tried} (seed {search.seed}). It can find a difference, but cannot prove that there is none."
    )


def conditions(found: Found) -> Iterator[str]:
    """The history and the state without which the event shows nothing."""
    for earlier, repeats in itertools.groupby(map(_earlier_event, found.events[:-1])):
        times = len(list(repeats))
        yield f"after {earlier}" + (f" ({times} times)" if times > 1 else "")
    for written in found.events[-1:]:
        state = list(_state(written))
        if state:
            yield words.safe(", ".join(state), _WIDTH)


def source(found: Found) -> Iterator[str]:
    if not found.source:
        return
    line = f"from {found.source}"
    if found.source_side:
        line += f" of the {found.source_side}"
    if found.source_text:
        line += f": {found.source_text.strip()}"
    yield words.safe(line, _WIDTH)


def background(row: Row) -> list[str]:
    """For a row that is shown outside the three headings."""
    return [*conditions(row.found), *source(row.found)] if row.found else []


def _found_groups(report: Report) -> Sequence[Group]:
    if not report.search:
        return []
    mismatches = [group for group in report.groups if group.status == "mismatch"]
    return [group for group in mismatches if any(report.rows[index].found for index in group.rows)]


def _heading(row: Row) -> str:
    if "block" not in row.mismatches:
        return OTHER
    return LOST if row.fleet.block else NEW


def _event(event: str, tool: str, about: str) -> str:
    # Nearly every guard runs before a tool, so only another event is worth its name.
    if tool and event == "PreToolUse":
        event = ""
    kind = " ".join(filter(None, (event, tool)))
    return words.safe(": ".join(filter(None, (kind, about))), _WIDTH)


def _earlier_event(written: Written) -> str:
    tool = fields_of(written.payload.encode(errors="replace")).get("tool_name")
    return _event(written.event, tool if isinstance(tool, str) else "", written.about)


def _state(written: Written) -> Iterator[str]:
    if written.branch:
        yield f"on branch {written.branch}"
    if written.staged:
        yield f"with {', '.join(written.staged)} staged"
    if written.present:
        yield f"with {', '.join(written.present)} present"
    for variation in written.variations:
        yield f"with {variation}"


def _change(row: Row) -> Iterator[str]:
    old, new = row.fleet, row.dispatcher
    if old.verdict == new.verdict:
        yield from words.details(row, most=1, lines=4)
        return
    line = f"{old.verdict} → {new.verdict}"
    if new.reasons:
        line += f", saying: {' '.join(new.reasons[0].split())}"
    elif old.reasons:
        line += f", no longer saying: {' '.join(old.reasons[0].split())}"
    yield words.safe(line, _WIDTH)
    yield from words.explanations(row)
    for run in new.runs:
        if run.failure:
            yield words.safe(f"the dispatcher's {run.hook} failed: {run.failure}", _WIDTH)


def _place(index: int, row: Row) -> str:
    suite = f" of suite {row.suite}" if row.suite else ""
    return words.safe(f"group {row.group}, row {index}{suite}")
