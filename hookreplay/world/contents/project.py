"""Each side's copy of the project."""

import filecmp
import os
import posixpath
import re
import shutil
import stat
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from hookreplay.agents import AGENTS
from hookreplay.errors import HookreplayError
from hookreplay.shim.names import safe_name
from hookreplay.shim.recorder import PROJECT_VARIABLES
from hookreplay.support import limits
from hookreplay.support.notices import notice
from hookreplay.support.paths import is_within
from hookreplay.system import git, shell
from hookreplay.system.private import is_too_wide
from hookreplay.world.contents.layout import FOLDER, Budget, Builder, Layout, Node, TooLarge, put

_SIZE = f"{limits.PROJECT_BYTES // limits.MIB} MiB or {limits.PROJECT_FILES:,} files"


class Project:
    """The --cwd folder. One below the top of its repository keeps its place there, so that git works."""

    def __init__(self, real: Path) -> None:
        self.real = real
        self.top = git.top_of(real)
        # An unquoted $CLAUDE_PROJECT_DIR must break in the copy if it breaks in the project.
        parent = "work"
        if " " in str(real):
            parent = "work/with space"
        self._top_place = f"{parent}/{safe_name((self.top or real).name or 'project')}"
        self.place = posixpath.normpath(f"{self._top_place}/{real.relative_to(self.top or real)}")
        self.is_copied = False

    def add_to(self, builder: Builder, commands: Iterable[str]) -> None:
        """Adds the copy. A project that may not be copied is left empty, unless a command needs it."""
        put(builder.layout, self.place, FOLDER)
        why_not = f"{self.real} is HOME, the temp root or above them, and is not copied"
        if not is_too_wide(self.real):
            try:
                self._copy(builder)
                return
            except TooLarge:
                why_not = f"{self.real} is over the limit of {_SIZE}, and is not copied"
        self.top = None
        for command in commands:
            if self._is_needed_by(command):
                raise HookreplayError(f"{why_not}, but `{command}` needs it; give a smaller --cwd, or --in-place")
        builder.notices.append(notice("project-empty", why_not))

    def with_tree(self, base: Builder, tree: Path, commands: Sequence[str]) -> tuple[Layout, set[str]]:
        """The layout in which `tree` stands in for the project's files, and the places that it supplies."""
        builder = Builder(base.shared, base.skipped | {f"{tree}/.git"}, base.mounts | {str(tree): self.place})
        builder.notices = base.notices
        try:
            builder.add(tree, self.place, _budget())
        except TooLarge:
            raise HookreplayError(f"{tree} is over the limit of {_SIZE}") from None
        layout = builder.finish()
        supplied = set(layout)
        # Equal nodes cost nothing when a world switches from one side's layout to the other's.
        for place, node in layout.items():
            if _is_same_file(node, base.layout.get(place)):
                layout[place] = base.layout[place]
        self._carry_state_over(base.layout, layout, commands)
        return layout, supplied

    def hide_from_git(self, builder: Builder, layouts: Collection[Layout]) -> None:
        """Git must not show a hook that the sides' files differ, or that part of the repository was left out."""
        if self.top is None or not shutil.which("git"):
            return
        differing = _differing_places(layouts)
        left_out = []
        for path in builder.skipped:
            place = builder.place_of(path)
            if place:
                left_out.append(place)
        if not (differing or left_out or self.top != self.real):
            return
        try:
            tracked = git.tracked(self.top)
            index, exclude = git.own_files(self.top)
        except HookreplayError:
            # What git cannot read here, it cannot read in a world either.
            return
        hidden = self._names_to_hide(tracked, differing, left_out)
        exclusions = self._exclusions(differing, layouts)
        replacements = {}
        if hidden:
            git.write_blind_index(self.top, hidden, builder.shared / "index")
            replacements[index] = Node("file", str(builder.shared / "index"))
        if exclusions:
            replacements[exclude] = _extended_exclude_file(exclude, exclusions)
        for real, node in replacements.items():
            place = builder.place_of(str(real))
            if place:
                for layout in layouts:
                    put(layout, place, node)

    def _names_to_hide(self, tracked: Iterable[str], differing: set[str], left_out: Sequence[str]) -> list[str]:
        """The tracked files that differ between the sides, or that were not copied."""
        hidden = []
        for name in tracked:
            place = f"{self._top_place}/{name}"
            is_left_out = any(is_within(place, folder) for folder in left_out)
            if place in differing or is_left_out or not is_within(place, self.place):
                hidden.append(name)
        return hidden

    def _exclusions(self, differing: set[str], layouts: Collection[Layout]) -> list[str]:
        """Lines for git's `info/exclude`, so that a file which one side adds does not show as untracked."""
        lines = []
        for place in differing:
            is_file = any(layout.get(place, FOLDER).kind != "folder" for layout in layouts)
            if is_file and is_within(place, self.place):
                lines.append(_exclusion(place.removeprefix(self._top_place)))
        return sorted(lines)

    def _carry_state_over(self, base: Layout, layout: Layout, commands: Sequence[str]) -> None:
        """Adds what no commit holds: all that is outside the project, its git folder, and its kept files."""
        kept = self._kept_places(commands)
        for place, node in base.items():
            if place in layout:
                continue
            parents = _parents(place)
            is_kept = place in kept or not kept.isdisjoint(parents)
            is_state = is_kept or not is_within(place, self.place) or "/.git/" in f"{place}/"
            # The tree may have a file or a link where the project has a folder.
            if is_state and all(layout.get(parent, FOLDER).kind == "folder" for parent in parents):
                put(layout, place, node)

    def _copy(self, builder: Builder) -> None:
        budget = _budget()
        builder.add(self.real, self.place, budget)
        self.is_copied = True
        if self.top is None or self.top == self.real:
            return
        git_files = [self.top / ".git"]
        for folder in self.real.parents:
            if folder.is_relative_to(self.top):
                git_files.append(folder / ".gitignore")
        try:
            for path in filter(os.path.lexists, git_files):
                builder.add(path, f"{self._top_place}/{path.relative_to(self.top)}", budget)
        except TooLarge:
            raise HookreplayError(f"{self.top}/.git is over the limit of {_SIZE}; use --in-place") from None

    def _is_needed_by(self, command: str) -> bool:
        """Whether a word of the command names a file of the project, or a Python module in it."""
        env = dict.fromkeys((*PROJECT_VARIABLES, shell.TOP_LEVEL, "PWD"), ".")
        for word in (*shell.scripts(command), *shell.words(command)):
            expanded = shell.expand(word, env)
            if not expanded.strip("./") or expanded.startswith(("/", "$")):
                continue
            path = self.real / expanded
            if os.path.exists(path) or os.path.exists(f"{path}.py"):
                return True
        return False

    def _kept_places(self, commands: Sequence[str]) -> set[str]:
        """Ignored files and uncommitted ones, less the new files that an old hook might run."""
        if self.top is None:
            return set()
        hook_folders = self._hook_folders(commands)
        names = git.ignored(self.real)
        for name in git.uncommitted(self.real):
            if hook_folders.isdisjoint((self.real / name).parents):
                names.append(name)
        return {f"{self.place}/{name.rstrip('/')}" for name in names}

    def _hook_folders(self, commands: Sequence[str]) -> set[Path]:
        """The agents' folders, and those below the project's root that hold a command's script."""
        env: Mapping[str, str] = dict.fromkeys((*PROJECT_VARIABLES, shell.TOP_LEVEL), str(self.real))
        folders = set()
        for command in commands:
            for word in shell.scripts(command):
                folder = (self.real / shell.expand(word, env)).parent
                if folder.is_relative_to(self.real) and folder != self.real:
                    folders.add(folder)
        for agent in AGENTS.values():
            for name in agent.folders:
                folders.add(self.real / name)
        return folders


