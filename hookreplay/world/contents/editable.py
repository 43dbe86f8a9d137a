"""Python environments outside the project that import from it, as after `pip install -e`."""

import os
import re
import site
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from hookreplay.support.paths import is_within

_FINDER_ENTRY = re.compile(r"'[\w.]+': '([^']+)'")


def outside_imports(project: Path, programs: Iterable[str]) -> list[str]:
    """The project's folders that Python environments outside it import from."""
    folders = [*os.environ.get("PATH", "").split(os.pathsep), *map(os.path.dirname, programs)]
    prefixes = set()
    for folder in folders:
        if folder.startswith("/") and not is_within(folder, str(project)):
            prefixes.add(Path(folder).parent)
    package_folders: list[Path] = []
    for prefix in sorted(prefixes):
        package_folders += prefix.glob("lib/python*/*-packages")
    imported: list[str] = []
    for packages in (*package_folders, Path(site.getusersitepackages())):
        imported += [path for path in _editable_paths(packages) if is_within(path, str(project))]
    return list(dict.fromkeys(imported))


def _editable_paths(packages: Path) -> Iterator[str]:
    with suppress(OSError):
        for name in os.listdir(packages):
            if name.endswith(".pth"):
                yield from _text(packages / name).splitlines()
            elif name.startswith("__editable__") and name.endswith(".py"):
                yield from map(os.path.dirname, _FINDER_ENTRY.findall(_text(packages / name)))


def _text(path: Path) -> str:
    with suppress(OSError):
        return os.fsdecode(path.read_bytes())
    return ""
