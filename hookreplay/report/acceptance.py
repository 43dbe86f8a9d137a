"""What `hookreplay accept` writes down about a group."""

from hookreplay.compare.causes import BLIND
from hookreplay.errors import HookreplayError
from hookreplay.report.assemble import reference
from hookreplay.report.formats import words
from hookreplay.report.model import Acceptance, Report, Row


def acceptance_of(report: Report, group_id: str, why: str) -> Acceptance:
    if not why.strip():
        raise HookreplayError("--why must say why the change is right")
    groups = [group for group in report.groups if group.id == group_id.strip().lower()]
    if not groups:
        known = ", ".join(group.id for group in report.groups[:10]) or "none"
        raise HookreplayError(f"the report has no group {group_id}; it has {known}")
    rows = [report.rows[index] for group in groups for index in group.rows]
    # A guard that gives one reason for all its rules would lose a second rule with the very same difference.
    situations = {each for row in rows if not row.obstacle for each in _situations(row)}
    alike = {reference(row) for row in report.rows if row.match and situations & _situations(row)}
    unless = tuple(sorted(alike - set(map(reference, rows))))
    only = tuple(sorted({reference(row) for row in rows if row.obstacle in BLIND}))
    return Acceptance(groups[0].id, why.strip(), words.group_name(groups[0]), unless, only)


def _situations(row: Row) -> set[tuple[str, str]]:
    """What the fleet did: its verdict with each hook that spoke, or its silence while the dispatcher ran."""
    hooks = row.spoke or [f"not {run.hook}" for run in row.dispatcher.runs]
    return {(row.fleet.verdict, hook) for hook in hooks}
