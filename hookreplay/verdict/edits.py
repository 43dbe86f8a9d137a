"""What the rows come to for each edit, and the rows of edits that were not seen at work."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from hookreplay.compare.causes import cause_id
from hookreplay.model.edit import EFFECT, ChangedLine, Edit, EditStatus
from hookreplay.model.result import DISPATCHER, FLEET
from hookreplay.support.notices import Notice, notice
from hookreplay.verdict import blame, call_sentences
from hookreplay.verdict.groups import title
from hookreplay.verdict.report import Row, Suite
from hookreplay.verdict.rows import without_an_event

# Rows with these obstacles already speak for a setting, or for a hook that is no command.
_CANNOT_BE_JUDGED = {"setting": "not-judged", "hook": "not-replayable"}
_MOST_TOOLS_NAMED = 6
_MOST_LINES_NAMED = 3


class EditTally:
    """Takes the rows of one suite as they pass."""

    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self._edits = suite.edits or ()
        self._rows: dict[str, dict[str | None, Row]] = {edit.id: {} for edit in self._edits}
        """By an edit's id and then by group: the gravest row that does not match."""
        self._share_blame: set[str] = set()
        """The ids of the edits with a row that may be another edit's doing."""

    def add(self, row: Row) -> None:
        if row.match:
            return
        blamed = blamed_edits(self._edits, row)
        if len(blamed) > 1:
            self._share_blame.update(edit.id for edit in blamed)
        for edit in blamed:
            known = self._rows[edit.id].get(row.group)
            if known is None or known.status == "accepted":
                self._rows[edit.id][row.group] = row

    def own_rows(self, first_order: int) -> Iterator[Row]:
        """Yields a row for each reason to doubt an edit. Only a whole run can tell, so a shard has none."""
        suite = self._suite
        if suite.shard or suite.allow_silent or not suite.complete:
            return
        doubts = [(edit, doubt) for edit in self._edits if edit.status != "skipped" for doubt in self._doubts(edit)]
        for order, (edit, doubt) in enumerate(doubts, first_order):
            yield _row(edit, doubt, suite, order)

    def edits(self) -> Iterator[Edit]:
        """Yields them with their statuses. One that is not certain is left out, unless it made a difference."""
        for edit in self._edits:
            rows = list(self._rows[edit.id].values())
            if not (edit.is_certain or rows):
                continue
            changes = sum(not row.obstacle for row in rows)
            doubts = tuple(row.reason or "" for row in rows if row.status == "unchecked")
            status = self._status(edit, rows)
            summary = edit.summary
            if edit.kind == "hook":
                summary = _only_change(rows) if status == "changed" and edit.id not in self._share_blame else ""
            yield replace(edit, status=status, changes=changes, doubts=doubts, summary=summary)

    def _status(self, edit: Edit, rows: Sequence[Row]) -> EditStatus:
        statuses = {row.status for row in rows}
        if edit.status == "skipped":
            return "skipped"
        if "mismatch" in statuses:
            return "changed"
        if "unchecked" in statuses:
            return "unchecked"
        if "accepted" in statuses:
            return "accepted"
        if not self._suite.complete:
            return "unchecked"
        owes_a_line = any(line.is_owed for line in edit.lines)
        return "unchecked" if edit.unseen or edit.gaps or owes_a_line else "same"

    def _doubts(self, edit: Edit) -> Iterator[Notice]:
        rows = self._rows[edit.id].values()
        # To accept a row that the hook merely ran on is not to have checked the hook.
        is_spoken_for = any(row.status != "accepted" or _cannot_be_judged(edit, row) for row in rows)
        if EFFECT in edit.unseen and not is_spoken_for:
            cannot_search = any(warning.code == "search-left-out" for warning in self._suite.warnings)
            yield _never_at_work(edit, could_search=not (self._suite.search or cannot_search))
            return
        tools = [f"{need.event} {need.subject}".strip() for need in edit.unseen if need.kind == "tool"]
        if tools and EFFECT not in edit.unseen:
            more = f" and {len(tools) - _MOST_TOOLS_NAMED} more" if len(tools) > _MOST_TOOLS_NAMED else ""
            yield notice("tool-not-seen", ", ".join(tools[:_MOST_TOOLS_NAMED]) + more, hook=edit.hook)
        yield from edit.gaps
        owed = [line for line in edit.lines if line.is_owed]
        # A search ends soon after a mismatch, so the lines are asked for only once that is mended or accepted.
        if owed and EFFECT not in edit.unseen and all(row.status != "mismatch" for row in rows):
            yield notice("line-not-run", lines_in_words(owed), hook=edit.hook)


def blamed_edits(edits: Sequence[Edit], row: Row) -> list[Edit]:
    """Returns those of a suite's edits that may have caused the row."""
    if row.origin == "edit":
        return [edit for edit in edits if edit.id == row.event_uid]
    if row.obstacle in _CANNOT_BE_JUDGED.values():
        return [edit for edit in edits if _cannot_be_judged(edit, row)]
    present = [edit for edit in edits if _took_part(edit, row)]
    if not present:
        # An unedited hook answers otherwise for what an edited one did on an earlier event.
        history = row.found.events[:-1] if row.found else row.needs or ()
        return [edit for edit in edits if any(earlier.event in edit.registered_on for earlier in history)]
    named = {*(blame.old_hooks(row) or blame.new_hooks(row)), *(part.hook for part in row.reason_parts)}
    blamed = [edit for edit in present if not named.isdisjoint(edit.names.values())]
    if blamed and any(surrounding.kind == "script" for surrounding in row.surroundings):
        # A drill's row names the old hook whose answer was lost, but it is the dispatcher that lost it.
        blamed += [edit for edit in present if edit.change == "added" and edit not in blamed]
    return blamed or present


