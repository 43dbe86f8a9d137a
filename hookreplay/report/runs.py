"""--output-dir: a pair of reports for each replay, of which the newest are kept."""

import itertools
import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from hookreplay.report.formats import jsonfile, markdown
from hookreplay.report.model import Report
from hookreplay.support import files

_NAME = re.compile(r"replay_run_(\d{8}T\d{6}Z)(?:-(\d+))?\.json")
_COMPLETE = re.compile(rb'\{\s*"schema": \d+,\s*"match": \w+,\s*"status": "\w+",\s*"complete": true,')


def add_run(folder: Path, report: Report, keep: int) -> None:
    with files.locked(files.lock_for(folder)):
        stamp = f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}"
        taken = [number for at, number, _ in _runs(folder) if at == stamp]
        for number in itertools.count(max(taken, default=0) + 1):
            path = folder / f"replay_run_{stamp}{f'-{number}' if number > 1 else ''}.json"
            if not (path.exists() or path.with_suffix(".md").exists()):
                break
        # The JSON comes last, and marks the run as finished.
        for target, text in (
            (path.with_suffix(".md"), markdown.render(report)),
            (path, jsonfile.render(report)),
        ):
            with files.replacing(target) as file:
                file.writelines(text)
        others = [each for _, _, each in sorted(_runs(folder)) if each != path and _is_complete(each)]
        for old in others[: max(len(others) + report.complete - keep, 0)]:
            old.unlink()
            old.with_suffix(".md").unlink()


def _runs(folder: Path) -> list[tuple[str, int, Path]]:
    named = ((_NAME.fullmatch(path.name), path) for path in folder.iterdir())
    return [(found[1], int(found[2] or 1), path) for found, path in named if found]


def _is_complete(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as data, path.with_suffix(".md").open("rb") as text:
        return bool(_COMPLETE.match(data.read(200))) and text.read(14) == b"## hookreplay:"
    return False
