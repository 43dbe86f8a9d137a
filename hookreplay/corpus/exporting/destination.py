"""Putting an export in place whole, without harm to anything else there."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hookreplay.errors import HookreplayError
from hookreplay.shim.folder import HIDDEN
from hookreplay.shim.names import is_hash_named
from hookreplay.support import files

_MANIFEST = f"{HIDDEN}/exported"
_VERSION = "hookreplay export 1"
# A checkout that turned line ends into CRLF would change every payload.
_ATTRIBUTES = "* -text\n"


@contextmanager
def staged(destination: Path, source: Path) -> Iterator[Path]:
    """Yields an empty folder, which takes the destination's place if the block ends well."""
    target = destination.resolve()
    if source.is_relative_to(target) or Path.cwd().is_relative_to(target):
        raise HookreplayError(f"{destination} holds the payload folder or the current folder; export to a new one")
    new, old = (target.with_name(f".{target.name}.hookreplay-{age}") for age in ("new", "old"))
    with files.locked(files.lock_for(target)):
        if old.exists() and not target.exists():
            old.rename(target)
        others = _others(target, destination)
        for leftover in (new, old):
            shutil.rmtree(leftover, ignore_errors=True)
        try:
            (new / HIDDEN).mkdir(parents=True)
            yield new
            (new / _MANIFEST).write_text("\n".join([_VERSION, *sorted(os.listdir(new)), ""]))
            for path in (each for each in others if not (new / each.name).exists()):
                _copy(path, new / path.name)
            if not (new / ".gitattributes").exists():
                (new / ".gitattributes").write_text(_ATTRIBUTES)
            if target.exists():
                _keep_owners(new, target)
                target.rename(old)
            new.rename(target)
            shutil.rmtree(old, ignore_errors=True)
        finally:
            shutil.rmtree(new, ignore_errors=True)


def _others(target: Path, name: Path) -> list[Path]:
    """What the user has put beside an earlier export."""
    present = sorted(target.iterdir()) if target.exists() else []
    if not present:
        return []
    if not (target / _MANIFEST).is_file():
        raise HookreplayError(f"{name} is neither empty nor an earlier export; export to a new folder")
    version, *own = files.read_text(target / _MANIFEST).splitlines() or [""]
    if version != _VERSION:
        raise HookreplayError(f"{name} was exported by a newer hookreplay; upgrade it")
    listed = set(own)
    others = [path for path in present if path.name not in listed]
    if any(is_hash_named(path.name) for path in others):
        raise HookreplayError(f"{name} holds recordings that no export wrote; export to a new folder")
    return others


def _keep_owners(new: Path, old: Path) -> None:
    """Each entry gets the owner and group of the one that it replaces, or else of the folder, where that is allowed."""
    for path in (new, *new.rglob("*")):
        model = old / path.relative_to(new)
        if not os.path.lexists(model):
            model = old
        status = model.lstat()
        with suppress(OSError):
            os.lchown(path, status.st_uid, status.st_gid)


def _copy(path: Path, target: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.copytree(path, target, symlinks=True)
    else:
        shutil.copy2(path, target, follow_symlinks=False)
