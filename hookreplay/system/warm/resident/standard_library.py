"""Where the standard library is."""

from __future__ import annotations

import os
import sys


def standard_path() -> list[str]:
    """The entries of sys.path that hold the standard library."""
    library = os.path.dirname(os.__file__)
    archive = f"{os.path.dirname(library)}/python{sys.version_info.major}{sys.version_info.minor}.zip"
    return [entry for entry in sys.path if entry in (library, archive) or entry.endswith("/lib-dynload")]


def import_folders() -> tuple[list[str], list[str]]:
    """Returns those that are searched before the standard library, and those that are searched after it."""
    standard = standard_path()
    first = sys.path.index(standard[0])
    return sys.path[:first], [entry for entry in sys.path[first:] if entry not in standard]
