"""Each side's copy of the project."""

import filecmp
import os
import posixpath
import re
import shutil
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
from hookreplay.world.layout import FOLDER, Budget, Builder, Layout, Node, TooLarge, put

_SIZE = f"{limits.PROJECT_BYTES // limits.MIB} MiB or {limits.PROJECT_FILES:,} files"


class Project:
    """The --cwd folder. One below the top of its repository keeps its place there, so that git works."""

    def __init__(self, real: Path) -> None:
        self.real = real
        self.top = git.top_of(real)
        # An unquoted $CLAUDE_PROJECT_DIR must break in the copy if it breaks in the project.
        parent = "work/with space" if " " in str(real) else "work"
        self._top_place = f"{parent}/{safe_name((self.top or real).name or 'project')}"
        self.place = posixpath.normpath(f"{self._top_place}/{real.relative_to(self.top or real)}")
        self.is_copied = False

    def add_to(self, builder: Builder, commands: Iterable[str]) -> None:
        put(builder.layout, self.place, FOLDER)
        why_not = f"{self.real} is HOME, the temp root or above them, and is not copied"
        if not is_too_wide(self.real):
            try:
                self._copy(builder)
                return
            except TooLarge:
                why_not = f"{self.real} is over the limit of {_SIZE}, and is not copied"
        self.top = None
        if needed := next(filter(self._needs, commands), None):
            raise HookreplayError(f"{why_not}, but `{needed}` needs it; give a smaller --cwd, or --in-place")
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
        for place, node in layout.items():
            if _is_same_file(node, base.layout.get(place)):
                layout[place] = base.layout[place]
        kept = self._kept_places(commands)
        for place, node in base.layout.items():
            above = list(_upwards(place))
            is_state = not is_within(place, self.place) or "/.git/" in f"{place}/" or not kept.isdisjoint(above)
            fits = all(layout.get(each, FOLDER).kind == "folder" for each in above[1:])
            if is_state and fits and place not in layout:
                put(layout, place, node)
        return layout, supplied

    def hide_from_git(self, builder: Builder, layouts: Collection[Layout]) -> None:
        """Git must not show a hook that the sides' files differ, or that part of the repository was left out."""
        if self.top is None or not shutil.which("git"):
            return
        first, *others = layouts
        differing = {place for other in others for place, _ in first.items() ^ other.items()}
        left_out = [place for path in builder.skipped if (place := builder.place_of(path))]
        if not (differing or left_out or self.top != self.real):
            return
        try:
            tracked, (index, exclude) = git.tracked(self.top), git.own_files(self.top)
        except HookreplayError:
            # What git cannot read here, it cannot read in a world either.
            return
        hidden = [
            name
            for name in tracked
            if (place := f"{self._top_place}/{name}") in differing
            or not is_within(place, self.place)
            or any(is_within(place, each) for each in left_out)
        ]
        files = {place for place in differing for each in layouts if each.get(place, FOLDER).kind != "folder"}
        lines = [_exclusion(place[len(self._top_place) :]) for place in files if is_within(place, self.place)]
        nodes = {}
        if hidden:
            git.write_blind_index(self.top, hidden, builder.shared / "index")
            nodes[index] = Node("file", str(builder.shared / "index"))
        if lines:
            before = os.fsdecode(exclude.read_bytes()) if exclude.is_file() else ""
            nodes[exclude] = Node("text", "\n".join([before, *sorted(lines), ""]))
        for path, node in nodes.items():
            for layout in layouts if (inside := builder.place_of(str(path))) else ():
                put(layout, str(inside), node)

    def _copy(self, builder: Builder) -> None:
        budget = _budget()
        builder.add(self.real, self.place, budget)
        self.is_copied = True
        if self.top is None or self.top == self.real:
            return
        above = [each / ".gitignore" for each in self.real.parents if each.is_relative_to(self.top)]
        try:
            for path in filter(os.path.lexists, (self.top / ".git", *above)):
                builder.add(path, f"{self._top_place}/{path.relative_to(self.top)}", budget)
        except TooLarge:
            raise HookreplayError(f"{self.top}/.git is over the limit of {_SIZE}; use --in-place") from None

    def _needs(self, command: str) -> bool:
        env = dict.fromkeys((*PROJECT_VARIABLES, shell.TOP_LEVEL, "PWD"), ".")
        words = [shell.expand(word, env) for word in (*shell.scripts(command), *shell.words(command))]
        paths = [self.real / word for word in words if word.strip("./") and not word.startswith(("/", "$"))]
        return any(os.path.exists(path) or os.path.exists(f"{path}.py") for path in paths)

    def _kept_places(self, commands: Sequence[str]) -> set[str]:
        """Ignored files and uncommitted ones, less the new files that an old hook might run."""
        if self.top is None:
            return set()
        env: Mapping[str, str] = dict.fromkeys((*PROJECT_VARIABLES, shell.TOP_LEVEL), str(self.real))
        scripts = (self.real / shell.expand(word, env) for each in commands for word in shell.scripts(each))
        folders = {path.parent for path in scripts if path.parent.is_relative_to(self.real)} - {self.real}
        folders |= {self.real / folder for agent in AGENTS.values() for folder in agent.folders}
        new = [name for name in git.uncommitted(self.real) if folders.isdisjoint((self.real / name).parents)]
        return {f"{self.place}/{name.rstrip('/')}" for name in (*git.ignored(self.real), *new)}


def _budget() -> Budget:
    return Budget(limits.PROJECT_BYTES, limits.PROJECT_FILES)


def _upwards(place: str) -> Iterable[str]:
    while place:
        yield place
        place = place.rpartition("/")[0]


def _is_same_file(node: Node, other: Node | None) -> bool:
    if other is None or node.kind != other.kind or (node.mode ^ other.mode) & 0o100:
        return False
    return node.kind == "folder" or (node.kind == "file" and filecmp.cmp(node.source, other.source, shallow=False))


def _exclusion(path: str) -> str:
    return re.sub(r"[\\*?\[ ]", r"\\\g<0>", path).replace("\n", "?")
