"""What a hook can be seen to read: its scripts, the modules that they import, and the files that those name."""

import fnmatch
import os
import posixpath
import re
import sys
from codecs import BOM_UTF8
from collections import deque
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from hookreplay.agents.model import Hook
from hookreplay.plan.side import plugin_root
from hookreplay.shim.names import SCRIPT_SUFFIXES
from hookreplay.support import limits
from hookreplay.support.languages import language_of
from hookreplay.support.paths import is_within
from hookreplay.system import shell
from hookreplay.system.never_copied import is_credential
from hookreplay.world.contents.layout import Layout, place_in
from hookreplay.world.contents.lookups import paths_by_name, search_folders
from hookreplay.world.contents.mentions import Mention, globs_a_folder, lists_folders, mentions, without_comments
from hookreplay.world.contents.name_patterns import NamePattern, name_patterns

# Other people's code, which a hook's author does not change. A file there counts only if its whole path is given.
_NOT_SEARCHED = re.compile(r"/(?:\.git|node_modules|site-packages|__pycache__)(?:/|$)")
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc", "/dev", "/proc", "/sys", "/nix", "/opt/homebrew")
# What `require` and `import` try, in JavaScript and TypeScript.
_IMPLIED_ENDINGS = (".js", ".ts", ".mjs", ".cjs", ".json", "/index.js", "/index.ts")
_CODE_SUFFIXES = (*SCRIPT_SUFFIXES, ".mts", ".cts", ".tsx", ".jq", ".awk", ".env", ".conf", "rc")
_DATA_LANGUAGES = ("json", "yaml", "toml", "lines")
# Of several files that fit a name, the nearest few are taken. More would mostly be a monorepo's other packages.
_NEAREST = 3
# A folder with more files than this holds the user's work, and not a hook's rules.
_LARGEST_RULES_FOLDER = 100
_LONGEST_LINK_CHAIN = 8


@dataclass(frozen=True)
class Source:
    """A file that a hook may read."""

    name: str
    """As a report shows it: from the project's root, if it is in the project."""
    place: str
    """Empty for a file outside the world, which both sides share."""
    real: str
    text: str = ""
    unread: str = ""
    """Why there is no text: `binary`, `too large` or `unreadable`."""
    has_byte_order_mark: bool = False
    """The text lacks it, but it spoils a `#!` line, and the first line of a file of rules."""

    @cached_property
    def is_code(self) -> bool:
        has_no_suffix = "." not in posixpath.basename(self.name)
        return self.name.endswith(_CODE_SUFFIXES) or self.text.startswith("#!") or has_no_suffix


@dataclass(frozen=True)
class Reach:
    """For one hook. Names that are put together at run time are not seen, so this can fall short."""

    command: str
    sources: tuple[Source, ...]
    """The nearest first: what the command names, then what that names."""
    is_cut: bool = False
    """Whether there were more files than the limit."""

    @cached_property
    def code(self) -> str:
        """The command and all its scripts, less their comment lines, as one text to search."""
        scripts = [without_comments(source.text) for source in self.sources if source.is_code]
        return "\n".join([self.command, *scripts])

    @cached_property
    def text(self) -> str:
        """As `code`, with the comments, in which a script can name its launcher and its dependencies."""
        return "\n".join([self.command, *(source.text for source in self.sources if source.is_code)])


def joined(reaches: Sequence[Reach]) -> Reach:
    """For a search through all of a side's code. Hooks often share most of their files, and this has each once."""
    commands = "\n".join(reach.command for reach in reaches)
    sources = dict.fromkeys(source for reach in reaches for source in reach.sources)
    return Reach(commands, tuple(sources), any(reach.is_cut for reach in reaches))


