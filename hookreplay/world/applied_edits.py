"""Making the agent's edit in a world, before the hooks that come after it run.

A corpus may come from anyone, so its text must not become code that a hook, or a program that it starts, would load.
"""

import os
import re
import sys
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from hookreplay.agents.file_changes import WRITING_TOOLS, FileChange, changes_in
from hookreplay.corpus.payload import fields_of
from hookreplay.model.step import Step
from hookreplay.world.pathmap import WorldPaths
from hookreplay.world.restoring.undoable_writes import UndoableWrites, contents_of
from hookreplay.world.stage import Stage

# What programs load unasked: hidden files, files with no ending (Makefile, git's config), packages and tools' settings.
_LOADED_UNASKED = re.compile(
    r"""(?:^|/)(?: \.(?!github/) | [^./]+$ | (?:node_modules|site-packages|__pycache__|venv|vendor|bin)/
        | (?:conftest|setup|noxfile|\w+customize|build|gulpfile|gruntfile|taskfile|lefthook|mise)\.[^/]+$
        | (?:package|composer|deno)\.jsonc?$ | (?:pyproject|cargo|bunfig|uv)\.toml$ )
      | (?:\.conf(?:ig)?|rc)\.\w+$ | \.(?:pth|pyc|so|node|mk|ini|cfg|gradle|kts)$""",
    re.VERBOSE,
)
_DOCUMENTS = (".md", ".txt", ".rst", ".csv", ".css", ".html")


class AppliedEdits:
    """Makes the edits of one side's turn. Each lasts for its conversation, and is no file that a hook wrote."""

    def __init__(self, stage: Stage, paths: WorldPaths) -> None:
        self._stage = stage
        self._paths = paths
        self._writes = UndoableWrites(paths.root)
        self._project = Path(os.path.realpath(paths.on_disk(paths.project)))
        self._setting: object = None
        self._last_event = ""

    def make_way_for(self, step: Step) -> None:
        """Takes the edits back if the step is of another conversation, or brings files or a git state of its own."""
        delivery = step.delivery
        own_files = [entry for entry in delivery.surroundings if entry.kind in ("file", "git")]
        setting = (step.event.conversation_key, delivery.branch, delivery.staged, delivery.present, own_files)
        if setting != self._setting:
            self.take_back()
        self._setting = setting

    def take_back(self) -> None:
        """A file that a hook has rewritten stays as the hook left it."""
        self._writes.undo(keep_hooks_changes=True)
        self._last_event = ""

    def apply(self, step: Step) -> None:
        """Makes the edit once for an event, however many steps it has."""
        is_after = "after" in step.agent.payloads.form(step.trigger.event).moments
        if not is_after or step.event.tool.lower() not in WRITING_TOOLS or step.event.key == self._last_event:
            return
        self._last_event = step.event.key
        for change in changes_in(fields_of(self._paths.in_payload(step, {}))):
            with suppress(OSError, ValueError):
                seen = os.path.join(self._paths.cwd(step), change.path)
                file = Path(os.path.realpath(self._paths.on_disk(seen)))
                if self.is_only_data(file):
                    self._change(file, change, step.event.is_written)

    def _change(self, file: Path, change: FileChange, is_made_up: bool) -> None:
        stored = contents_of(file)
        before = None if stored is None else stored.decode(errors="surrogateescape")
        after = change.applied_to(before)
        if is_made_up and change.old is not None:
            # What a made-up edit replaces is made up too, so its text becomes the file's last line.
            after = "".join(text.removesuffix("\n") + "\n" for text in (before, change.new) if text)
        if after is not None and after != before:
            self._writes.write(file, after.encode(errors="surrogateescape"))

    def is_only_data(self, file: Path) -> bool:
        """Tells whether the file is the project's, and nothing shows that it would be run."""
        if not (file.is_relative_to(self._project) and self._writes.holds(file)):
            return False
        name = file.relative_to(self._project).as_posix().lower()
        if _LOADED_UNASKED.search(name) or os.access(file, os.X_OK):
            return False
        hooks = self._stage.all_hooks
        place = f"{self._stage.project.place}/{name}".lower()
        if any(source.place.lower() == place for source in hooks.sources):
            return False
        if name.endswith(_DOCUMENTS):
            return True
        # A hook may start the edited file, or the tests that import it. Only a sandbox makes that harmless.
        if self._stage.jail_plan is None:
            return False
        folders = {os.path.dirname(source.place).lower() for source in hooks.sources if source.is_code}
        if "/" in name and os.path.dirname(place) in folders:
            return False
        return not _is_named_as_code(file, hooks.code)


def _is_named_as_code(file: Path, code: str) -> bool:
    """Tells whether it would take a module's place, or is a script that a hook starts once it is there."""
    module = file.parent.name if file.stem in ("__init__", "__main__") else file.stem
    if file.suffix == ".py" and module in sys.stdlib_module_names:
        return True
    is_data = file.suffix in (".json", ".yaml", ".yml", ".toml")
    return not is_data and (file.name in code or _is_imported(module, code))


@lru_cache(maxsize=256)
def _is_imported(module: str, code: str) -> bool:
    """Cached, since most edits are to a few files, and the code of all hooks can be long."""
    return bool(re.search(rf"(?:\bimport|\bfrom|\brequire|\s-m)\b[^\n]{{0,80}}\b{re.escape(module)}\b", code))
