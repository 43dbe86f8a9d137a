"""The report for a pull request comment or a job summary."""

import re
from collections.abc import Iterable, Iterator, Sequence

from tabulate import tabulate

from hookreplay.report.formats import found, words
from hookreplay.report.model import Group, Report, Suite

# GitHub takes 65,536 characters in a comment.
_MOST_BYTES = 60_000
# So that no one section takes the room of those after it.
_MOST_GROUPS = 20
_MOST_LINES = 100
_CUT = "\n_Cut to fit. The JSON report has the rest._\n"
_MARKUP = re.compile(r"[\\`*_\[\]|~!$]|(?<=:)/|(?<=www)\.")


def render(report: Report) -> Iterator[str]:
    left = _MOST_BYTES
    for block in _blocks(report):
        left -= len(block.encode()) + 2
        if left < 0:
            yield _CUT
            return
        yield f"{block}\n\n"


def _blocks(report: Report) -> Iterator[str]:
    yield f"## hookreplay: {words.verdict(report)}"
    for problem in report.problems:
        yield f"**Problem:** {_plain(words.safe(problem))}"
    if report.suites[0].name:
        yield _grid(*words.suite_table(report))
    if report.search:
        yield from _found(report)
        yield found.extent(report.search)
    shown, rest = words.shown_groups(found.other_groups(report), _MOST_GROUPS)
    for group in shown:
        yield _group(report, group)
    if rest:
        yield _list(f"Also {line}" for line in words.left_out(rest))
    for suite in report.suites:
        if not suite.error:
            yield from _suite(report, suite)
    if report.warnings:
        yield "### Warnings"
        yield _list(words.safe(warning.message, 400) for warning in report.warnings[:_MOST_LINES])


def _found(report: Report) -> Iterator[str]:
    for heading, entries in found.entries(report).items():
        yield f"### {heading.capitalize()}"
        for entry in entries[:_MOST_GROUPS]:
            yield _diff_block([entry.event, *(_indented(line) for line in entry.lines)])
        if len(entries) > _MOST_GROUPS:
            yield f"And {len(entries) - _MOST_GROUPS:,} more."


def _indented(line: str) -> str:
    """A diff's signs take their colour only at the start of a line."""
    return line if line[:2] in ("- ", "+ ") else f"  {line}"


def _group(report: Report, group: Group) -> str:
    row = report.rows[group.example]
    lines = [
        f"### {group.status.capitalize()}: {_plain(words.group_name(group))}",
        f"{words.count(len(group.rows), 'row')}, group `{group.id}`.",
        f"For example {_plain(words.about(group.example, row))}",
    ]
    if group.why:
        lines.append(f"Accepted because: {_plain(words.safe(group.why))}")
    if row.differences:
        details = [*found.background(row), *words.details(row)]
        lines.append(_diff_block(line if line[:2] in ("- ", "+ ") else f"# {line}" for line in details))
    return "\n\n".join(lines)


def _diff_block(lines: Iterable[str]) -> str:
    diff = "\n".join(lines)
    # Some renderers take raw HTML even in a fence, so the sign is shown by its escape.
    diff = re.sub(r"<(?=/?(?:script|style|iframe|img|svg|details|!--))", r"\\x3c", diff, flags=re.IGNORECASE)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", diff))])
    return f"{fence}diff\n{diff}\n{fence}"


def _grid(headers: Sequence[str], lines: Sequence[Sequence[str]]) -> str:
    cells = [list(map(_plain, line)) for line in lines[:_MOST_LINES]]
    more = f"\n\nAnd {len(lines) - len(cells)} more." if len(lines) > len(cells) else ""
    return tabulate(cells, headers, "github", disable_numparse=True) + more


def _list(lines: Iterable[str]) -> str:
    return "\n".join(f"- {_plain(line)}" for line in lines)


def _plain(text: str) -> str:
    """No markup, no link, and no mention of a person or an issue."""
    text = _MARKUP.sub(r"\\\g<0>", text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"[@#](?=\w)", r"\g<0>&#8203;", text)


def _suite(report: Report, suite: Suite) -> Iterator[str]:
    if suite.name:
        yield f"### Suite {_plain(words.safe(suite.name))}"
    else:
        yield "### Hooks"
    heading = [f"{label}: {text}" for label, text in words.heading(suite)]
    yield _list([*heading, *words.timing(suite)])
    yield _grid(*words.coverage_table(report, suite))
