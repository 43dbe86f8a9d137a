"""Judging the whole: rows become a report with an exit code. A replay and a merge both end here."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from hookreplay.compare.difference import STATUSES, Status
from hookreplay.model.obstacles import Obstacle
from hookreplay.model.result import FLEET
from hookreplay.support.notices import GAPS, LOST_EVENTS, Notice, notice
from hookreplay.support.spool import HELD_BYTES_OF_ROWS, Spool
from hookreplay.verdict.acceptance import Acceptor
from hookreplay.verdict.costs import with_waits
from hookreplay.verdict.edits import EditTally
from hookreplay.verdict.groups import Groups
from hookreplay.verdict.report import SCHEMA, Acceptance, Coverage, Overall, Report, Row, Suite, SuiteRows
from hookreplay.verdict.rows import reconsidered
from hookreplay.verdict.search_totals import together
from hookreplay.verdict.tally import Tally, dead_hooks, unmet_rules, unnoticed

EXIT_CODES: dict[Overall, int] = {"match": 0, "mismatch": 1, "unchecked": 2}
INTERRUPTED = 130
_DEAD = "dead-hook"
_MOST_WARNINGS = 20


def assemble(parts: Sequence[SuiteRows], acceptances: Sequence[Acceptance] = ()) -> Report:
    rows = Spool[Row](held_bytes=HELD_BYTES_OF_ROWS)
    groups, acceptor = Groups(), Acceptor(acceptances, [part.suite for part in parts])
    tallies = [Tally(part.suite) for part in parts]
    edit_tallies = [EditTally(part.suite) for part in parts]
    for part, tally, edit_tally in zip(parts, tallies, edit_tallies, strict=True):
        for row in _judged(part, acceptor, edit_tally, len(rows)):
            groups.add(rows.add(row), row)
            tally.add(row)
            edit_tally.add(row)
    coverage = [each for tally in tallies for each in tally.coverage()]
    is_whole = all(part.suite.complete and not part.suite.shard for part in parts)
    gaps = unnoticed(coverage, [part.suite for part in parts]) if is_whole else {}
    suites, problems = [], []
    for part, tally, edit_tally in zip(parts, tallies, edit_tallies, strict=True):
        own = list(_problems(part.suite, tally, gaps))
        problems += [f"suite {part.suite.name}: {each}" if part.suite.name else each for each in own]
        summary = {str(status): tally.statuses[status] for status in STATUSES}
        timing = with_waits(part.suite.timing, tally.timing())
        suite = replace(part.suite, status=_overall(summary, own), summary=summary, timing=timing)
        suites.append(suite if suite.edits is None else replace(suite, edits=tuple(edit_tally.edits())))
    summary = {str(status): sum(suite.summary[status] for suite in suites) for status in STATUSES}
    status, complete = _overall(summary, problems), all(suite.complete for suite in suites)
    found = tuple(groups.worst_first())
    saw_all = is_whole and not any(suite.filtered or suite.error for suite in suites)
    deferred = [notice("shard")] if any(suite.shard for suite in suites) else []
    # Where the edits are known, a hook that nobody edited cannot be lost, and the others have lines of their own.
    asks_coverage = {suite.name for suite in suites if suite.edits is None or suite.require_coverage}
    return Report(
        schema=SCHEMA,
        match=status == "match",
        status=status,
        complete=complete,
        exit_code=EXIT_CODES[status] if complete else INTERRUPTED,
        payload_dir=suites[0].payload_dir if len({suite.payload_dir for suite in suites}) == 1 else None,
        summary=summary,
        problems=tuple(problems),
        warnings=(
            *dict.fromkeys(gap for counts, gap in gaps.items() if counts.suite in asks_coverage),
            *(unmet_rules(coverage, suites) if saw_all and asks_coverage else ()),
            *acceptor.warnings(saw_all=saw_all),
            *deferred,
            *capped(each for suite in suites for each in suite.warnings),
        ),
        coverage=tuple(coverage),
        groups=found,
        suites=tuple(suites),
        acceptances=tuple(acceptances),
        rows=rows,
        search=together([suite.search for suite in suites]),
        edits=tuple(edit for suite in suites for edit in suite.edits or ()),
    )


def capped(notices: Iterable[Notice]) -> Iterator[Notice]:
    seen = Counter[str]()
    # Both sides' versions of a hook often get the same warning, which is shown once.
    by_words = {(each.code, each.message): each for each in sorted(notices, key=lambda each: (each.side, each.hook))}
    for _, each in sorted(by_words.items()):
        seen[each.code] += 1
        if seen[each.code] <= _MOST_WARNINGS:
            yield each


def _judged(part: SuiteRows, acceptor: Acceptor, edit_tally: EditTally, start: int) -> Iterator[Row]:
    """Yields the suite's rows, and then those of its edits, which depend on them."""
    dead = {hook: failure for hook, failure in dead_hooks(part.rows).items() if hook not in part.suite.tolerated}
    first_drift: dict[str, int] = {}
    last_order = -1
    for index, stored in enumerate(part.rows, start):
        row = _with_dead_hooks(_unjudged(stored), dead)
        if row.found:
            row = replace(row, follows=None, found=replace(row.found, shard=part.suite.shard or row.found.shard))
        elif row.status == "mismatch" and row.conversation and part.suite.state == "conversation":
            first = first_drift.setdefault(row.conversation, index)
            row = replace(row, follows=first if first != index else None)
        last_order = max(last_order, row.order)
        yield acceptor.applied(row)
    yield from map(acceptor.applied, edit_tally.own_rows(last_order + 1))


