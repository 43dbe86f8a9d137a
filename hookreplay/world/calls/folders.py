"""The folders of stand-ins that go on hooks' PATH. All worlds share them, and each is made when it is first needed."""

import os
import shlex
import threading
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path

from hookreplay.world.calls import kinds
from hookreplay.world.calls.naming import TOOL_FOLDERS, Named, full_paths_of_tools
from hookreplay.world.contents.layout import WORLD, Layout, Node, put
from hookreplay.world.contents.lookups import paths_by_name
from hookreplay.world.contents.public_folders import STAND_INS

ASIDE = ".hookreplay-real"
"""Ends the name of a real program whose own place a stand-in has taken."""
_MANIFESTS = ("package.json", "pyproject.toml", "requirements.txt", "composer.json", "gradlew", "mvnw")
_STAND_IN = "calls/stand-in"
# Hooks also start a package's tool as `node node_modules/.bin/prettier`. To Node, the shell's line is a comment.
_FOR_SHELL_AND_NODE = """#!/bin/sh
':' //; . BODY; exit
process.exit(require("child_process").spawnSync("/bin/sh", process.argv.slice(1), { stdio: "inherit" }).status);
"""
# `python -m NAME` finds this first. The shell reads the stand-in with the interpreter as its `$0`.
_MODULE = """import os, sys
others = [path for path in os.environ["PYTHONPATH"].split(os.pathsep) if path != os.path.dirname(__file__)]
os.environ["PYTHONPATH"] = os.pathsep.join(others)
code = 'hookreplay_python=1; . "$HOOKREPLAY_STAND_INS/../stand-in"'
os.execv("/bin/sh", ["sh", "-c", code, sys.executable, "-m", os.path.basename(__file__)[:-3], *sys.argv[1:]])
"""


class StandInFolders:
    """Any thread may ask for a folder."""

    def __init__(self, shared: Path, search_path: str) -> None:
        self.stand_in = shared / _STAND_IN
        self.stand_in.parent.mkdir()
        body = self.stand_in.with_suffix(".sh")
        body.write_text(_stand_in_code())
        self.stand_in.write_text(_FOR_SHELL_AND_NODE.replace("BODY", shlex.quote(str(body))))
        self.stand_in.chmod(0o755)
        self.installed = frozenset(paths_by_name(search_path.split(os.pathsep)))
        """The names of the programs on PATH."""
        self._made: dict[Hashable, Path] = {}
        self._lock = threading.Lock()

    def has(self, name: str, packages: Iterable[Path]) -> bool:
        """Tells whether the program is installed, on PATH or in one of the project's packages."""
        if name in self.installed or name == "unittest":
            return True
        return any(os.path.isfile(package / folder / name) for package in packages for folder in (".", *TOOL_FOLDERS))

    def for_hook(self, named: Named, missing: frozenset[str]) -> Path:
        """It holds `bin` for PATH, `modules` for PYTHONPATH, and in `watched` a name for each program that counts."""

        def fill(folder: Path) -> None:
            self._link(folder / "watched", named.programs)
            self._link(folder / "bin", named.programs - missing)
            (folder / "bash-env").write_text(f"PATH={shlex.quote(f'{folder}/bin')}:$PATH\n")
            (folder / "modules").mkdir()
            for name in named.modules:
                (folder / "modules" / f"{name}.py").write_text(_MODULE)

        return self._once((named.programs, named.modules, missing), fill)

    def silencers(self) -> list[str]:
        """Returns what must be on every PATH, so that no notifier runs even where no source names it."""
        notifiers = kinds.NOTIFIERS & self.installed
        if not notifiers:
            return []
        return [str(self._once("silencers", lambda folder: self._link(folder, notifiers)))]

    def without(self, missing: frozenset[str], folder: str, on_disk: str) -> str:
        """Returns a likeness of a folder of PATH that lacks those programs. A hook sees `on_disk` as `folder`."""
        if not any(os.path.lexists(f"{on_disk}/{name}") for name in missing):
            return folder
        parent, own_name = os.path.split(os.path.normpath(folder))

        def fill(likeness: Path) -> None:
            (likeness / own_name).mkdir(parents=True)
            for name in set(os.listdir(on_disk)) - missing:
                os.symlink(f"{folder}/{name}", likeness / own_name / name)
            # A program may look beside its folder, as the Python of a virtual environment does.
            for name in {"lib", "lib64", "libexec", "share", "pyvenv.cfg"} - {own_name}:
                os.symlink(f"{parent}/{name}", likeness / name)

        return str(self._once((missing, folder), fill) / own_name)

    def _once(self, key: Hashable, fill: Callable[[Path], None]) -> Path:
        with self._lock:
            if key not in self._made:
                folder = self.stand_in.with_name(str(len(self._made)))
                fill(folder)
                self._made[key] = folder
            return self._made[key]

    def _link(self, folder: Path, names: Iterable[str]) -> None:
        folder.mkdir(parents=True)
        for name in names:
            os.symlink(self.stand_in, f"{folder}/{name}")


def packages_of(project: Path) -> list[Path]:
    """Returns the project, and its folders that may have tools of their own, such as `frontend` and `apps/web`."""
    packages = [project]
    for folder in (*project.glob("*/"), *project.glob("*/*/")):
        is_installed = folder.parent.name in ("node_modules", "vendor")
        if not is_installed and any(os.path.isfile(folder / name) for name in _MANIFESTS):
            packages.append(folder)
    return packages


def lead_to_stand_ins(code: str, layout: Layout, shared: Path) -> dict[str, str]:
    """Adds a stand-in for each tool that the code names by its full path. Returns the pairs that lead there."""
    pairs = {}
    for real in full_paths_of_tools(code):
        place = STAND_INS + real
        put(layout, place, Node("link", str(shared / _STAND_IN)))
        put(layout, place + ASIDE, Node("link", real))
        pairs[real] = f"{WORLD}/{place}"
    return pairs


def _stand_in_code() -> str:
    code = Path(__file__).with_name("stand_in.sh").read_text().replace("@ASIDE@", ASIDE)
    lists = {"@NOTIFIERS@": kinds.NOTIFIERS, "@SENDERS@": kinds.SENDERS, "@GIT_WRITES@": kinds.GIT_WRITES}
    for mark, names in lists.items():
        code = code.replace(mark, " | ".join(sorted(names)))
    return code
