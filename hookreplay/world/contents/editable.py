"""Files that name the real project by its path: environments, editable installs and hooks' own scripts."""

import os
import posixpath
import re
import site
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from hookreplay.shim.names import SCRIPT_SUFFIXES
from hookreplay.support.paths import PathMap, is_within
from hookreplay.system import shell
from hookreplay.world.contents.layout import Layout, Node

_NAMES_A_PATH = re.compile(r"/bin/[^/]+$|-packages/(?:[^/]+\.(?:pth|egg-link)|_+editable[^/]*\.py)$")
_FINDER_ENTRY = re.compile(r"'[\w.]+': '([^']+)'")
_LARGEST_SCRIPT = 65536


def redirect_environments(layout: Layout, into_world: PathMap) -> None:
    """For the virtual environments that were copied."""
    environments = tuple(place.removesuffix("pyvenv.cfg") for place in layout if place.endswith("/pyvenv.cfg"))
    for place, node in layout.items():
        if node.kind == "file" and place.startswith(environments) and _NAMES_A_PATH.search(place):
            _redirect(layout, place, into_world)


def redirect_scripts(layout: Layout, commands: Iterable[str], into_world: PathMap) -> None:
    """For the scripts that commands name, and those beside them. A wrapper would else run the real project's code."""
    names = {posixpath.basename(word) for command in commands for word in shell.programs(command)}
    folders = {posixpath.dirname(place) for place in layout if place.rpartition("/")[2] in names}
    for place, node in layout.items():
        folder, _, name = place.rpartition("/")
        if node.kind == "file" and folder in folders and (name in names or name.endswith(SCRIPT_SUFFIXES)):
            _redirect(layout, place, into_world)


def _redirect(layout: Layout, place: str, into_world: PathMap) -> None:
    text = _small_text(Path(layout[place].source))
    if (mapped := into_world(text)) != text:
        layout[place] = Node("text", mapped, layout[place].mode)


def outside_imports(project: Path, programs: Iterable[str]) -> list[str]:
    """The project's folders that Python environments outside it import from."""
    folders = [*os.environ.get("PATH", "").split(os.pathsep), *map(os.path.dirname, programs)]
    prefixes = {Path(each).parent for each in folders if each.startswith("/") and not is_within(each, str(project))}
    packages = [each for prefix in sorted(prefixes) for each in prefix.glob("lib/python*/*-packages")]
    found = (path for each in (*packages, Path(site.getusersitepackages())) for path in _editable_paths(each))
    return list(dict.fromkeys(path for path in found if is_within(path, str(project))))


def _editable_paths(packages: Path) -> Iterator[str]:
    for file in packages.glob("*.pth"):
        yield from _small_text(file).splitlines()
    for file in packages.glob("__editable__*.py"):
        yield from map(os.path.dirname, _FINDER_ENTRY.findall(_small_text(file)))


def _small_text(path: Path) -> str:
    with suppress(OSError):
        if path.stat().st_size <= _LARGEST_SCRIPT and b"\0" not in (data := path.read_bytes()):
            return os.fsdecode(data)
    return ""
