"""The text of git's own files in a copy of a repository, none of which may lead to the real one."""

import os
import re
import shlex
from pathlib import Path

# HOME is empty in a world, and the repository's own name still wins.
DEFAULT_CONFIG = "[user]\n\tname = hookreplay\n\temail = hookreplay@example.invalid\n"
# No push or fetch; and a copied file has a new inode, which must not make git read it again.
_OVERRIDES = (
    '\n[protocol]\n\tallow = never\n[protocol "file"]\n\tallow = never\n'
    "[core]\n\tcheckStat = minimal\n\ttrustctime = false\n\tfsmonitor = false\n[gc]\n\tauto = 0\n"
)
_WORK_TREE = re.compile(r"^[ \t]*worktree[ \t]*=.*$", re.MULTILINE | re.IGNORECASE)


def read_pointer(path: str) -> tuple[str, str]:
    """What a `.git`, `gitdir` or `commondir` file has before its path, and where that path leads."""
    text = os.fsdecode(Path(path).read_bytes()).replace("\0", "").strip()
    target = text.removeprefix("gitdir: ")
    prefix = text.removesuffix(target)
    return prefix, os.path.realpath(os.path.join(os.path.dirname(path), target))


def common_folder(git_folder: str) -> str:
    """The git folder that holds the objects and refs. For a linked work tree, it is the main one's."""
    pointer = f"{git_folder}/commondir"
    if not os.path.isfile(pointer):
        return git_folder
    _, target = read_pointer(pointer)
    return target


def contained_config(path: str) -> str:
    """A repository's config, changed so that git reaches neither the real work tree nor a remote."""
    config = _WORK_TREE.sub("", os.fsdecode(Path(path).read_bytes()))
    if path.endswith(".worktree"):
        return config
    return DEFAULT_CONFIG + config + _OVERRIDES


def anchor_alternates(store: Path, copy: Path) -> None:
    """A store may borrow objects by a relative path, which would lead nowhere from its copy."""
    alternates = copy / "info/alternates"
    if alternates.is_file():
        lines = alternates.read_bytes().splitlines()
        alternates.write_bytes(b"".join(os.path.join(bytes(store), line) + b"\n" for line in lines))


def trusting(top: Path) -> str:
    """A user's config with which git reads that repository, whoever owns it."""
    return f"[safe]\n\tdirectory = {_quoted(str(top))}\n"


def filter_config(copies: Path) -> str:
    """Defines a filter through which git reads a file's namesake in `copies`, and not the file itself."""
    folder = shlex.quote(f"{copies}/").replace("%", "%%")
    # Git puts the file's path, quoted for the shell, in place of %f.
    command = f"cat >/dev/null; cat {folder}%f"
    return f'[filter "hookreplay"]\n\tclean = {_quoted(command)}'


def filter_attribute(name: str) -> str:
    """The line of `info/attributes` that applies that filter to one file."""
    return f"{_quoted(pattern_for(f'/{name}'))} filter=hookreplay"


def pattern_for(path: str) -> str:
    """A gitignore pattern for just this path. A pattern cannot hold a newline, so `?` stands for one."""
    return re.sub(r"[\\*?\[ ]", r"\\\g<0>", path).replace("\n", "?")


def _quoted(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'"{escaped}"'
