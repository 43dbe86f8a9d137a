"""The report for a terminal. Click strips the colours where they are not wanted."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from click import style
from tabulate import tabulate

from hookreplay.report.formats import words
from hookreplay.report.model import Group, Report, Suite

COLOURS = {"match": "green", "mismatch": "red", "accepted": "cyan", "unchecked": "yellow"}
_SIGNS = {"- ": "red", "+ ": "green"}
_MOST_GROUPS = 10
_WARNINGS_OF_A_KIND = 3
_ALWAYS_NAMED = ("never-spoke", "not-guarded", "no-recordings", "unused-acceptance", "config-rejected")


def render(report: Report, verbose: bool = False) -> Iterator[str]:
    for suite in report.suites:
        if not suite.error:
            yield from _suite(report, suite)
    if verbose:
        yield from _every_row(report)
    shown, rest = (report.groups, []) if verbose else words.shown_groups(report.groups, _MOST_GROUPS)
    for group in shown:
        yield from _group(report, group)
    if rest:
        yield from (f"also {line}" for line in words.left_out(rest))
        yield "--verbose shows them all.\n"
    yield from _warnings(report, verbose)
    if report.suites[0].name:
        yield f"\n{grid(*words.suite_table(report))}\n"
    yield from (style(f"problem: {words.safe(each)}", fg="yellow", bold=True) for each in report.problems)
    yield style(words.verdict(report), fg=COLOURS[report.status], bold=True)


def grid(headers: Sequence[str], lines: Sequence[Sequence[str]], text_columns: int = 1) -> str:
    # Without the flag, a hash such as 123456e78901 would be printed as a number.
    align = ["left" if at < text_columns else "right" for at in range(len(headers))]
    return tabulate(lines, headers, disable_numparse=True, colalign=align if lines else None)


def coloured(lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        yield f"    {style(line, fg=_SIGNS[line[:2]])}" if line[:2] in _SIGNS else f"  {line}"


def _suite(report: Report, suite: Suite) -> Iterator[str]:
    if suite.name:
        yield style(f"suite {words.safe(suite.name)}", bold=True)
    yield from (f"{label:<12}{text}" for label, text in words.heading(suite))
    headers, lines = words.coverage_table(report, suite)
    if lines:
        yield f"\n{grid(headers, lines)}"
    yield ""
    if suite.timing:
        yield from words.timing(suite)
        yield ""


def _every_row(report: Report) -> Iterator[str]:
    for index, row in enumerate(report.rows):
        notes = [f"{name}: {', '.join(it)}" for name, it in (("noise", row.noise), ("ignored", row.ignored)) if it]
        notes += [f"group {row.group}"] if row.group else []
        status = style(f"{row.status:<10}", fg=COLOURS[row.status])
        yield f"{status}{words.safe(row.payload)}  {words.about(index, row)}{''.join(f' [{it}]' for it in notes)}"
    yield ""


def _group(report: Report, group: Group) -> Iterator[str]:
    row = report.rows[group.example]
    status = style(group.status.upper(), fg=COLOURS[group.status], bold=True)
    yield f"{status} {words.group_name(group)} ({words.count(len(group.rows), 'row')}, group {group.id})"
    if group.why:
        yield f"  because {words.safe(group.why)}\n"
        return
    yield f"  {words.about(group.example, row)}"
    yield from coloured(words.details(row) if row.obstacle != "cannot-start" else ())
    yield ""


def _warnings(report: Report, verbose: bool) -> Iterator[str]:
    seen = Counter[str]()
    for each in report.warnings:
        seen[each.code] += 1
        if verbose or each.code in _ALWAYS_NAMED or seen[each.code] <= _WARNINGS_OF_A_KIND:
            yield f"{style('warning:', fg='yellow')} {words.safe(each.message)}"
        elif seen[each.code] == _WARNINGS_OF_A_KIND + 1:
            yield f"{style('warning:', fg='yellow')} and more like it; --verbose lists them"