def _budget() -> Budget:
    return Budget(limits.PROJECT_BYTES, limits.PROJECT_FILES)


def _parents(place: str) -> list[str]:
    parents = []
    parent = place.rpartition("/")[0]
    while parent:
        parents.append(parent)
        parent = parent.rpartition("/")[0]
    return parents


def _differing_places(layouts: Collection[Layout]) -> set[str]:
    first, *others = layouts
    places = set()
    for other in others:
        for place, _ in first.items() ^ other.items():
            places.add(place)
    return places


def _is_same_file(node: Node, other: Node | None) -> bool:
    if other is None or node.kind != other.kind:
        return False
    # Of a file's mode, git keeps only whether its owner may run it.
    if (node.mode ^ other.mode) & stat.S_IXUSR:
        return False
    if node.kind == "file":
        return filecmp.cmp(node.source, other.source, shallow=False)
    return node.kind == "folder"


def _extended_exclude_file(real: Path, exclusions: Sequence[str]) -> Node:
    before = ""
    if real.is_file():
        before = os.fsdecode(real.read_bytes())
    return Node("text", "\n".join([before, *exclusions, ""]))


def _exclusion(path: str) -> str:
    """A gitignore pattern for just this path. A pattern cannot hold a newline, so `?` stands for one."""
    return re.sub(r"[\\*?\[ ]", r"\\\g<0>", path).replace("\n", "?")
