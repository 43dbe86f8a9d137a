"""An event's state beside its payload: its branch and work tree, and the files that are staged, changed or present."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from hookreplay.corpus.journal import Delivery
from hookreplay.corpus.surroundings import CLEAN_TREE, IN_A_WORKTREE, IS_MODIFIED, IS_STAGED, IS_UNTRACKED, Surrounding
from hookreplay.errors import HookreplayError
from hookreplay.shim.checkout import top_of
from hookreplay.shim.names import WRITTEN
from hookreplay.world.restoring.checkouts import Checkout
from hookreplay.world.restoring.undoable_writes import UndoableWrites, contents_of

_NEW_FILE = b"example\n"
# It changes a file for git, and leaves a script or a JSON file working.
_CHANGE = b"\n"


def _of_git(delivery: Delivery) -> list[Surrounding]:
    return [surrounding for surrounding in delivery.surroundings if surrounding.kind == "git"]


def _has_state(delivery: Delivery) -> bool:
    return bool(delivery.branch or delivery.staged or delivery.present or _of_git(delivery))


class EventState:
    """For one side's turn in a world. Nothing outside the world is written, so with --in-place the project stays."""

    def __init__(
        self, root: str, project: str, on_disk: Callable[[str], str], is_only_data: Callable[[Path], bool]
    ) -> None:
        """`on_disk` tells where a path is that a hook sees. Only a file that `is_only_data` gets a made-up text."""
        self._is_only_data = is_only_data
        self._writes = UndoableWrites(root)
        self._on_disk = on_disk
        self._project = Path(on_disk(project))
        self._restored: tuple[object, ...] = ()

    def restore(self, delivery: Delivery, cwd: str) -> None:
        """Costs little if the event before had the same state."""
        if not (self._restored or _has_state(delivery)):
            return
        folder = Path(self._on_disk(cwd))
        if self._key(delivery, folder) == self._restored:
            return
        self._writes.undo()
        # A hook may have wrecked its copy of the repository. That is then what the next one finds.
        with suppress(OSError, ValueError):
            if delivery.branch or delivery.staged or _of_git(delivery):
                self._restore_branches(delivery, folder)
            if CLEAN_TREE in delivery.surroundings:
                self._hide_changes(delivery)
            self._make_files(delivery.present, change=False)
            self._stage(delivery.staged)
            for surrounding in _of_git(delivery):
                self._arrange(surrounding, folder)
        self._restored = self._key(delivery, folder)

    def leave(self) -> None:
        """Ends the turn, so that what then differs in the world is a hook's doing."""
        self._writes.undo(keep_hooks_changes=True)

    def _key(self, delivery: Delivery, folder: Path) -> tuple[object, ...]:
        if not _has_state(delivery):
            return ()
        branches = (delivery.branch, delivery.checkout, delivery.root_branch, top_of(str(folder)))
        return (*branches, delivery.staged, delivery.present, WRITTEN in delivery.marks, *_of_git(delivery))

    def _hide_changes(self, delivery: Delivery) -> None:
        to_be_modified = [entry.name for entry in _of_git(delivery) if entry.state == IS_MODIFIED]
        project = self._checkout_of(self._project)
        # A partial clone may lack the commit's trees. Both sides then find the changes.
        with suppress(HookreplayError):
            if project:
                project.hide_changes(to_be_modified)

    def _arrange(self, surrounding: Surrounding, folder: Path) -> None:
        name, text = surrounding.name, surrounding.text
        if surrounding.state == IS_UNTRACKED:
            self._make_files(name, change=False, text=text)
        elif surrounding.state == IS_STAGED:
            self._stage(name, text)
        elif surrounding.state == IS_MODIFIED:
            # Only a file that git knows can be modified.
            if not (self._project / name).exists():
                self._stage(name)
            self._make_files(name, change=True, text=text)
        elif surrounding.state == IN_A_WORKTREE and self._is_in_project(os.path.relpath(folder, self._project)):
            project = self._checkout_of(self._project)
            if project:
                project.add_worktree(folder, name)

    def _restore_branches(self, delivery: Delivery, folder: Path) -> None:
        project = self._checkout_of(self._project)
        if project is None and WRITTEN in delivery.marks.split(","):
            project = self._new_checkout(self._project)
        of_event = self._checkout_of(folder) or project
        has_own_checkout = of_event and not (project and of_event.top == project.top)
        if delivery.checkout and not has_own_checkout:
            # The worktree is gone. Were the project to take its branch, a hook that asks the wrong one would pass.
            of_event = None
            if not self._project.is_relative_to(folder):
                of_event = self._new_checkout(folder)
        if project and delivery.root_branch:
            project.switch_to(delivery.root_branch)
        if of_event and delivery.branch:
            of_event.switch_to(delivery.branch)

    def _stage(self, names: str, text: str = "") -> None:
        if not names:
            return
        files = self._make_files(names, change=True, text=text)
        project = self._checkout_of(self._project)
        if project:
            # A submodule's files are not for the project's index.
            files = [file for file in files if top_of(str(file)) == str(project.top)]
            if files:
                project.stage(files)

    def _make_files(self, names: str, change: bool, text: str = "") -> list[Path]:
        """Returns those that were written. A name that no file in the project can have is passed over."""
        written = []
        for name in dict.fromkeys(names.split("\n")):
            file = self._project / name
            if not self._is_in_project(name):
                continue
            with suppress(OSError):
                contents = contents_of(file)
                if file.is_symlink() or file.is_dir() or (contents is not None and not change):
                    continue
                added = text.encode(errors="replace") if text and self._is_only_data(file.resolve()) else b""
                self._writes.write(file, (_NEW_FILE if contents is None else contents + _CHANGE) + added)
                written.append(file)
        return written

    def _is_in_project(self, name: str) -> bool:
        parts = Path(name.lower()).parts
        if not parts or {"..", ".git"}.intersection(parts) or name.startswith("/"):
            return False
        folder = (self._project / name).parent
        # Git refuses a path that leads through a link.
        is_direct = self._writes.holds(folder) and folder.resolve() == (self._project.resolve() / name).parent
        return is_direct and self._writes.holds(self._project / name)

    def _checkout_of(self, folder: Path) -> Checkout | None:
        top = top_of(str(folder))
        if top and self._writes.holds(top):
            return Checkout(Path(top), self._writes, self._on_disk)
        return None

    def _new_checkout(self, top: Path) -> Checkout | None:
        if not (top.is_absolute() and self._writes.holds(top)):
            return None
        checkout = Checkout(top, self._writes, self._on_disk)
        checkout.create()
        return checkout
