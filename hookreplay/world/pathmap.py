"""Real and recorded paths on their way into one world, and that world's paths on their way out."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, lru_cache

import xxhash

from hookreplay.agents import actions
from hookreplay.model.step import Step
from hookreplay.shim.names import safe_name
from hookreplay.support.paths import PathMap, is_within
from hookreplay.world.calls import first_on_path
from hookreplay.world.contents.blueprint import Blueprint
from hookreplay.world.contents.layout import WORLD
from hookreplay.world.contents.project import Project
from hookreplay.world.contents.public_folders import STAND_INS
from hookreplay.world.contents.routes import MIRROR

# As a prefix, `/` would be found in every path, so a `cwd` of `/` is replaced by its key.
_ROOT_AS_CWD = re.compile(r'("cwd"\s*:\s*")\\?/(?=")')
# A JSON string that is a path. The backslashes are for JSON within a string, as in Copilot's `toolArgs`.
_PATH_VALUE = re.compile(r'"(/[^"\\\n]{1,4096})\\*"')

STABLE_PROJECT = "<project>"


class WorldPaths:
    """For one side in one world. Paths go in through `in_*`, and come back out through `stable`."""

    def __init__(self, root: str, blueprint: Blueprint, project: Project, in_place: bool) -> None:
        self.root = root
        self.home = f"{root}/home"
        self._real_home = os.path.expanduser("~")
        self._routes = blueprint.redirection.routes
        self.project = str(project.real) if in_place else self._seen(project.place)
        """As hooks see it."""
        self._mapped = {recorded: self._seen(place) for recorded, place in blueprint.mapped.items()}
        in_hooks_only = blueprint.redirection.in_hooks_only
        mapper = self._routes.mapping(root, in_hooks_only)
        self.in_text = mapper.text
        self.in_command = mapper.command
        # A guard compares a payload's paths with those in its own code, so both must move alike.
        known = {**in_hooks_only, **self._routes.pairs}
        self._known = {old: new.replace(WORLD, root) for old, new in known.items() if old.startswith("/")}
        self._aliases = dict(self._routes.aliases)
        self._alias_of = cache(self._find_alias)
        self._names = {
            f"{root}/{project.place}": STABLE_PROJECT,
            f"{root}/{STAND_INS}/": "/",
            self.home: "<home>",
            root: "<world>",
        }
        self.view = self._routes.view
        self._unbind = PathMap({self.view.bound_at: f"{root}/{self.view.bound_place}"})
        self._stand_in_folders = f"{os.path.dirname(root)}/shared/calls"
        self._scratch_name = os.path.basename(os.path.dirname(root))
        """Is in every path of the world, so a text without it needs no closer look."""

    def project_at(self, step: Step) -> str:
        """The project by the path that the agent knew it by, which may lead through a symlink."""
        if step.root in self._aliases and self._seen(self._aliases[step.root]) == self.project:
            return self._in_mirror(step.root)
        return self.project

    def cwd(self, step: Step) -> str:
        """Where the event's folder is."""
        folders = self._recorded_folders(step)
        if step.event.cwd == "/":
            return folders["/"]
        return folders.get(step.event.cwd) or PathMap(folders)(step.event.cwd)

    def has_stand_in(self, step: Step) -> bool:
        """Whether the event's folder is unknown here, so that an empty one stands in for it."""
        return self._recorded_folders(step).get(step.event.cwd, "").startswith(f"{self.root}/elsewhere/")

    def in_payload(self, step: Step, transcripts: Mapping[str, str]) -> bytes:
        """The payload with its paths in the world, and all its other bytes as they were."""
        text = step.event.payload.decode(errors="surrogateescape")
        links = self._links_for(_PATH_VALUE.findall(text))
        pairs = {**links, **self._recorded_folders(step), **transcripts}
        text = _json_map(tuple(pairs.items()))(text)
        # The pattern is slow, and few payloads have a use for it.
        if os.path.basename(self._real_home) in text:
            in_real_home = _path_in_real_home(self.root, self.project, self._real_home)
            text = in_real_home.sub(lambda found: found[1] + self.home, text)
        if step.event.cwd == "/":
            text = _ROOT_AS_CWD.sub(lambda found: found[1] + pairs["/"], text)
        return text.encode(errors="surrogateescape")

    def holds(self, path: str) -> bool:
        """Whether a hook may start there."""
        path = os.path.normpath(self.on_disk(path))
        return is_within(path, self.root) or is_within(path, self.project)

    def on_disk(self, path: str) -> str:
        """Where we find, from outside the sandbox, what a hook sees at `path`."""
        view = self.view
        if not view.bound_place:
            return path
        for alias, place in self._aliases.items():
            if is_within(path, self._in_mirror(alias)):
                return f"{self.root}/{place}" + path.removeprefix(self._in_mirror(alias))
        if is_within(os.path.normpath(path), view.bound_at) and not is_within(path, self.root):
            return f"{self.root}/{view.bound_place}" + os.path.normpath(path).removeprefix(view.bound_at)
        return path

    def stable(self, text: str) -> str:
        """With names that are the same in every world in place of this one's paths."""
        text = self._unbind(self.without_stand_ins(text))
        if self._scratch_name not in text:
            return text
        for alias, place in self._aliases.items():
            text = text.replace(self._in_mirror(alias), f"{self.root}/{place}")
        for path, name in self._names.items():
            text = text.replace(path, name).replace(path.replace("/", "\\/"), name)
        return text

    def without_stand_ins(self, text: str) -> str:
        """Returns it less what was put on PATH for them."""
        return first_on_path.left_out_of(text, self._stand_in_folders)

    def from_stable(self, path: str) -> str:
        """Returns where a written file is on disk, given the path that `stable` made for it."""
        for folder, name in self._names.items():
            if path.startswith(name):
                return folder + path.removeprefix(name)
        return path

    def _seen(self, place: str) -> str:
        return self._routes.view.seen(place).replace(WORLD, self.root)

    def _in_mirror(self, real: str) -> str:
        return f"{self.root}/{MIRROR}{real}"

    def _links_for(self, paths: list[str]) -> dict[str, str]:
        """Pairs for the paths that reach a copied folder through a symlink. The world gets such a link too."""
        pairs = {}
        for alias in filter(None, map(self._alias_of, paths)):
            link = pairs[alias] = self._in_mirror(alias)
            with suppress(OSError):
                os.makedirs(os.path.dirname(link), exist_ok=True)
                os.symlink(self._seen(self._aliases[alias]), link)
        return pairs

    def _find_alias(self, path: str) -> str:
        """The alias that a path from a payload starts with, or nothing."""
        found = self._routes.alias_in(path)
        if not found or found[0] != os.path.normpath(found[0]):
            return ""
        alias, self._aliases[found[0]] = found
        return alias

    def _recorded_folders(self, step: Step) -> dict[str, str]:
        """For a payload."""
        folders = dict(self._known)
        if step.root:
            folders[step.root] = self.project_at(step)
        folders |= self._mapped
        cwd = step.event.cwd
        if self._alias_of(cwd):
            folders[self._alias_of(cwd)] = self._in_mirror(self._alias_of(cwd))
        is_known = cwd in folders or any(is_within(os.path.normpath(cwd), folder) for folder in folders)
        if cwd.startswith("/") and not is_known:
            digest = xxhash.xxh32_hexdigest(cwd.encode(errors="replace"))
            folders[cwd] = f"{self.root}/elsewhere/{digest}/{safe_name(os.path.basename(cwd.rstrip('/')))}"
        if step.event.is_written:
            # Or no written event would meet a rule about `~/.ssh`.
            folders.setdefault(actions.HOME, self.home)
        return folders


# A conversation's events mostly share their maps, and to compile one takes longer than to use it.
@lru_cache(maxsize=256)
def _json_map(pairs: tuple[tuple[str, str], ...]) -> PathMap:
    return PathMap.for_json(dict(pairs))


@lru_cache(maxsize=256)
def _path_in_real_home(root: str, project: str, home: str) -> re.Pattern[str]:
    """A formatter would rewrite the file that such a field names. A command is left as the guard must judge it."""
    key = r'(?i:(?:path|file|dir|directory|folder|source|target|destination)s?)\\*"\s*:\s*(?:\[[^\]]{0,4096}?)?\\*"'
    already_moved = f"{re.escape(root)}|{re.escape(project)}"
    real_home = re.escape(home.rstrip("/")).replace("/", r"\\*/") or "(?!)"
    return re.compile(rf'({key})(?!(?:{already_moved})[/"\\]){real_home}(?=[/"\\])')