class Tracer:
    """Follows names from a hook's command through one layout. It reads each file once."""

    def __init__(
        self, layout: Layout, mounts: Mapping[str, str], project: str, variables: Mapping[str, str], lists: bool = True
    ) -> None:
        """`project` is its place. `variables` are those that hooks get, whose values may name files."""
        self._lists = lists
        self._layout = layout
        self._mounts = mounts
        self._project = project
        self._variables = variables
        self._reaches: dict[Hashable, Reach] = {}
        self._source = cache(self._read)
        self._named_by = cache(self._files_named_by)
        self._meanings = cache(self._candidates)
        self._leads_elsewhere = cache(self._may_hold_unlisted_files)

    def reach(self, hook: Hook) -> Reach:
        key = (hook.command, hook.args, hook.plugin, hook.cwd, *hook.env.items())
        if key not in self._reaches:
            self._reaches[key] = self._trace(hook)
        return self._reaches[key]

    @cached_property
    def without_listings(self) -> "Tracer":
        """It follows the files that are named one by one, and not those in a folder that a hook looks through."""
        twin = Tracer(self._layout, self._mounts, self._project, self._variables, lists=False)
        twin._source = self._source
        return twin

    def source_at(self, place: str) -> Source:
        return self._source(place)

    def files_in(self, folder: str) -> list[Source]:
        """Returns none if there are too many to be a hook's."""
        return list(map(self._source, self._rules_in(folder)))

    def _trace(self, hook: Hook) -> Reach:
        """A file is known here by its place or, outside the world, by its real path, which starts with a slash."""
        command = shell.command_line(hook)
        base = plugin_root(hook.plugin, self._project, "")
        variables = {**self._variables, **hook.env}
        start = posixpath.normpath(posixpath.join(base, hook.cwd))
        # The words are added in quotes, since the shell may have joined several pieces into one path.
        words = " ".join(f'"{word}"' for word in shell.words(command))
        pending = deque(self._files_named(f"{command}\n{words}", start, base))
        pending += self._in_variables(command, variables, base)
        found: dict[str, Source] = {}
        while pending and len(found) < limits.REACHED_FILES:
            file = pending.popleft()
            if file in found:
                continue
            source = found[file] = self._source(file)
            if source.is_code:
                pending += self._named_by(file, base)
                pending += self._in_variables(source.text, variables, base)
        return Reach(command, tuple(found.values()), is_cut=not found.keys() >= set(pending))

    def _files_named_by(self, file: str, base: str) -> list[str]:
        code = without_comments(self._source(file).text)
        return self._files_named(code, posixpath.dirname(file), base)

    def _in_variables(self, code: str, variables: Mapping[str, str], base: str) -> Iterator[str]:
        for name, value in variables.items():
            if name in code and name not in ("PATH", "HOME", "SHELL", "_"):
                for path in value.split(os.pathsep):
                    yield from self._files_at(self._exact(path, base, base), with_folders=True)

    def _files_named(self, code: str, folder: str, base: str) -> list[str]:
        """`folder` is where the code lies, and `base` the project or plugin that it belongs to."""
        with_folders = lists_folders(code)
        files: list[str] = []
        for mention in mentions(code):
            if mention.path in self._on_search_paths:
                files += self._files_at(self._behind_link(mention.path), with_folders)
            files += self._files_at(self._meanings(mention, folder, base), with_folders)
        if with_folders and folder != base and globs_a_folder(code):
            # As in a dispatcher that runs every script beside itself.
            files += self._files_at([folder], with_folders)
        if self._lists:
            for pattern in dict.fromkeys(name_patterns(code)):
                files += self._data_files_like(pattern)
        return files

    def _data_files_like(self, pattern: NamePattern) -> list[str]:
        """Scripts and documents that fit are the user's work, and so are too many files to be a hook's rules."""
        places = []
        for name in fnmatch.filter(self._by_name, pattern.name):
            if language_of(name, "") in _DATA_LANGUAGES and not name.endswith(_CODE_SUFFIXES):
                places += [place for place in self._by_name[name] if is_within(place, self._project)]
        places = [place for place in places if not is_credential(Path("/", place))]
        fitting = [place for place in places if pattern.fits(place.removeprefix(f"{self._project}/"))]
        files = [place for place in fitting if self._layout[place].kind in ("file", "text")]
        return sorted(files) if len(files) <= _LARGEST_RULES_FOLDER else []

    def _candidates(self, mention: Mention, folder: str, base: str) -> list[str]:
        spellings = [mention.path]
        if mention.path.startswith("."):
            spellings += [mention.path + ending for ending in _IMPLIED_ENDINGS]
            # TypeScript imports a `.ts` file by the name that it would be compiled to.
            spellings.append(mention.path.removesuffix(".js") + ".ts")
        exact: list[str] = []
        for path in spellings:
            exact += self._exact(path, folder, base)
        if exact or not mention.is_sure:
            return exact
        return self._by_ending(mention.path, folder)

    def _exact(self, path: str, folder: str, base: str) -> list[str]:
        """A leading slash may also be what is left of `$SOME_DIR/path`."""
        inner = path.removeprefix("~").lstrip("/")
        starts = [folder, base, self._project, "home"]
        if ".." not in inner and inner.partition("/")[0] not in self._names:
            # Most words of a script are the name of nothing in the layout, and this spares looking for each.
            starts = [start for start in starts if self._leads_elsewhere(start)]
        if not starts and not path.startswith("/"):
            return []
        candidates = [posixpath.join(start, inner) for start in starts]
        if path.startswith("/"):
            candidates.insert(0, self._in_world(posixpath.normpath(path)))
        elif path.startswith("../"):
            candidates += [self._in_world(posixpath.normpath(f"{real}/{path}")) for real in self._real_project]
        resolved = (self._past_links(posixpath.normpath(candidate)) for candidate in candidates)
        return [file for file in dict.fromkeys(resolved) if self._exists(file)]

    def _may_hold_unlisted_files(self, folder: str) -> bool:
        """Whether the folder may hold files that the layout does not list under it."""
        return folder.startswith("/") or self._past_links(folder) != folder

    def _by_ending(self, path: str, folder: str) -> list[str]:
        parts = [part for part in path.split("/") if part not in ("", ".", "..", "~")]
        is_standard_module = len(parts) == 1 and parts[0].removesuffix(".py") in sys.stdlib_module_names
        if not parts or is_standard_module:
            return []
        ending = "/" + "/".join(parts)
        fitting = [place for place in self._by_name.get(parts[-1], ()) if place.endswith(ending)]
        fitting.sort(key=lambda place: (-len(posixpath.commonprefix([place, f"{folder}/"])), len(place), place))
        return [place for place in map(self._past_links, fitting[:_NEAREST]) if self._exists(place)]

    def _files_at(self, entries: Iterable[str], with_folders: bool) -> Iterator[str]:
        for entry in entries:
            is_folder = entry in self._layout and self._layout[entry].kind == "folder"
            if not is_folder:
                yield entry
            elif self._lists and with_folders and entry != self._project and "/" in entry:
                yield from self._rules_in(entry)

    def _rules_in(self, folder: str) -> list[str]:
        files: list[str] = []
        pending = [folder]
        while pending and len(files) <= _LARGEST_RULES_FOLDER:
            for place in map(self._past_links, sorted(self._children.get(pending.pop(), ()))):
                if not self._exists(place):
                    continue
                is_folder = place in self._layout and self._layout[place].kind == "folder"
                if not is_folder:
                    files.append(place)
                elif is_within(place, folder) and place != folder:
                    pending.append(place)
        return files if len(files) <= _LARGEST_RULES_FOLDER else []

    def _in_world(self, real: str) -> str:
        return place_in(self._mounts, real) or real

    def _behind_link(self, name: str) -> list[str]:
        """The project's file to which a link of that name leads, in a folder of PATH or the like."""
        place = self._in_world(os.path.realpath(self._on_search_paths[name]))
        if is_within(place, self._project) and self._exists(place):
            return [place]
        return []

    def _past_links(self, place: str) -> str:
        for _ in range(_LONGEST_LINK_CHAIN):
            known = place
            while known not in self._layout and "/" in known.lstrip("/"):
                known = posixpath.dirname(known)
            node = self._layout.get(known)
            if node is None or node.kind != "link":
                break
            target = posixpath.join(posixpath.dirname(known), node.source)
            place = posixpath.normpath(target + place.removeprefix(known))
        return place

    def _exists(self, file: str) -> bool:
        if not file.startswith("/"):
            return file in self._layout and self._layout[file].kind != "link" and "/.git/" not in f"{file}/"
        if "\0" in file or any(is_within(file, folder) for folder in (*_SYSTEM, sys.base_prefix)):
            return False
        return os.path.isfile(file) and not is_credential(Path(file))

    def _read(self, file: str) -> Source:
        node = self._layout.get(file)
        place = file if node else ""
        name = file.removeprefix(f"{self._project}/")
        if name == file and file.startswith("linked/"):
            name = self._through_link_in_home(file)
        if name.startswith("home/") and not is_within(file, self._project):
            name = "~" + name.removeprefix("home")
        if node and node.kind == "text":
            return Source(name, place, "", node.source)
        real = node.source if node else file
        try:
            with open(real, "rb") as opened:
                data = opened.read(limits.SOURCE_BYTES + 1)
        except OSError:
            return Source(name, place, real, unread="unreadable")
        if b"\0" in data:
            return Source(name, place, real, unread="binary")
        if len(data) > limits.SOURCE_BYTES:
            return Source(name, place, real, unread="too large")
        return Source(
            name, place, real, data.decode("utf-8-sig", "replace"), has_byte_order_mark=data.startswith(BOM_UTF8)
        )

    def _through_link_in_home(self, place: str) -> str:
        """That is how the user knows the file, and it stays the same wherever the link's repository was cloned."""
        ways = []
        for link, target in self._links_in_home.items():
            if place == target or self._layout[target].kind == "folder":
                ways.append(f"{link}/{posixpath.relpath(place, target)}".removesuffix("/."))
        return min(ways, key=lambda way: (way.count("../"), len(way), way), default=place)

    @cached_property
    def _links_in_home(self) -> dict[str, str]:
        """Those that lead to something which was copied for their sake, each with its target."""
        links = [place for place, node in self._layout.items() if node.kind == "link" and place.startswith("home/")]
        targets = {link: self._past_links(link) for link in links}
        return {
            link: target for link, target in targets.items() if target.startswith("linked/") and target in self._layout
        }

    @cached_property
    def _on_search_paths(self) -> dict[str, str]:
        """A folder of the project, such as `.venv/bin`, holds other people's programs."""
        folders = [folder for _, folder in search_folders(self._variables)]
        return paths_by_name(folder for folder in folders if not is_within(self._in_world(folder), self._project))

    @cached_property
    def _real_project(self) -> list[str]:
        return [real for real, place in self._mounts.items() if place == self._project][:1]

    @cached_property
    def _names(self) -> set[str]:
        """Every word that a path into the layout can start with."""
        return {"", ".", *"/".join(self._layout).split("/")}

    @cached_property
    def _searched(self) -> list[str]:
        return [place for place in self._layout if not _NOT_SEARCHED.search(place)]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        places: dict[str, list[str]] = {}
        for place in self._searched:
            places.setdefault(place.rpartition("/")[2], []).append(place)
        return places

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        places: dict[str, list[str]] = {}
        for place in self._searched:
            places.setdefault(place.rpartition("/")[0], []).append(place)
        return places
