"""The report of the last run in a folder, which `show` and `accept` read when they are given no file.

It lies in the user's state folder, so the project may be read-only, and neither git nor a side ever has it.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import xxhash

from hookreplay.errors import HookreplayError
from hookreplay.install.settings_file import state_folder
from hookreplay.report import jsonfile
from hookreplay.support import files
from hookreplay.system.never_copied import KEPT_REPORTS
from hookreplay.verdict.report import Report

# More projects than anyone works on at once. Without a limit, each scratch clone would leave a report for good.
_MOST_KEPT = 20
# Python raises the last where the user has no home folder.
_CANNOT_KEEP = (HookreplayError, OSError, RuntimeError)


def discard() -> None:
    """A run starts with this. If it then ends without a report, the one before cannot be taken for its own."""
    with suppress(*_CANNOT_KEEP):
        _path().unlink()


def keep(as_json: Iterable[str], began_ns: int) -> bool:
    """Returns whether it could be kept. The file is dated to the start of the run, for `edited_since`."""
    try:
        path = _path()
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # HOME may be a repository of dotfiles.
        (path.parent / ".gitignore").write_text("*\n")
        with files.replacing(path, private=True) as file:
            file.writelines(as_json)
        os.utime(path, ns=(began_ns, began_ns))
        for old in sorted(path.parent.glob("*.json"), key=os.path.getmtime)[:-_MOST_KEPT]:
            old.unlink()
    except _CANNOT_KEEP:
        return False
    return True


def read() -> Report:
    if not _path().exists():
        raise HookreplayError("no report is kept for this folder; run hookreplay here first, or name a JSON report")
    return jsonfile.read_report(_path())


def edited_since(report: Report) -> str:
    """Returns the name of a script or settings file that has changed since the kept run began, or else nothing."""
    began_ns = _path().stat().st_mtime_ns
    for suite in report.suites:
        for name in suite.hook_files:
            if not os.path.exists(name) or os.stat(name).st_ctime_ns > began_ns:
                return name
    return ""


def _path() -> Path:
    """Each folder has its own, as each has its own hookreplay.toml."""
    return state_folder() / KEPT_REPORTS / f"{xxhash.xxh64_hexdigest(os.fsencode(Path.cwd()))}.json"
