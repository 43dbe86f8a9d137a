"""--sandbox, through bubblewrap."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from hookreplay.errors import HookreplayError
from hookreplay.shim.names import SCRIPT_SUFFIXES
from hookreplay.support.paths import is_within
from hookreplay.system import apparmor, process
from hookreplay.system.launcher import Jail
from hookreplay.world.contents.blueprint import Blueprint
from hookreplay.world.contents.layout import Layout

_ISOLATION = (
    *("--unshare-all", "--die-with-parent", "--cap-drop", "ALL"),
    *("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"),
    # Daemons listen here, and a read-only socket still takes connections.
    *("--tmpfs", "/run"),
)
_PRIVATE = ("/dev", "/dev/shm", "/run")
_UNDER_TMP = re.compile(r"/tmp/[^/:]+")


def working_bubblewrap() -> str:
    """The program's path, once it has been seen to make a jail here."""
    program = shutil.which("bwrap")
    if not program:
        raise HookreplayError("--sandbox needs bubblewrap, on Linux: `sudo apt-get install bubblewrap`")
    trial = process.call([program, *_ISOLATION, "/bin/sh", "-c", ":"])
    if trial.returncode:
        cause = os.fsdecode(trial.stderr).strip()
        raise HookreplayError(f"--sandbox: bubblewrap does not work here: {cause}{apparmor.remedy()}")
    return program


def confined(argv: Sequence[str], writable: str) -> tuple[str, ...]:
    """The command, with a network of its own and one folder to write in. For a program that is no hook."""
    return (working_bubblewrap(), *_ISOLATION, "--bind", writable, writable, "--", *argv)


class Sandbox:
    """Makes jails with no network, a read-only view of the machine, and a /tmp of their own."""

    def __init__(self, shared: Path, programs: Iterable[str], writable: Sequence[str]) -> None:
        """`programs` are the paths of what hooks run, which must show through each side's own /tmp."""
        self._program = working_bubblewrap()
        self._scratch = str(shared.parent)
        self._writable = writable
        self._programs = []
        for path in filter(os.path.exists, programs):
            self._programs += [path, os.path.realpath(path)]
        self._shared = str(shared)

    def around(self, root: str, blueprint: Blueprint) -> Jail:
        """In which only the world at `root` can be written, and each copy hides the real folder that it is of."""
        copies = {"/tmp": "tmp"}
        for real, place in blueprint.mounts.items():
            is_folder = place in blueprint.layout and blueprint.layout[place].kind == "folder"
            if is_folder and place != "home" and os.path.realpath(real) == real and not is_within(real, self._scratch):
                copies[real] = place
        view = blueprint.redirection.routes.view
        if view.bound_place:
            copies[view.bound_at] = view.bound_place
        mounts = [_Mount("--bind-try", f"{root}/{place}", real) for real, place in copies.items()]
        shown = [*_entries_of_tmp([*self._programs, *_outside_sources(blueprint)]), self._shared]
        mounts += [_Mount("--ro-bind-try", path, path) for path in shown if path not in copies]
        mounts += [_Mount("--ro-bind-try", path, path) for path in self._tools_beside_project(blueprint)]
        mounts += [_Mount("--bind", path, path) for path in (*self._writable, root)]
        # An outer mount would hide an inner one that came before it.
        mounts.sort(key=lambda mount: mount.seen_at.count("/"))
        return _Bubble(self._program, tuple(mounts), _places_of(mounts, root))

    def _tools_beside_project(self, blueprint: Blueprint) -> set[str]:
        """Such as a repository's virtual environment, where the project is only a folder of that repository."""
        view = blueprint.redirection.routes.view
        folders = set()
        for path in self._programs:
            if view.bound_place and is_within(path, view.bound_at):
                name = path.removeprefix(view.bound_at).strip("/").partition("/")[0]
                is_copied = f"{view.bound_place}/{name}".rstrip("/") in blueprint.layout
                if not is_copied and os.path.isdir(f"{view.bound_at}/{name}"):
                    folders.add(f"{view.bound_at}/{name}")
        return folders


@dataclass(frozen=True)
class _Mount:
    flag: str
    source: str
    seen_at: str

    @property
    def is_safe(self) -> bool:
        """A hook may have put a link in the place of a folder of its world, and a mount would follow that."""
        return self.flag.startswith("--ro") or os.path.realpath(self.source) == self.source


@dataclass(frozen=True)
class _Bubble:
    program: str
    mounts: tuple[_Mount, ...]
    places: frozenset[str]

    def mounted(self) -> list[str]:
        paths = [mount.seen_at for mount in self.mounts] + [mount.source for mount in self.mounts]
        return list(dict.fromkeys(paths))

    def private(self) -> list[str]:
        return list(_PRIVATE)

    def command(self, argv: Sequence[str], cwd: str, env: Mapping[str, str]) -> tuple[str, ...]:
        words = [self.program, *_ISOLATION]
        for mount in self.mounts:
            if mount.is_safe:
                words += [mount.flag, mount.source, mount.seen_at]
        words += ["--chdir", cwd]
        # Variables are set only inside, where they cannot disturb bubblewrap itself.
        for name, value in env.items():
            words += ["--setenv", name, value]
        # Through a shell, a program that is missing gives exit 127 and not a failure of bubblewrap.
        return (*words, "--", "/bin/sh", "-c", 'exec "$@"', "sh", *argv)


def lasting_folders(jails: Iterable[Jail], layout: Layout) -> frozenset[str]:
    """The places that a reset to the layout must leave as empty folders, if those jails are to last."""
    folders = set()
    for jail in jails:
        for place in jail.places:
            way = [str(folder) for folder in (Path(place), *Path(place).parents)]
            if all(layout[step].kind == "folder" for step in way if step in layout):
                folders.update(way)
    return frozenset(folders - layout.keys() - {"."})


def _places_of(mounts: Sequence[_Mount], root: str) -> frozenset[str]:
    """What is mounted from the world, and what bubblewrap adds to it for a mount within one of its folders."""
    paths = [mount.source for mount in mounts]
    for index, mount in enumerate(mounts):
        around = [outer for outer in mounts[:index] if is_within(mount.seen_at, outer.seen_at)]
        if around:
            paths.append(around[-1].source + mount.seen_at.removeprefix(around[-1].seen_at))
    return frozenset(os.path.relpath(path, root) for path in paths if is_within(path, root))


def _outside_sources(blueprint: Blueprint) -> Iterator[str]:
    """The scripts outside the world that hooks load. Any other file in /tmp is more likely state that they left."""
    for hook in blueprint.side.runnable_hooks:
        for source in blueprint.tracer.reach(hook).sources:
            if not source.place and source.name.endswith(SCRIPT_SUFFIXES):
                yield source.real


def _entries_of_tmp(programs: Iterable[str]) -> list[str]:
    """Those that hold one of the programs."""
    entries = set()
    for path in programs:
        entry = _UNDER_TMP.match(path)
        if entry:
            entries.add(entry[0])
    if any(entry.endswith(SCRIPT_SUFFIXES) for entry in entries):
        # A script directly in /tmp may import those beside it.
        entries.update(f"/tmp/{name}" for name in os.listdir("/tmp") if name.endswith(SCRIPT_SUFFIXES))
    return sorted(entries)
