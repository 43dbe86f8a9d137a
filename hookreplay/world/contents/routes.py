"""Every real path that hooks may use, in every spelling, and where it leads in one side's world."""

import os
import posixpath
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from hookreplay.support.path_spellings import PathPrefixer, is_plain
from hookreplay.support.paths import PathMap, is_within
from hookreplay.world.contents.layout import WORLD, Layout, Node, place_in, put

MIRROR = "mirror"
"""A folder in which a real path, in full, leads to its copy. Putting that before a path works in any quoting."""

_ABSOLUTE_PATH = re.compile(r"(?:(?<![\w.$)}/~-])|(?<=:-))/(?:\\ |[\w@+./-])+")
_PATH_IN_HOME = re.compile(r"""(?:~|\$HOME|\$\{HOME\})"?(/[\w@+./-]+)""")
_QUOTED_PATH = re.compile(r"""(?<=["'])/[^"'\n$]{1,300}""")


@dataclass(frozen=True)
class View:
    """Where hooks see the places of a world."""

    bound_place: str = ""
    """The place that the sandbox shows at a real path. Without one, every place is seen within the world."""
    bound_at: str = ""

    def seen(self, place: str) -> str:
        """With WORLD for the world's path."""
        if self.bound_place and is_within(place, self.bound_place):
            return self.bound_at + place.removeprefix(self.bound_place)
        return f"{WORLD}/{place}"


class Routes:
    """Leads real paths into a world. It adds to the layout the links that this takes."""

    def __init__(self, layout: Layout, mounts: Mapping[str, str], view: View, scratch: str) -> None:
        self.view = view
        self.pairs = {scratch: scratch}
        """Real paths, and what takes their place in a text. WORLD stands for the world's path."""
        self.aliases: dict[str, str] = {}
        """Paths through symlinks, and the places to which they lead."""
        self._layout = layout
        self._mounts = mounts
        # Most paths of a corpus start alike.
        self._real_path = lru_cache(maxsize=1024)(_real_path_if_there)
        self._mirrored: list[str] = []
        # An outer folder comes first, and its link then serves all within it.
        for real in sorted(mounts, key=len):
            if not is_within(real, scratch):
                self.add(real, mounts[real])

    def add(self, real: str, place: str) -> None:
        seen = self.view.seen(place)
        self.pairs[real] = seen
        if seen == real:
            return
        self._mirrored.append(real)
        self._link(MIRROR + real, place)
        if not is_plain(seen.removeprefix(WORLD)):
            # It would need quotes that the text may not have.
            self.pairs[real] = f"{WORLD}/{MIRROR}{real}"

    def add_aliases(self, paths: Iterable[str]) -> None:
        """For those of the paths that lead into a copied folder by another way than its own name."""
        for path in paths:
            found = self.alias_in(path)
            if found is None:
                continue
            alias, place = found
            self.add(alias, place)
            if alias == posixpath.normpath(alias):
                # A guard may tell a link from what it leads to, so the link stays one.
                self.aliases[alias] = place
                self.pairs[alias] = f"{WORLD}/{MIRROR}{alias}"
                self.link_in_home(alias, place)

    def alias_in(self, path: str) -> tuple[str, str] | None:
        """The start of the path that leads into a copied folder through a symlink or `..`, and the place there."""
        if "\0" in path or not path.startswith("/") or any(is_within(path, real) for real in self._mounts):
            return None
        parts = path.split("/")
        for length in range(2, len(parts) + 1):
            start = "/".join(parts[:length])
            real = self._real_path(start)
            if real is None:
                return None
            place = place_in(self._mounts, real)
            if place:
                return start, place
        return None

    def link_in_home(self, real: str, place: str) -> None:
        """So that `~/project` leads to the copy too, however a hook spells `~`."""
        for home in (Path.home(), Path.home().resolve()):
            if Path(real).is_relative_to(home) and Path(real) != home:
                link = f"home/{Path(real).relative_to(home)}"
                for copied in [other for other in self._layout if is_within(other, link)]:
                    del self._layout[copied]
                self._link(link, place)
                return

    def mapping(self, root: str = WORLD, also: Mapping[str, str] | None = None) -> "Mapper":
        """For the world at `root`. `also` are more pairs, for paths that are only ever spelled plainly."""
        pairs = {old: new.replace(WORLD, root) for old, new in {**(also or {}), **self.pairs}.items()}
        prefixer = PathPrefixer(self._mirrored, f"{root}/{MIRROR}")
        return Mapper(PathMap(pairs), PathMap.for_shell(pairs), prefixer)

    def _link(self, link: str, place: str) -> None:
        link = posixpath.normpath(link)
        nearest = link
        while nearest and nearest not in self._layout:
            nearest = posixpath.dirname(nearest)
        is_free = nearest != link and (not nearest or self._layout[nearest].kind == "folder")
        if is_free and not link.startswith(".."):
            put(self._layout, link, Node("link", self.view.seen(place)))


@dataclass(frozen=True)
class Mapper:
    """Replaces the paths that are spelled plainly, and puts the mirror before those that are quoted or escaped."""

    _in_text: PathMap
    _in_command: PathMap
    _prefixer: PathPrefixer

    def text(self, text: str) -> str:
        return self._prefixer(self._in_text(text))

    def command(self, command: str) -> str:
        return self._prefixer(self._in_command(command))


def _real_path_if_there(path: str) -> str | None:
    if not os.path.exists(path):
        return None
    return os.path.realpath(path)


def absolute_paths(code: str) -> set[str]:
    """Those that a script spells out from the root."""
    unquoted = {path.replace("\\ ", " ") for path in _ABSOLUTE_PATH.findall(code)}
    return unquoted | set(_QUOTED_PATH.findall(code))


def paths_in_home(code: str) -> set[str]:
    """Those that it spells from `~` or `$HOME`, as they are outside a world."""
    return {f"{Path.home()}{path}" for path in _PATH_IN_HOME.findall(code)}


def anchor_links(layout: Layout, view: View) -> None:
    """A relative link would miss its target where just one of the two is shown at another path."""
    for place, node in layout.items():
        if node.kind != "link" or node.source.startswith(("/", WORLD)):
            continue
        target = posixpath.normpath(posixpath.join(posixpath.dirname(place), node.source))
        if is_within(place, view.bound_place) != is_within(target, view.bound_place):
            layout[place] = Node("link", view.seen(target))
