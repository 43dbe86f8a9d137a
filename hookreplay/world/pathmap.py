"""Every spelling of a real or recorded path, and where it leads in a world."""

import os
import re
from collections.abc import Collection, Mapping
from functools import lru_cache

import xxhash

from hookreplay.model.options import WorldOptions
from hookreplay.model.step import Step
from hookreplay.shim.names import safe_name
from hookreplay.support.paths import PathMap, is_within
from hookreplay.system import shell
from hookreplay.world.contents.blueprint import Blueprint
from hookreplay.world.contents.project import Project

# As a prefix, `/` would be found in every path, so a `cwd` of `/` is replaced by its key.
_ROOT_AS_CWD = re.compile(r'("cwd"\s*:\s*")\\?/(?=")')
_FILE_KEYS = "file_path|filePath|notebook_path|path"


class WorldPaths:
    """For one side in one world. Paths go in through `in_*`, and come back out through `stable`."""

    def __init__(
        self, root: str, blueprint: Blueprint, project: Project, options: WorldOptions, recorded_roots: Collection[str]
    ) -> None:
        self.root = root
        self.home = f"{root}/home"
        self.project = str(project.real) if options.in_place else f"{root}/{project.place}"
        self._project = project
        self._mapped = {recorded: f"{root}/{place}" for recorded, place in blueprint.mapped.items()}
        pairs = self._real_paths(blueprint, options.project_as_given, recorded_roots)
        self.in_text = PathMap(pairs)
        self.in_command = PathMap.for_shell(pairs)
        names = {f"{root}/{project.place}": "<project>", self.home: "<home>", root: "<world>"}
        self._stable_names = names | {path.replace("/", "\\/"): name for path, name in names.items()}
        self._mark = os.path.basename(os.path.dirname(root))

    def cwd(self, step: Step) -> str:
        """Where the event's folder is."""
        folders = self._recorded_folders(step)
        if step.event.cwd == "/":
            return folders["/"]
        return _plain_map(tuple(folders.items()))(step.event.cwd)

    def has_stand_in(self, step: Step) -> bool:
        """Whether the event's folder is unknown here, so that an empty one stands in for it."""
        return self._recorded_folders(step).get(step.event.cwd, "").startswith(f"{self.root}/elsewhere/")

    def in_payload(self, step: Step, transcripts: Mapping[str, str]) -> bytes:
        """The payload with its paths in the world, and all its other bytes as they were."""
        pairs = {**self._recorded_folders(step), **transcripts}
        text = _json_map(tuple(pairs.items()))(step.event.payload.decode(errors="surrogateescape"))
        in_real_home = _file_in_real_home(self.root, self.project, os.path.expanduser("~"))
        text = in_real_home.sub(lambda found: found[1] + self.home, text)
        if step.event.cwd == "/":
            text = _ROOT_AS_CWD.sub(lambda found: found[1] + pairs["/"], text)
        return text.encode(errors="surrogateescape")

    def holds(self, path: str) -> bool:
        """Whether a hook may start there."""
        path = os.path.normpath(path)
        return is_within(path, self.root) or is_within(path, self.project)

    def stable(self, text: str) -> str:
        """With names that are the same in every world in place of this one's paths."""
        if self._mark not in text:
            return text
        for path, name in self._stable_names.items():
            text = text.replace(path, name)
        return text

    def _real_paths(self, blueprint: Blueprint, as_given: str, recorded_roots: Collection[str]) -> dict[str, str]:
        """For commands and variables."""
        pairs = {real: f"{self.root}/{place}" for real, place in blueprint.mounts.items()}
        # Settings written on the machine that recorded the corpus name the project as it was there.
        for recorded in recorded_roots:
            if recorded not in pairs and not os.path.exists(recorded):
                pairs[recorded] = self.project
        for command in blueprint.side.command_lines:
            for word in shell.scripts(command):
                beside_project = self._project.real / word
                if word.startswith("../") and beside_project.exists():
                    pairs[word] = PathMap(pairs)(os.path.normpath(beside_project))
        # The user may know the project by a path through a symlink.
        given = os.path.abspath(os.path.expanduser(as_given))
        for spelling in (given, os.environ.get("PWD", given)):
            if self._project.is_copied and os.path.realpath(spelling) == str(self._project.real):
                pairs[spelling] = self.project
        return pairs

    def _recorded_folders(self, step: Step) -> dict[str, str]:
        """For a payload."""
        folders = {}
        if self._project.is_copied:
            folders[str(self._project.real)] = self.project
        if step.root:
            folders[step.root] = self.project
        folders |= self._mapped
        cwd = step.event.cwd
        is_known = cwd in folders or any(is_within(os.path.normpath(cwd), folder) for folder in folders)
        if cwd.startswith("/") and not is_known:
            digest = xxhash.xxh32_hexdigest(cwd.encode(errors="replace"))
            folders[cwd] = f"{self.root}/elsewhere/{digest}/{safe_name(os.path.basename(cwd.rstrip('/')))}"
        return folders


# A conversation's events mostly share their maps, and to compile one takes longer than to use it.
@lru_cache(maxsize=256)
def _plain_map(pairs: tuple[tuple[str, str], ...]) -> PathMap:
    return PathMap(dict(pairs))


@lru_cache(maxsize=256)
def _json_map(pairs: tuple[tuple[str, str], ...]) -> PathMap:
    return PathMap.for_json(dict(pairs))


@lru_cache(maxsize=256)
def _file_in_real_home(root: str, project: str, home: str) -> re.Pattern[str]:
    """A formatter would rewrite the file that such a field names."""
    already_moved = f"{re.escape(root)}|{re.escape(project)}"
    real_home = re.escape(home.rstrip("/")) or "(?!)"
    return re.compile(rf'("(?:{_FILE_KEYS})"\s*:\s*")(?!(?:{already_moved})[/"]){real_home}(?=[/"])')
