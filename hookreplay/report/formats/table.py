"""The report for a terminal. Click strips the colours where they are not wanted."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from click import style
from tabulate import tabulate

from hookreplay.report.formats import found, words
from hookreplay.report.model import Group, Report, Suite

COLOURS = {"match": "green", "mismatch": "red", "accepted": "cyan", "unchecked": "yellow"}
_SIGNS = {"- ": "red", "+ ": "green"}
# More would push the worst off the screen; --verbose lifts both limits.
_MOST_GROUPS = 10
_WARNINGS_OF_A_KIND = 3
_ALWAYS_NAMED = (
    "never-spoke",
    "not-guarded",
    "no-recordings",
    "unused-acceptance",
    "wide-acceptance",
    "registration-not-guarded",
    "config-rejected",
)


def render(report: Report, verbose: bool = False) -> Iterator[str]:
    for suite in report.suites:
        if not suite.error:
            yield from _suite(report, suite)
    if verbose:
        yield from _every_row(report)
    yield from _found(report, verbose)
    groups = found.other_groups(report)
    shown, rest = (groups, []) if verbose else words.shown_groups(groups, _MOST_GROUPS)
    for group in shown:
        yield from _group(report, group)
    if rest:
        for line in words.left_out(rest):
            yield f"also {line}"
        yield "--verbose shows them all.\n"
    yield from _warnings(report, verbose)
    if report.suites[0].name:
        yield f"\n{grid(*words.suite_table(report))}\n"
    if report.search:
        yield found.extent(report.search)
    for problem in report.problems:
        yield style(f"problem: {words.safe(problem)}", fg="yellow", bold=True)
    yield style(words.verdict(report), fg=COLOURS[report.status], bold=True)


def grid(headers: Sequence[str], lines: Sequence[Sequence[str]], text_columns: int = 1) -> str:
    # Without the flag, a hash such as 123456e78901 would be printed as a number.
    align = ["left" if column < text_columns else "right" for column in range(len(headers))]
    return tabulate(lines, headers, disable_numparse=True, colalign=align if lines else None)


def coloured(lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        sign = line[:2]
        if sign in _SIGNS:
            yield f"    {style(line, fg=_SIGNS[sign])}"
        else:
            yield f"  {line}"


def _suite(report: Report, suite: Suite) -> Iterator[str]:
    if suite.name:
        yield style(f"suite {words.safe(suite.name)}", bold=True)
    for label, text in words.heading(suite):
        yield f"{label:<12}{text}"
    headers, lines = words.coverage_table(report, suite)
    if lines:
        yield f"\n{grid(headers, lines)}"
    yield ""
    if suite.timing:
        yield from words.timing(suite)
        yield ""


def _every_row(report: Report) -> Iterator[str]:
    for index, row in enumerate(report.rows):
        status = style(f"{row.status:<10}", fg=COLOURS[row.status])
        line = f"{status}{words.safe(row.payload)}  {words.about(index, row)}"
        if row.noise:
            line += f" [noise: {', '.join(row.noise)}]"
        if row.ignored:
            line += f" [ignored: {', '.join(row.ignored)}]"
        if row.group:
            line += f" [group {row.group}]"
        yield line
    yield ""


def _found(report: Report, verbose: bool) -> Iterator[str]:
    for heading, entries in found.entries(report).items():
        yield style(f"{heading}:", fg=COLOURS["mismatch"], bold=True)
        shown = entries if verbose else entries[:_MOST_GROUPS]
        for entry in shown:
            yield f"  {style(entry.event, bold=True)}"
            yield from (f"    {line}" for line in coloured(entry.lines))
        if len(entries) > len(shown):
            yield f"  and {len(entries) - len(shown):,} more; --verbose shows them all"
        yield ""


def _group(report: Report, group: Group) -> Iterator[str]:
    row = report.rows[group.example]
    status = style(group.status.upper(), fg=COLOURS[group.status], bold=True)
    yield f"{status} {words.group_name(group)} ({words.count(len(group.rows), 'row')}, group {group.id})"
    if group.why:
        yield f"  because {words.safe(group.why)}\n"
        return
    yield f"  {words.about(group.example, row)}"
    yield from coloured(found.background(row))
    if row.obstacle != "cannot-start":
        yield from coloured(words.details(row))
    yield ""


def _warnings(report: Report, verbose: bool) -> Iterator[str]:
    seen = Counter[str]()
    for warning in report.warnings:
        seen[warning.code] += 1
        if verbose or warning.code in _ALWAYS_NAMED or seen[warning.code] <= _WARNINGS_OF_A_KIND:
            yield f"{style('warning:', fg='yellow')} {words.safe(warning.message)}"
        elif seen[warning.code] == _WARNINGS_OF_A_KIND + 1:
            yield f"{style('warning:', fg='yellow')} and more like it; --verbose lists them"