def title_of(edit: Edit, suite: Suite) -> str:
    """Returns what people are shown for the hook, whose name may say as little as `true#1`."""
    titles = [suite.titles.get(role, {}).get(name) for role, name in edit.names.items()]
    return next(filter(None, titles), edit.hook)


def joined(of_shards: Sequence[tuple[Edit, ...] | None]) -> tuple[Edit, ...] | None:
    """What any shard saw was seen, and what any shard lacked was lacking."""
    if None in of_shards:
        return None
    by_id: dict[str, list[Edit]] = {}
    for edits in of_shards:
        for edit in edits or ():
            by_id.setdefault(edit.id, []).append(edit)
    return tuple(map(_joined, by_id.values()))


def _joined(shares: Sequence[Edit]) -> Edit:
    failures = [share.failure for share in shares if share.events]
    drilled = next((share for share in shares if share.wiring), shares[0])
    return replace(
        drilled,
        events=sum(share.events for share in shares),
        failure=min(failures, default=""),
        unseen=tuple(need for need in shares[0].unseen if all(need in share.unseen for share in shares)),
        gaps=tuple(dict.fromkeys(gap for share in shares for gap in share.gaps)),
        lines=_joined_lines(shares),
        untraced=tuple(dict.fromkeys(name for share in shares for name in share.untraced)),
    )


def _joined_lines(shares: Sequence[Edit]) -> tuple[ChangedLine, ...]:
    """An excuse holds only for the way that one shard got, so it counts less than another's barrier."""
    by_place: dict[tuple[str, str, int], list[ChangedLine]] = {}
    for share in shares:
        for line in share.lines:
            by_place.setdefault(line.place, []).append(line)
    return tuple(max(lines, key=lambda line: (line.ran, line.is_owed)) for lines in by_place.values())


def lines_in_words(lines: Sequence[ChangedLine]) -> str:
    """Names the first line behind each of a few conditions, and counts the rest."""
    first_lines: dict[str, ChangedLine] = {}
    for line in lines:
        first_lines.setdefault(line.condition, line)
    named = list(first_lines.values())[:_MOST_LINES_NAMED]
    rest = len(lines) - len(named)
    more = f"; nor did {rest:,} more changed line{'s' if rest > 1 else ''}" if rest else ""
    return "; ".join(line.in_words() for line in named) + more


def _only_change(rows: Sequence[Row]) -> str:
    """Returns what an edit does, if that is one thing, and has to do with a program that the hook starts."""
    sentences = set()
    for row in rows:
        scripted = call_sentences.scripted_results(row)
        is_only_calls = row.mismatches == ("calls",)
        if row.obstacle or not (scripted or is_only_calls):
            return ""
        if is_only_calls:
            sentences.add(", ".join(filter(None, (scripted, call_sentences.in_brief(row)))))
        else:
            sentences.add(title(row))
    return sentences.pop() if len(sentences) == 1 else ""


def _took_part(edit: Edit, row: Row) -> bool:
    for role, side in ((FLEET, row.fleet), (DISPATCHER, row.dispatcher)):
        names = [*(run.hook for run in side.runs), *(ruling.name for ruling in side.rules)]
        if edit.names.get(role) in names:
            return True
    return False


def _cannot_be_judged(edit: Edit, row: Row) -> bool:
    if _CANNOT_BE_JUDGED.get(edit.kind) != row.obstacle:
        return False
    if edit.kind == "setting":
        return any(edit.hook in subject for part in row.reason_parts for subject in part.subjects)
    return row.event in edit.registered_on and not edit.events


def _never_at_work(edit: Edit, could_search: bool) -> Notice:
    """Says what it would have needed."""
    remedy = ", or drop --no-search" if could_search else ""
    if edit.kind == "setting":
        return notice("setting-not-judged", edit.hook)
    if edit.kind == "rule":
        return notice("rule-not-met", edit.hook, edit.change, remedy)
    if edit.failure:
        return notice("only-failed", edit.change, edit.failure, hook=edit.hook)
    if edit.advice and not edit.events:
        return notice("never-selected", edit.change, hook=edit.hook, advice=edit.advice)
    if not edit.events:
        return notice("never-ran", edit.change, _an_event(edit), remedy, hook=edit.hook)
    events = "one event" if edit.events == 1 else f"{edit.events:,} events"
    return notice("never-acted", edit.change, events, remedy, hook=edit.hook)


def _an_event(edit: Edit) -> str:
    return f"an event of {' or '.join(edit.registered_on)}" if edit.registered_on else "an event"


def _row(edit: Edit, doubt: Notice, suite: Suite, order: int) -> Row:
    """Its group stands for both versions of the hook, so an acceptance lasts only until the next edit."""
    is_gap = doubt in edit.gaps
    obstacle = doubt.code if is_gap or doubt.code in ("tool-not-seen", "line-not-run") else "not-seen"
    group = cause_id(obstacle, edit.id, *(doubt.subjects if is_gap else ()))
    if not is_gap:
        # The sides can give one name to two hooks, so the title must be taken from the right one.
        doubt = replace(doubt, side=FLEET if FLEET in edit.names else DISPATCHER)
    about = f"{title_of(edit, suite)}, {edit.change}"
    return replace(
        without_an_event("unchecked", uid=edit.id, key=f"edit-{group}", suite=suite.name, about=about),
        hook=edit.hook,
        order=order,
        group=group,
        obstacle=obstacle,
        reason=doubt.message,
        reason_parts=(doubt,),
        origin="edit",
    )
