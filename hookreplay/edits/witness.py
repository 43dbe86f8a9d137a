"""Noting, event by event, which edits were seen at work."""

import threading
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from hookreplay.advice.ignored_output import failed_on_dev_stdin, reads_dev_stdin
from hookreplay.agents.model import Answer, Run
from hookreplay.compare import guarding
from hookreplay.compare.criteria import Criteria
from hookreplay.compare.raw_output import what
from hookreplay.corpus.payload import fields_of
from hookreplay.corpus.surroundings import IS_SET
from hookreplay.edits.finding import Edits
from hookreplay.edits.footprints import WRITES_FILES
from hookreplay.edits.one_sided_tools import fits, subject_of
from hookreplay.model.edit import EFFECT, Edit, Need, Wiring
from hookreplay.model.result import DISPATCHER, FLEET, Result
from hookreplay.model.step import Step
from hookreplay.support.notices import GAPS, Notice

# A role, and a hook's name and command on that side. A permission rule has no command.
_Key = tuple[str, str, str]


class Witness:
    """Any thread may show it results, and may show the same ones twice."""

    def __init__(self, edits: Edits, criteria: Criteria) -> None:
        self._criteria = criteria
        self._edits = [*edits.hooks.values(), *edits.others]
        self._ids: dict[_Key, str] = {}
        self._writers: set[tuple[str, str]] = set()
        for pair, edit in edits.hooks.items():
            for role, version in pair.versions.items():
                if WRITES_FILES.search(version.code):
                    self._writers.add((role, version.command))
                self._ids |= {(role, hook.name, version.command): edit.id for _, hook in version.entries}
        for edit in edits.others:
            self._ids |= {(role, name, ""): edit.id for role, name in edit.names.items()}
        self._lock = threading.Lock()
        # All of these are by an edit's id.
        self._unseen = {edit.id: set(edit.unseen) for edit in self._edits}
        self._events = defaultdict[str, set[str]](set)
        self._filled = defaultdict[str, set[tuple[str, ...]]](set)
        self._wirings: dict[str, Wiring] = {}
        self._gets_through: dict[str, bool | None] = {}
        # By an edit's id and a role. A run that did not fail adds an empty text.
        self._failures = defaultdict[tuple[str, str], Counter[str]](Counter)

    def see(self, step: Step, results: Mapping[str, Result]) -> None:
        """`results` are by role. A stand-in's answer is not the hook at work."""
        if step.is_a_drill:
            return
        for role, result in results.items():
            for run, answer in zip(result.runs, result.answers, strict=True):
                is_at_work = self._has_an_effect(run, answer) or run.hook in result.guarded_files
                self._note((role, run.hook, run.command), step, _failure_in(run, step), is_at_work)
            for ruling in result.rulings:
                self._note((role, ruling.name, ""), step, "", ruling.is_certain)

    def drilled(self, edit_id: str, wiring: Wiring, gets_through: bool | None) -> None:
        self._wirings[edit_id] = wiring
        self._gets_through[edit_id] = gets_through

    def vouch_for(self, edit_id: str) -> None:
        """The hook has passed its drills, and so needs no event that sets it off."""
        with self._lock:
            self._unseen[edit_id].discard(EFFECT)

    def awaited(self, role: str, run: Run, step: Step) -> frozenset[Need]:
        """Returns the needs that are still open, and that the run would meet if it were at work."""
        with self._lock:
            unseen = self._unseen.get(self._ids.get((role, run.hook, run.command), ""), ())
            return frozenset(need for need in unseen if _is_met(need, step))

    def awaits_any(self) -> bool:
        """Tells whether a hook or a rule has yet to be seen at work. No event can show a setting's."""
        with self._lock:
            return any(self._unseen[edit.id] for edit in self._edits if edit.kind != "setting")

    def saw_no_effect(self) -> bool:
        """Tells whether no edit at all has been seen at work."""
        with self._lock:
            return all(EFFECT in unseen for unseen in self._unseen.values())

    def may_write(self, role: str, run: Run) -> bool:
        """Tells whether an edited hook's code seems to write files. Another hook may have removed them since."""
        return (role, run.command) in self._writers

    def edits(self, notices: Collection[Notice]) -> Iterator[Edit]:
        """Yields each edit, with what was seen of it so far. Of the `notices`, it gets the gaps that name its hook."""
        for edit in self._edits:
            open_gaps = [
                gap for gap in _gaps_of(edit, notices) if (gap.code, *gap.subjects) not in self._filled[edit.id]
            ]
            yield replace(
                edit,
                events=len(self._events[edit.id]),
                failure=self._failure_of(edit),
                unseen=tuple(need for need in edit.unseen if need in self._unseen[edit.id]),
                gaps=(*edit.gaps, *open_gaps) if edit.is_certain else (),
                wiring=self._wirings.get(edit.id),
                gets_through=self._gets_through.get(edit.id),
            )

    def _failure_of(self, edit: Edit) -> str:
        """Says how the hook failed, if the old one always did, or if there is only a new one and that always did."""
        old = _usual(self._failures[edit.id, FLEET])
        new = _usual(self._failures[edit.id, DISPATCHER])
        if old is None:
            return new or ""
        if old and new == "":
            return f"{old} (before the edit)"
        return old

    def _has_an_effect(self, run: Run, answer: Answer) -> bool:
        """What a crash leads to, such as the block behind `|| exit 2`, is not the hook at work."""
        return guarding.spoke(run, answer, self._criteria) and not (run.crash or run.hidden_crash or run.stopped)

    def _note(self, key: _Key, step: Step, failure: str, is_at_work: bool) -> None:
        edit_id = self._ids.get(key)
        if edit_id is None:
            return
        with self._lock:
            self._events[edit_id].add(step.event.key)
            self._failures[edit_id, key[0]][failure] += 1
            if not failure:
                self._filled[edit_id].update(_gaps_filled_by(step))
            if is_at_work:
                self._unseen[edit_id] = {need for need in self._unseen[edit_id] if not _is_met(need, step)}


