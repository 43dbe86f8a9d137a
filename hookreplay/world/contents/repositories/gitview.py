"""What git shows in a world: the user's own state, whatever files a side brought along."""

import os
import re
import shutil
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from hookreplay.errors import HookreplayError
from hookreplay.support.notices import notice
from hookreplay.support.paths import is_within
from hookreplay.system import git
from hookreplay.world.calls import first_on_path
from hookreplay.world.contents.layout import FOLDER, Builder, Layout, Node, put
from hookreplay.world.contents.project import Project
from hookreplay.world.contents.reach import Reach
from hookreplay.world.contents.repositories import repository

_GIT = re.compile(r"(?<![a-z.])git(?![a-z])|pygit2|dulwich", re.IGNORECASE)
# `status` alone is a common name, so a subcommand counts after git on its line, or before an option of its own.
_SUBCOMMAND = r"""(?i:git)\b.*\b(?:{0})\b|\b(?:{0})["',\s]+(?:--?[a-z]|HEAD)"""
_LISTS_CHANGES = re.compile(_SUBCOMMAND.format("diff|diff-index|diff-files|status|ls-files|is_dirty|untracked_files"))
# What comes before a name that git's listing is limited to, or is searched for. `grep -f` would read the file.
_LOOKS_AMONG_UNTRACKED = re.compile(r"\bgit\b.*\b(?:status|ls-files)\b[^|;&<)]*(?:\| *e?grep (?!.*-\w*f)[^|;&<)]*)?$")
_RUNS_ON_STAGED_FILES = re.compile(r"lint-staged|pre-commit run|lefthook run|--staged\b")


def lists_changes(reaches: Iterable[Reach]) -> bool:
    """Whether any hook seems to ask git what has changed."""
    return any(_asks_git(reach, _LISTS_CHANGES) or _RUNS_ON_STAGED_FILES.search(reach.code) for reach in reaches)


def only_asks_git_about(file_name: str, reaches: Iterable[Reach]) -> bool:
    """Tells whether hooks name the file just to find it among the untracked ones, as in `git status | grep .env`."""
    before_each = []
    for reach in reaches:
        for line in reach.code.splitlines():
            before_each += line.split(file_name)[:-1]
    return bool(before_each) and all(map(_LOOKS_AMONG_UNTRACKED.search, before_each))


def pass_on_trust(project: Project, layout: Layout) -> None:
    """For hooks in the real project. Git's list of trusted folders is in HOME, and a world has a HOME of its own."""
    top = project.top
    if top is None or not shutil.which("git"):
        return
    if {top.stat().st_uid, (top / ".git").stat().st_uid} != {os.geteuid()}:
        # This raises, with the remedy, unless the user trusts the folder.
        git.own_file(top, "config")
        put(layout, "home/.config/git/config", Node("text", repository.trusting(top)))


def show_users_state(
    project: Project, base: Builder, layouts: Sequence[Layout], reaches: Sequence[tuple[str, Reach]]
) -> None:
    """Git must not show a hook that a side's files are not the user's, or that some were left out.

    Each of the `reaches` comes with its hook's name.
    """
    if project.top is None or not shutil.which("git"):
        return
    changed_later = first_on_path.scripts_that_change_it(source for _, reach in reaches for source in reach.sources)
    view = _View(project, project.top, base, layouts, changed_later)
    if not view.needs_correcting:
        return
    try:
        tracked = git.tracked(project.top)
        status = git.status(project.top)
    except git.Untrusted:
        # The copy belongs to us, so git would work there, and show each side something else.
        if any(_GIT.search(reach.code) for _, reach in reaches):
            raise
        return
    except HookreplayError:
        # What git cannot read here, it cannot read in a world either.
        return
    lost_edits = view.correct_tracked(tracked, status)
    view.exclude_one_sided_files()
    for hook, reach in reaches:
        if lost_edits and lists_changes([reach]):
            base.notices.append(notice("edit-hidden", project.listing(lost_edits), hook=hook))


