"""From many suspects to one short finding for each distinct change."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from hookreplay.compare.model import FIELDS
from hookreplay.report.model import Row
from hookreplay.run.pool import Pool
from hookreplay.run.worker import Worker
from hookreplay.search.attribution import cause_of
from hookreplay.search.drafts import Trial, oddity
from hookreplay.search.exploring import Suspect
from hookreplay.search.probing import Prober
from hookreplay.search.shrinking import Shrinker
from hookreplay.search.words import words_of

# A wave's findings spare the next waves their like. Its size is fixed, so that --jobs changes nothing.
_WAVE = 4
# To examine a suspect takes up to fifty runs of each side, and nobody reads more findings than this at once.
_MOST_EXAMINED = 40
# Accepted ones come on top, so that they never keep a new difference out.
_MOST_ACCEPTED = 200
# Of one verdict's change in one hook. A change in logic shows on every rule, and a few tell it well enough.
_MOST_WITHOUT_CAUSE = 4


@dataclass(frozen=True)
class Finding:
    """A suspect that a replay has confirmed."""

    suspect: Suspect
    row: Row

    @property
    def is_open_mismatch(self) -> bool:
        return self.row.status == "mismatch" and not self.suspect.is_accepted


@dataclass(frozen=True)
class Sifter:
    prober: Prober
    confirmed: Callable[[Worker, Trial], Row | None]
    """The row of the trial's last event if it still does not match, in a fresh world and with noise ruled out."""
    is_accepted: Callable[[Row], bool]

    def findings(
        self, pool: Pool, suspects: Iterable[Suspect], on_progress: Callable[[int, int], None]
    ) -> tuple[list[Finding], int]:
        """The findings, the gravest first; and how many suspects were left for want of time."""
        waiting = _in_turns(suspects)
        found: list[Finding] = []
        examined = accepted = 0
        while waiting and examined < _MOST_EXAMINED + min(accepted, _MOST_ACCEPTED):
            on_progress(examined, examined + min(len(waiting), _MOST_EXAMINED))
            wave, waiting = waiting[:_WAVE], waiting[_WAVE:]
            examined += len(wave)
            for finding in filter(None, pool.map(self._examine, wave)):
                accepted += finding.suspect.is_accepted
                if not _is_shown(finding.suspect, found):
                    found = [other for other in found if not _stands_for(finding.suspect, other.suspect)]
                    found.append(finding)
            waiting = [suspect for suspect in waiting if not _is_shown(suspect, found)]
        unexamined = sum(not suspect.is_accepted for suspect in waiting)
        return sorted(found, key=lambda finding: _gravity(finding.suspect)), unexamined

    def _examine(self, worker: Worker, suspect: Suspect) -> Finding | None:
        trial = suspect.trial
        row = self.confirmed(worker, trial)
        if row is None and suspect.neighbours and not self._shows(worker, suspect, trial):
            trial = (*suspect.neighbours, *trial)
            row = self.confirmed(worker, trial)
        if row is None:
            return None
        # An acceptance fits the event as it is. With a stall, each try would take the whole time limit.
        if not (self.is_accepted(row) or suspect.has_stalled):
            shrunk = Shrinker(trial, suspect.target.plain, partial(self._shows, worker, suspect)).shrunk()
            # To the shrinker, noise looks like the difference that it is to keep.
            shrunk_row = self.confirmed(worker, shrunk) if shrunk != trial else None
            if shrunk_row:
                trial, row = shrunk, shrunk_row
        cause = None if row.obstacle else cause_of(trial[-1], suspect.change, suspect.target.study)
        return Finding(replace(suspect, trial=trial, cause=cause, is_accepted=self.is_accepted(row)), row)

    def _shows(self, worker: Worker, suspect: Suspect, trial: Trial) -> bool:
        [observations] = self.prober.probe(worker, [trial])
        for observation in observations:
            if observation.position == len(trial) - 1 and observation.judgement.status != "match":
                change = observation.change(suspect.target.study, trial[-1].texts)
                if change.is_like(suspect.change):
                    return True
        return False


def _is_shown(suspect: Suspect, findings: Sequence[Finding]) -> bool:
    if suspect.has_stalled and not any(finding.suspect.has_stalled for finding in findings):
        return False
    found = [finding.suspect for finding in findings]
    if any(_stands_for(other, suspect) for other in found):
        return True
    if suspect.cause:
        return False
    alike = [other for other in found if not other.cause and _kind(other) == _kind(suspect)]
    return len(alike) >= _MOST_WITHOUT_CAUSE


def _stands_for(finding: Suspect, other: Suspect) -> bool:
    """Whether the other has the same change on the same words, and more."""
    if not finding.change.is_like(other.change) or finding.trial[-1].event != other.trial[-1].event:
        return False
    same_cause = bool(finding.cause and other.cause and finding.cause.key == other.cause.key)
    if finding.target.kind != other.target.kind or finding.trial[-1].action.tool != other.trial[-1].action.tool:
        # As where a matcher has lost two tools.
        return same_cause
    return same_cause or _own_words(finding) <= _own_words(other)


def _own_words(suspect: Suspect) -> set[str]:
    """Those that the most ordinary event of its kind lacks."""
    ordinary = suspect.target.plain.texts
    return set(words_of(" ".join(text for text in suspect.trial[-1].texts if text not in ordinary)))


def _kind(suspect: Suspect) -> tuple[object, ...]:
    change = suspect.change
    return (
        suspect.trial[-1].event,
        suspect.target.kind,
        change.field,
        change.hooks,
        change.decision,
        suspect.is_accepted,
    )


def _gravity(suspect: Suspect) -> int:
    """An obstacle comes after every field."""
    field = suspect.change.field
    return FIELDS.index(field) if field in FIELDS else len(FIELDS)


def _in_turns(suspects: Iterable[Suspect]) -> list[Suspect]:
    """Each kind of change gets its first suspect examined before any gets its second."""
    seen = Counter[tuple[object, ...]]()
    ranked = []
    for suspect in sorted(suspects, key=lambda suspect: (not suspect.cause, oddity(suspect.trial))):
        kind = (_kind(suspect), suspect.cause and suspect.cause.lead.clue.text)
        ranked.append(((seen[kind], _gravity(suspect)), suspect))
        seen[kind] += 1
    return [suspect for _, suspect in sorted(ranked, key=lambda pair: pair[0])]