def _usual(failures: Counter[str]) -> str | None:
    """Returns the commonest failure, or an empty text if some run did not fail, or None if there was no run."""
    if "" in failures:
        return ""
    return max(sorted(failures), key=failures.__getitem__, default=None)


def _failure_in(run: Run, step: Step) -> str:
    """Completes a sentence about a run that failed, or is empty. A hook that gets no event may well exit 0."""
    if failed_on_dev_stdin(run):
        return f"cannot read its input: {reads_dev_stdin(step.agent.title).message}"
    return what(run) if run.failed else ""


def _gaps_of(edit: Edit, notices: Collection[Notice]) -> list[Notice]:
    """Returns each once, though both versions of the hook may have it. Two sides can give one name to two hooks."""
    gaps: dict[tuple[str, ...], Notice] = {}
    for role, name in edit.names.items():
        for gap in notices:
            if gap.code in GAPS and gap.hook == name and gap.side in (role, ""):
                gaps.setdefault((gap.code, *gap.subjects), gap)
    return [gaps[key] for key in sorted(gaps)]


def _gaps_filled_by(step: Step) -> Iterator[tuple[str, str]]:
    """Yields the code and the subject of each gap for which the event brings something made up."""
    for surrounding in step.delivery.surroundings:
        if surrounding.kind == "variable" and surrounding.state == IS_SET:
            yield "variable-removed", surrounding.name
        elif surrounding.kind == "file" and surrounding.name.startswith("~/"):
            yield "home-file-absent", surrounding.name.removeprefix("~/")


def _is_met(need: Need, step: Step) -> bool:
    """The hook or the rule was at work on the step."""
    if need.kind == "effect":
        return True
    event = step.trigger.event
    return fits(need, event, subject_of(step.agent, event, fields_of(step.event.payload)))