class _View:
    """Changes git's own files in the layouts, and never the work tree's."""

    def __init__(
        self,
        project: Project,
        top: Path,
        base: Builder,
        layouts: Sequence[Layout],
        changed_later: set[str],
    ) -> None:
        """The files at the places `changed_later` will run with other bytes than the layouts have."""
        self._changed_later = changed_later
        self._project = project
        self._top = top
        self._base = base
        # Sides without a tree share one layout, which must be changed only once.
        self._layouts = list({id(layout): layout for layout in layouts}.values())
        self._altered: set[str] = set()
        """The work tree's places at which some side has anything but the user's own file."""
        for layout in self._layouts:
            for place in layout.keys() | base.layout.keys():
                is_in_work_tree = place.startswith(f"{project.top_place}/") and "/.git/" not in f"{place}/"
                if is_in_work_tree and not self._is_plain_copy(layout, place):
                    self._altered.add(place)

    @property
    def needs_correcting(self) -> bool:
        has_left_out = any(map(self._base.place_of, self._base.skipped))
        return bool(self._altered) or has_left_out or self._top != self._project.real

    def correct_tracked(self, tracked: Iterable[git.IndexEntry], status: git.Status) -> list[str]:
        """Returns the places whose unstaged change git cannot be made to show on both sides."""
        # Git is told not to look at the `unseen` files, and reads the user's version of the `filtered` ones.
        unseen = []
        filtered = []
        lost_edits = []
        for entry in tracked:
            place = self._project.place_of(entry.name)
            if self._looks_right(entry, status):
                continue
            if entry.name not in status.edited:
                unseen.append(entry.name)
            elif self._is_file_everywhere(entry.name):
                filtered.append(entry)
            else:
                unseen.append(entry.name)
                lost_edits.append(place)
        if unseen or filtered:
            index = self._base.shared / "index"
            reread = [entry for entry in filtered if entry.name not in status.announced]
            git.write_index(self._top, index, unseen, reread)
            self._replace("index", Node("file", str(index)))
        for layout in self._layouts:
            self._show_edits(layout, [entry.name for entry in filtered])
        return lost_edits

    def exclude_one_sided_files(self) -> None:
        """A file that only one side has must not show as untracked."""
        patterns = []
        for place in sorted(self._altered):
            kinds = {layout.get(place, FOLDER).kind for layout in (self._base.layout, *self._layouts)}
            if "folder" in kinds and len(kinds) > 1:
                patterns.append(repository.pattern_for(place.removeprefix(self._project.top_place)))
        if patterns:
            for layout in self._layouts:
                self._append(layout, "info/exclude", patterns)

    def _looks_right(self, entry: git.IndexEntry, status: git.Status) -> bool:
        place = self._project.place_of(entry.name)
        if place in self._altered:
            return False
        if entry.is_submodule and any(is_within(altered, place) for altered in self._altered):
            return False
        if place in self._base.layout:
            return True
        # No world has the file, which is right only if the user deleted it.
        return entry.name in status.edited and not os.path.lexists(self._top / entry.name)

    def _is_plain_copy(self, layout: Layout, place: str) -> bool:
        node = layout.get(place)
        real = f"{self._top}{place.removeprefix(self._project.top_place)}"
        if node is None or node.kind == "text" or place in self._changed_later:
            return False
        if node.kind == "link":
            return os.path.islink(real) and os.readlink(real) == node.source
        if node.kind == "folder":
            return self._base.layout.get(place, FOLDER).kind == "folder"
        return node.source == real

    def _is_file_everywhere(self, name: str) -> bool:
        place = self._project.place_of(name)
        real = self._top / name
        on_both_sides = all(layout.get(place, FOLDER).kind in ("file", "text") for layout in self._layouts)
        return on_both_sides and real.is_file() and not real.is_symlink()

    def _show_edits(self, layout: Layout, names: Iterable[str]) -> None:
        """Where the layout has other bytes than the user's edited file, a filter gives git the user's."""
        edits = self._base.shared / "edits"
        attributes = []
        for name in names:
            if not self._is_plain_copy(layout, self._project.place_of(name)):
                (edits / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(self._top / name, edits / name)
                attributes.append(repository.filter_attribute(name))
        if attributes:
            self._append(layout, "info/attributes", attributes)
            self._append(layout, "config", [repository.filter_config(edits)])

    def _replace(self, git_file: str, node: Node) -> None:
        place = self._base.place_of(str(git.own_file(self._top, git_file)))
        if place:
            for layout in self._layouts:
                put(layout, place, node)

    def _append(self, layout: Layout, git_file: str, lines: Collection[str]) -> None:
        place = self._base.place_of(str(git.own_file(self._top, git_file)))
        if place is None:
            return
        node = layout.get(place, FOLDER)
        before = ""
        if node.kind == "text":
            before = node.source
        elif node.kind == "file":
            before = os.fsdecode(Path(node.source).read_bytes())
        put(layout, place, Node("text", "\n".join([before, *lines, ""])))


def _asks_git(reach: Reach, question: re.Pattern[str]) -> bool:
    return bool(_GIT.search(reach.code) and question.search(reach.code))
