"""Putting an export in place whole, without harm to anything else there."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hookreplay.corpus.journal import parts, read_lines
from hookreplay.errors import HookreplayError
from hookreplay.shim.folder import HIDDEN
from hookreplay.shim.names import is_hash_named
from hookreplay.support import files

_MANIFEST = f"{HIDDEN}/exported"
_VERSION = "hookreplay export 1"
# A checkout that turned line ends into CRLF would change every payload.
_ATTRIBUTES = "* -text\n"


@contextmanager
def staged(destination: Path, source: Path, *, keep_all: bool) -> Iterator[Path]:
    """Yields a folder that takes the destination's place if the block ends well.

    With `keep_all` it starts as a copy of the destination. Otherwise it is empty, and gets the user's own files later.
    """
    target = destination.resolve()
    if source.is_relative_to(target) or Path.cwd().is_relative_to(target):
        raise HookreplayError(f"{destination} holds the payload folder or the current folder; export to a new one")
    new, old = (target.with_name(f".{target.name}.hookreplay-{age}") for age in ("new", "old"))
    with files.locked(files.lock_for(target)):
        if old.exists() and not target.exists():
            old.rename(target)
        others = _others(target, destination)
        if not keep_all and any(is_hash_named(path.name) for path in others):
            raise HookreplayError(f"{destination} holds recordings that no export wrote; use --add, or a new folder")
        for leftover in (new, old):
            shutil.rmtree(leftover, ignore_errors=True)
        try:
            if keep_all and is_export(target):
                _check_no_links(target / HIDDEN)
                shutil.copytree(target, new, symlinks=True)
            else:
                (new / HIDDEN).mkdir(parents=True)
                list_own_files(new)
            yield new
            for path in others:
                if not os.path.lexists(new / path.name):
                    _copy(path, new / path.name)
            if not os.path.lexists(new / ".gitattributes"):
                (new / ".gitattributes").write_text(_ATTRIBUTES)
            if target.exists():
                _keep_owners(new, target)
                target.rename(old)
            new.rename(target)
            shutil.rmtree(old, ignore_errors=True)
        finally:
            shutil.rmtree(new, ignore_errors=True)


def is_export(folder: Path) -> bool:
    return (folder / _MANIFEST).is_file()


def list_own_files(folder: Path) -> None:
    """Additions leave this list alone, or two of them would conflict in git. Their parts of the journal list them."""
    (folder / _MANIFEST).write_text("\n".join([_VERSION, *sorted(os.listdir(folder)), ""]))


def _check_no_links(hidden: Path) -> None:
    """An addition writes there, and what it writes must end up in the export."""
    for path in (hidden, *hidden.rglob("*")):
        if path.is_symlink():
            raise HookreplayError(f"{path} is a symbolic link, which no export wrote; put a copy in its place")


def _others(target: Path, name: Path) -> list[Path]:
    """What the user has put beside an earlier export."""
    present = sorted(target.iterdir()) if target.exists() else []
    if not present:
        return []
    if not is_export(target):
        raise HookreplayError(f"{name} is neither empty nor an earlier export; export to a new folder")
    version, *own = files.read_text(target / _MANIFEST).splitlines() or [""]
    if version != _VERSION:
        raise HookreplayError(f"{name} was exported by a newer hookreplay; upgrade it")
    listed = set(own)
    for part in parts(target):
        listed.update(delivery.file for delivery in read_lines(part)[0])
    return [path for path in present if path.name not in listed]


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
