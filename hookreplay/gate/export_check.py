"""Which of a fleet's verdicts an export changed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from hookreplay.gate import suites
from hookreplay.options import Options

_UNCHECKED = "unchecked"


@dataclass(frozen=True)
class Outcome:
    verdict: str
    event: str
    """By which a person knows it."""


Verdicts = dict[tuple[str, str], Outcome]
"""By an event's key and its recording's label."""


def verdicts(folder: Path, fleet: Sequence[str], cwd: str) -> Verdicts:
    report = suites.run({suites.UNNAMED: Options(folder, fleet, fleet, cwd=cwd, compare="effect")}, ())
    if not report.complete:
        raise KeyboardInterrupt
    found = {}
    for row in report.rows:
        verdict = _UNCHECKED if row.obstacle else row.fleet.verdict
        found[row.key, row.hook] = Outcome(verdict, f"{row.payload} {row.about}")
    return found


def changes(new_keys: Mapping[str, str], before: Verdicts, after: Verdicts) -> Iterator[str]:
    """`new_keys` has each event's key in the export, by its key in the source."""
    changed = unchecked = 0
    for (key, hook), old in before.items():
        # An event that was left out of the export has no verdict to change.
        new = after.get((new_keys.get(key, ""), hook), old)
        if _UNCHECKED in (old.verdict, new.verdict):
            unchecked += 1
        if old.verdict != new.verdict:
            changed += 1
            yield f"verdict changed, {old.verdict} → {new.verdict}: {new.event}"
    caveat = f"; {unchecked} could not be checked" if unchecked else ""
    yield f"Redaction changed {changed} of {len(before)} verdicts{caveat}."
