"""The sentences and diffs that every format for people shares. They come out safe to print."""

import difflib
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from hookreplay.compare.model import Difference
from hookreplay.report.model import Coverage, Group, Report, Row, Suite

# Control characters, and those that reorder or hide the text around them.
_UNSAFE = re.compile("[\0-\x1f\x7f-\x9f\u200b-\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]")
_PROCESS_FIELDS = ("stdout", "stderr", "exit_code")
_WIDTH = 160
_GROUPS_OF_A_SHAPE = 2


def safe(text: str, width: int = 1000) -> str:
    """One line, in which nothing is a command to a terminal."""
    shown = text if len(text) <= width else f"{text[: width - 1]}…"
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], shown)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def verdict(report: Report) -> str:
    counts = ", ".join(f"{number:,} {status}" for status, number in report.summary.items() if number)
    word = {"match": "PASS", "mismatch": "FAIL", "unchecked": "NOT CHECKED"}[report.status]
    return f"{word if report.complete else 'INTERRUPTED'}: {counts or 'nothing compared'} (exit {report.exit_code})"


def heading(suite: Suite) -> Iterator[tuple[str, str]]:
    yield "fleet", safe(suite.fleet, 300)
    yield "dispatcher", safe(suite.dispatcher, 300)
    how = [f"{suite.compare} for {', '.join(suite.agents) or 'no agent'}", count(suite.events, "event")]
    how.append("in a sandbox" if suite.isolation == "sandbox" else "in scratch worlds")
    how += [f"shard {suite.shard}"] if suite.shard else []
    how += ["on the recorded clock"] if suite.clock == "recorded" else []
    yield "comparing", ", ".join(how)
    for label, values in (("ignoring", suite.ignore), ("masking", suite.mask)):
        if values:
            yield label, safe(", ".join(values))
    if suite.kept_worlds:
        yield "worlds in", safe(suite.kept_worlds)


def coverage_table(report: Report, suite: Suite) -> tuple[list[str], list[list[str]]]:
    columns = ["ran", "spoke", "guarded", "failed", "match", "mismatch", "accepted", "unchecked"]
    hooks: list[Coverage] = [each for each in report.coverage if each.suite == suite.name]
    columns = [it for it in columns if it not in ("failed", "accepted") or any(getattr(h, it) for h in hooks)]
    lines = [[safe(each.hook, 40), *(f"{getattr(each, column):,}" for column in columns)] for each in hooks]
    return ["hook", "events", *columns[1:]], lines


def suite_table(report: Report) -> tuple[list[str], list[list[str]]]:
    lines = [
        [
            safe(it.name),
            "cannot run" if it.error else it.status,
            *map(str, it.summary.values()),
            f"{it.seconds:.1f} s",
        ]
        for it in report.suites
    ]
    return ["suite", "status", *report.summary, "time"], lines


def timing(suite: Suite) -> Iterator[str]:
    for role, cost in suite.timing.items():
        processes = f"{cost.processes:,} process{'' if cost.processes == 1 else 'es'}"
        yield f"{role}: {processes}, {cost.median_ms} ms per event (median), {cost.p95_ms} ms (p95)"


def shown_groups(groups: Sequence[Group], most: int) -> tuple[list[Group], list[Group]]:
    """Those to show in full, and the rest. One fault can have many causes that look alike."""
    shapes: list[tuple[str, tuple[str, ...]]] = []
    shown, rest = list[Group](), list[Group]()
    for group in groups:
        shapes.append((group.title[:40], group.hooks))
        is_shown = len(shown) < most and shapes[-200:].count(shapes[-1]) <= _GROUPS_OF_A_SHAPE
        (shown if is_shown else rest).append(group)
    return shown, rest


def left_out(rest: Sequence[Group]) -> Iterator[str]:
    alike: dict[str, list[Group]] = {}
    for group in rest:
        alike.setdefault(group_name(group), []).append(group)
    for name, groups in list(alike.items())[:10]:
        rows = count(sum(len(group.rows) for group in groups), "row")
        yield f"{name}: {rows} in " + (f"group {groups[0].id}" if len(groups) == 1 else f"{len(groups):,} more groups")
    if len(alike) > 10:
        yield f"and {count(len(alike) - 10, 'more kind')} of difference"


def group_name(group: Group) -> str:
    hooks = f" in {', '.join(group.hooks)}" if group.hooks and group.status != "unchecked" else ""
    return safe(group.title + hooks, 400)


def about(index: int, row: Row) -> str:
    event = " ".join(filter(None, (row.event, row.tool))) or row.payload
    suite = f" of suite {row.suite}" if row.suite else ""
    return safe(f"row {index}{suite}, {event}{': ' if row.about else ''}{row.about}", _WIDTH)


def details(row: Row, most: int = 4, lines: int = 6) -> Iterator[str]:
    """A row's differences as a diff: `-` is the fleet, and `+` the dispatcher."""
    if row.follows is not None:
        yield f"(may follow from row {row.follows}, the conversation's first mismatch)"
    # With the effect shown, the output that carried it would only say the same again.
    of_effect = [each for each in row.differences if each.field not in _PROCESS_FIELDS]
    shown = (of_effect if of_effect and most <= len(row.differences) else row.differences)[:most]
    has_several_hooks = len({each.hook for each in row.differences}) > 1
    for difference in shown:
        where = " ".join(filter(None, (difference.field, difference.path)))
        yield safe(f"{where} ({difference.hook})" if difference.hook and has_several_hooks else where, _WIDTH)
        yield from _diff(difference, lines)
    if others := [each.field for each in row.differences if not any(each is it for it in shown)]:
        yield f"also: {', '.join(dict.fromkeys(others))}"
    yield from dict.fromkeys(f"why: {safe(each.explanation, 400)}" for each in row.differences if each.explanation)


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _diff(difference: Difference, most: int) -> list[str]:
    values = (difference.fleet, difference.dispatcher)
    # Quotes and escapes show what would otherwise look the same.
    same_words = as_text(values[0]).split() == as_text(values[1]).split()
    texts = [json.dumps(each, ensure_ascii=False) if same_words else as_text(each) for each in values]
    old, new = (text.rstrip("\n").split("\n")[:2000] if text else [] for text in texts)
    old, new = (
        [] if difference.change in ("added", "repeated") else old,
        [] if difference.change == "lost" else new,
    )
    lines = []
    for kind, start, end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if kind != "equal":
            skip = _far_start(old[start:end], new[new_start:new_end])
            lines += _marked("-", old[start:end], skip, most) + _marked("+", new[new_start:new_end], skip, most)
    return lines if len(lines) <= most + 2 else [*lines[: most + 2], "  …"]


def _far_start(old: Sequence[str], new: Sequence[str]) -> int:
    """How much of two long lines to leave out, so that their first difference shows."""
    pairs = zip(old[0], new[0], strict=False) if old and new else ()
    first = next((at for at, (one, other) in enumerate(pairs) if one != other), min(map(len, (*old[:1], *new[:1]))))
    return first - 30 if old and new and first > _WIDTH - 40 else 0


def _marked(sign: str, lines: Sequence[str], skip: int, most: int) -> list[str]:
    cut = [f"…{line[skip:]}" if skip and not at else line for at, line in enumerate(lines[: max(most // 2, 1)])]
    more = [f"{sign} … {count(len(lines) - len(cut), 'more line')}"] if len(lines) > len(cut) else []
    return [*(f"{sign} {safe(line, _WIDTH)}" for line in cut), *more]
