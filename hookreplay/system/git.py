"""Reading the user's repository. Its checkout, index and refs are never written."""

import os
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hookreplay.errors import HookreplayError
from hookreplay.system import process
from hookreplay.system.private import is_too_wide

# Each of these would run a program of the user's, or write beside the real index.
_SWITCHED_OFF = (
    "core.fsmonitor=false",
    "core.splitIndex=false",
    "core.sparseCheckout=false",
    "core.hooksPath=/dev/null",
)
_SUBMODULE_MODE = "160000"
_MERGED_STAGE = "0"
"""A file with a conflict is listed under stages 1 to 3 instead."""


@dataclass(frozen=True)
class _IndexEntry:
    """A line of `git ls-files --stage`."""

    mode: str
    object_id: str
    stage: str
    name: str


def top_of(folder: Path) -> Path | None:
    """The top of the repository that holds `folder`. One at HOME or above, as for dotfiles, does not count."""
    for candidate in (folder, *folder.parents):
        if (candidate / ".git").exists():
            if is_too_wide(candidate):
                return None
            return candidate
    return None


def is_in_repository(folder: Path) -> bool:
    return any((parent / ".git").exists() for parent in folder.parents)


def is_ref(folder: Path, name: str) -> bool:
    with suppress(HookreplayError):
        return bool(top_of(folder) and _git(folder, "rev-parse", "--verify", "--end-of-options", name))
    return False


def export(top: Path, ref: str, paths: Sequence[str], into: Path) -> None:
    """Unlike `git archive`, this leaves nothing out."""
    try:
        commit = _git(top, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}").strip()
    except HookreplayError as error:
        raise HookreplayError(
            f"git:{ref}: cannot find that commit in {top} ({error}); in CI, fetch it and name it as origin/BRANCH"
        ) from None
    into.mkdir(parents=True, exist_ok=True)
    index = into.with_name(f"{into.name}.hookreplay-index")
    _git(top, "read-tree", commit, index=index)
    entries = _index_entries(top, "--", *paths, index=index)
    names = [entry.name for entry in entries]
    _git(top, "checkout-index", f"--prefix={into}/", "-z", "--stdin", index=index, paths=names)
    index.unlink()
    for entry in entries:
        if entry.mode == _SUBMODULE_MODE and (top / entry.name / ".git").exists():
            export(top / entry.name, entry.object_id, ["."], into / entry.name)


def ignored(folder: Path) -> list[str]:
    """Relative to `folder`. A folder that is ignored as a whole is one entry."""
    found = _listing(folder, "--others", "--ignored", "--exclude-standard", "--directory")
    return [name.rstrip("/") for name in found]


def uncommitted(folder: Path) -> list[str]:
    """The files that are untracked, or staged as new."""
    added = _git(folder, "diff", "--cached", "--relative", "--no-renames", "--diff-filter=A", "--name-only", "-z")
    return _listing(folder, "--others", "--exclude-standard") + added.split("\0")[:-1]


def tracked(top: Path) -> list[str]:
    """The files in the index, less those with a conflict."""
    return [entry.name for entry in _index_entries(top) if entry.stage == _MERGED_STAGE]


def own_files(top: Path) -> tuple[Path, Path]:
    """Where the index and the list of excluded paths are."""
    index, exclude = _git(top, "rev-parse", "--git-path", "index", "--git-path", "info/exclude").splitlines()
    return (top / index).resolve(), (top / exclude).resolve()


def write_blind_index(top: Path, paths: Iterable[str], target: Path) -> None:
    """A copy of the index with which git does not look at `paths` in the work tree."""
    index, _ = own_files(top)
    shutil.copy2(index, target)
    _git(top, "update-index", "--skip-worktree", "-z", "--stdin", index=target, paths=paths)


def _index_entries(top: Path, *arguments: str, index: Path | None = None) -> list[_IndexEntry]:
    entries = []
    for line in _listing(top, "--stage", *arguments, index=index):
        facts, name = line.split("\t", 1)
        mode, object_id, stage = facts.split()
        entries.append(_IndexEntry(mode, object_id, stage, name))
    return entries


def _listing(folder: Path, *arguments: str, index: Path | None = None) -> list[str]:
    return _git(folder, "ls-files", "-z", *arguments, index=index).split("\0")[:-1]


def _git(folder: Path, *arguments: str, index: Path | None = None, paths: Iterable[str] = ()) -> str:
    """Git's stdout. `index` stands in for the real index, and `paths` go to stdin."""
    if not shutil.which("git"):
        raise HookreplayError("git is not installed")
    command = ["git", "-C", str(folder)]
    for setting in _SWITCHED_OFF:
        command += ["-c", setting]
    stdin = b"".join(os.fsencode(path) + b"\0" for path in paths)
    done = process.call([*command, *arguments], _environment(index), stdin)
    if done.returncode:
        first_line = os.fsdecode(done.stderr).strip().partition("\n")[0]
        raise HookreplayError(f"git {arguments[0]}: {first_line}")
    return os.fsdecode(done.stdout)


def _environment(index: Path | None) -> dict[str, str]:
    # A git hook that calls us passes on GIT_DIR and GIT_INDEX_FILE.
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    # Git must not refresh the real index, download large files, or read a file's name as a pattern.
    env |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_LFS_SKIP_SMUDGE": "1", "GIT_LITERAL_PATHSPECS": "1"}
    if index:
        env["GIT_INDEX_FILE"] = str(index)
    return env
