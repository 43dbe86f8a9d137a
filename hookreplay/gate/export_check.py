"""What an export needs from the sides: the secrets in their settings, and the verdicts that it changed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from hookreplay.errors import HookreplayError
from hookreplay.gate import reading, suites
from hookreplay.model.result import FLEET
from hookreplay.options import Options, folder_at
from hookreplay.plan.settings import read_project
from hookreplay.plan.side import Side
from hookreplay.plan.sides import read_side
from hookreplay.system.scratch import scratch_folder

_UNCHECKED = "unchecked"


@dataclass(frozen=True)
class Outcome:
    verdict: str
    event: str
    """By which a person knows it."""


Verdicts = dict[tuple[str, str], Outcome]
"""By an event's key and its recording's label."""


def settings_secrets(fleet: Sequence[str], cwd: str, warn: Callable[[str], None]) -> list[str]:
    """From the `env` of the project's settings, the user's and the fleet's. Any command may have printed them."""
    project = folder_at(cwd, "--cwd")
    values = []
    for folder in (project, Path.home()):
        try:
            sources = tuple(read_project(folder, f"{folder}/", None))
            values += reading.secrets_in_settings(Side(FLEET, sources=sources))
        except (HookreplayError, OSError) as error:
            warn(f"{error}; secrets in the `env` of these settings are found only by their shape")
    if fleet:
        with scratch_folder() as scratch:
            values += reading.secrets_in_settings(read_side(FLEET, list(fleet), project, scratch, None))
    return values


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