def _unjudged(row: Row) -> Row:
    """Undoes what an earlier assembly decided from just a shard."""
    if row.status == "match":
        return row
    if row.obstacle == _DEAD:
        return replace(
            row, status="match", match=True, group=None, obstacle=None, reason=None, reason_parts=(), why=None
        )
    status: Status = "unchecked" if row.obstacle else "mismatch"
    return replace(row, status=status, why=None, follows=None)


def _with_dead_hooks(row: Row, dead: dict[str, str]) -> Row:
    hooks = [run.hook for run in row.fleet.runs if run.hook in dead]
    return reconsidered(row, [Obstacle(_DEAD, (dead[hook],), hook, FLEET) for hook in hooks])


def _problems(suite: Suite, tally: Tally, gaps: dict[Coverage, Notice]) -> Iterator[str]:
    coverage = tally.coverage()
    if suite.search:
        yield from suite.search.problems
    yield from (warning.message for warning in suite.warnings if warning.code in LOST_EVENTS)
    if suite.error:
        yield suite.error
    elif not suite.complete:
        yield "interrupted, so only some conversations were compared"
    elif not (suite.events or suite.search or suite.payload_dir):
        yield "there were no events, so nothing was compared; give recordings with --payload-dir, or add a --pack"
    elif not (suite.events or suite.search):
        yield f"{suite.payload_dir} holds no payloads, so nothing was compared; `hookreplay status` says what to check"
    else:
        # A mismatch is evidence enough, whoever spoke.
        if not (_edits_tell_what_was_seen(suite) or tally.statuses["mismatch"]):
            yield from _lack_of_evidence(suite, coverage)
        if suite.search and not suite.shard:
            yield from _always_failing(suite, coverage)
        if suite.require_coverage and not suite.shard:
            yield from _lack_of_coverage(suite, [counts for counts in coverage if counts in gaps])


def _edits_tell_what_was_seen(suite: Suite) -> bool:
    """A shard leaves its edits to the merge. Where no hook was loaded, the lack of an edit says nothing."""
    if suite.edits is None or (suite.shard and not suite.search):
        return False
    return bool(suite.edits or suite.hooks or suite.rules or suite.inner_folders or suite.has_mods)


def _lack_of_evidence(suite: Suite, coverage: Sequence[Coverage]) -> Iterator[str]:
    """Where it is not known which hooks were edited, at least one must be seen at work."""
    # Most projects allow some everyday command. That must not vouch for hooks which never ran or spoke.
    witnesses = [counts for counts in coverage if counts.rule != "allow" or not suite.hooks]
    # A search that set nothing off has found none of the rules, whatever is compared.
    must_speak = (suite.search or suite.compare == "effect") and not (suite.shard or suite.allow_silent)
    if not any(counts.ran for counts in witnesses):
        where = f" of shard {suite.shard}" if suite.shard else ""
        yield f"no old hook ran on any event{where}, so nothing was compared"
    elif must_speak and not any(counts.spoke or counts.guarded for counts in witnesses):
        remedy = "record an event on which one acts" if suite.search else "add a --pack"
        yield f"no old hook spoke, so agreement proves little; {remedy}, or pass --allow-silent"


def _lack_of_coverage(suite: Suite, unnoticed: Sequence[Coverage]) -> Iterator[str]:
    if unnoticed:
        names = ", ".join(suite.title_of(counts.hook) for counts in unnoticed)
        yield f"--require-coverage: the loss of {names} would go unnoticed"
    for gap in suite.warnings:
        if gap.code in GAPS:
            yield f"--require-coverage: {gap.worded(suite.title_of(gap.hook)) if gap.hook else gap.message}"


def _always_failing(suite: Suite, coverage: Sequence[Coverage]) -> Iterator[str]:
    """Searched events on which both sides fail alike make no rows, so no row can be unchecked for them."""
    has_its_own_row = {edit.names.get(FLEET) for edit in suite.edits or () if not suite.allow_silent}
    for counts in coverage:
        if counts.hook in suite.tolerated or counts.hook in has_its_own_row:
            continue
        if counts.ran and counts.failed == counts.ran and not counts.unchecked:
            yield f"{suite.title_of(counts.hook)} failed on every event it got, so agreement proves nothing about it"


def _overall(summary: dict[str, int], problems: Sequence[str]) -> Overall:
    if summary["mismatch"]:
        return "mismatch"
    return "unchecked" if summary["unchecked"] or problems else "match"
