"""Reading the user's repository. Its checkout, index and refs are never written."""

import os
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from hookreplay.errors import HookreplayError
from hookreplay.system import process
from hookreplay.system.private import is_too_wide

# Each of these would run a program of the user's, or write beside the real index.
_SWITCHED_OFF = ("core.fsmonitor=false", "core.splitIndex=false", "core.sparseCheckout=false")


def top_of(folder: Path) -> Path | None:
    top = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)
    return None if top is None or is_too_wide(top) else top


def is_in_repository(folder: Path) -> bool:
    return any((each / ".git").exists() for each in folder.parents)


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
    entries = [each.split("\t", 1) for each in _listing(top, "--stage", "--", *paths, index=index)]
    names = (name for _, name in entries)
    _git(top, "checkout-index", f"--prefix={into}/", "-z", "--stdin", index=index, paths=names)
    index.unlink()
    for facts, name in entries:
        if facts.startswith("160000") and (top / name / ".git").exists():
            export(top / name, facts.split()[1], ["."], into / name)


def ignored(folder: Path) -> list[str]:
    """Relative to `folder`. A folder that is ignored as a whole is one entry."""
    found = _listing(folder, "--others", "--ignored", "--exclude-standard", "--directory")
    return [name.rstrip("/") for name in found]


def uncommitted(folder: Path) -> list[str]:
    """The files that are untracked, or staged as new."""
    added = _git(folder, "diff", "--cached", "--relative", "--no-renames", "--diff-filter=A", "--name-only", "-z")
    return _listing(folder, "--others", "--exclude-standard") + added.split("\0")[:-1]


def tracked(top: Path) -> list[str]:
    entries = (each.split("\t", 1) for each in _listing(top, "--stage"))
    return [name for facts, name in entries if facts.endswith(" 0")]


def own_files(top: Path) -> tuple[Path, Path]:
    """Where the index and the list of excluded paths are."""
    index, exclude = _git(top, "rev-parse", "--git-path", "index", "--git-path", "info/exclude").splitlines()
    return (top / index).resolve(), (top / exclude).resolve()


def write_blind_index(top: Path, paths: Iterable[str], target: Path) -> None:
    """A copy of the index with which git does not look at `paths` in the work tree."""
    shutil.copy2(own_files(top)[0], target)
    _git(top, "update-index", "--skip-worktree", "-z", "--stdin", index=target, paths=paths)


def _listing(folder: Path, *arguments: str, index: Path | None = None) -> list[str]:
    return _git(folder, "ls-files", "-z", *arguments, index=index).split("\0")[:-1]


def _git(folder: Path, *arguments: str, index: Path | None = None, paths: Iterable[str] = ()) -> str:
    if not shutil.which("git"):
        raise HookreplayError("git is not installed")
    # A git hook that calls us passes on GIT_DIR and GIT_INDEX_FILE.
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_LFS_SKIP_SMUDGE": "1", "GIT_LITERAL_PATHSPECS": "1"}
    env |= {"GIT_INDEX_FILE": str(index)} if index else {}
    settings = [word for each in (*_SWITCHED_OFF, "core.hooksPath=/dev/null") for word in ("-c", each)]
    stdin = b"".join(os.fsencode(path) + b"\0" for path in paths)
    done = process.call(["git", "-C", str(folder), *settings, *arguments], env, stdin)
    if done.returncode:
        raise HookreplayError(f"git {arguments[0]}: {os.fsdecode(done.stderr).strip().partition(chr(10))[0]}")
    return os.fsdecode(done.stdout)
