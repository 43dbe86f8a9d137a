"""Which of a fleet's verdicts an export changed."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from hookreplay.gate import suites
from hookreplay.options import Options

Verdicts = dict[tuple[str, str], tuple[str, str]]
"""By event and label: the verdict, and what the event is."""


def verdicts(folder: Path, fleet: Sequence[str], cwd: str) -> Verdicts:
    report = suites.run({suites.UNNAMED: Options(folder, fleet, fleet, cwd=cwd, compare="effect")}, ())
    if not report.complete:
        raise KeyboardInterrupt
    return {
        (row.key, row.hook): ("unchecked" if row.obstacle else row.fleet.verdict, f"{row.payload} {row.about}")
        for row in report.rows
    }


def changes(new_keys: Mapping[str, str], before: Verdicts, after: Verdicts) -> Iterator[str]:
    changed = unchecked = 0
    for (key, hook), (old, _) in before.items():
        new, event = after.get((new_keys.get(key, ""), hook), (old, ""))
        unchecked += "unchecked" in (old, new)
        if old != new:
            changed += 1
            yield f"verdict changed, {old} → {new}: {event}"
    caveat = f"; {unchecked} could not be checked" if unchecked else ""
    yield f"Redaction changed {changed} of {len(before)} verdicts{caveat}."
