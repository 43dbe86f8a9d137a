"""Making files for one event, in the project, HOME or the temp folder. They hold only data, and replace nothing."""

import json
import os
import posixpath
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from hookreplay.corpus.surroundings import IS_A_FOLDER, IS_OLD, Surrounding
from hookreplay.model.step import Step
from hookreplay.support.jsonvalue import parse_object
from hookreplay.support.languages import language_of
from hookreplay.support.paths import is_within
from hookreplay.world.contents.public_folders import OWN_TMP, PUBLIC_FOLDERS
from hookreplay.world.made_up.variables import is_inert, may_set
from hookreplay.world.pathmap import WorldPaths
from hookreplay.world.restoring.undoable_writes import UndoableWrites
from hookreplay.world.stage import Stage

SESSION = "{session}"
"""Stands for the session's id in a file's name."""
IN_HOME, IN_TEMP = "~/", "$TMPDIR/"
DATA_SUFFIXES = (".md", ".txt", ".json", ".jsonl", ".yaml", ".yml", ".toml", ".log", ".csv")
NPM_MANIFEST = "package.json"
_USUAL_SCRIPTS = ("lint", "test", "format", "typecheck", "type-check", "check", "build")
_CODE_LANGUAGES = ("python", "javascript", "typescript", "jq", "awk", "other")
# A way out of the world, git's own files, and the folders and endings from which programs load code.
_OFF_LIMITS = re.compile(
    r"(^|/)(\.\.|\.git(?!hub/)[^/]*|git|\.husky|\.?bin|[^/]*-packages|__pycache__|pyvenv\.cfg)(/|$)"
    r"|node_modules/|\.(py[cdo]|pth|_pth|so|dylib|node|wasm|zip|egg|jar)$"
)
# Tools take commands from these, so they may be there but say nothing.
_STEERS_A_TOOL = re.compile(
    r"(package|composer|deno|turbo|nx|project|pyproject|cargo|uv|bunfig|pipfile|tox|setup|pytest|mypy|biome)(\..*)?"
    r"|.*(rc|profile|file|mise|lefthook|pre-commit-config|-workspace)(\.\w+)?|.+config\..*|\.?z?sh.*"
)
_TOOLS_FOLDER = re.compile(r"(^|/)\.(cargo|gradle|m2|docker|ssh|config/(uv|pip|mise|direnv|gh))/")
# The arguments of `source`, `.` or `eval`, where a command can start.
_SOURCING = re.compile(r"(?:^|[;&|({]|\b(?:then|do|else))[ \t]*(?:source|\.|eval)[ \t]+([^\s;&|][^;&|\n]*)", re.M)
_LONG_AGO = 1_000_000_000


class MadeUpFiles:
    """Puts each event's made-up files in place and takes them away again, during one side's turn."""

    def __init__(self, stage: Stage, paths: WorldPaths) -> None:
        self._stage = stage
        self._paths = paths
        self._writes = UndoableWrites(paths.root)

    def put(self, step: Step) -> None:
        """Passes over a file that is there already, or that may not be made."""
        hooks_files = tuple(source.name for source in self._stage.all_hooks.sources)
        for file in step.delivery.surroundings:
            if file.kind == "file" and may_make(file, self._code(step), hooks_files):
                with suppress(OSError, ValueError):
                    self._make(file, step.event.conversation)

    def remove(self) -> None:
        """A file that a hook has changed stays, as that hook's doing."""
        self._writes.undo(keep_hooks_changes=True)

    def _code(self, step: Step) -> str:
        """Returns the code of both sides' hooks, which must find the same files."""
        sides = self._stage.blueprints.items()
        return _joined(*(side.tracer.reach(hook).code for role, side in sides for hook in step.hooks[role]))

    def _make(self, file: Surrounding, conversation: str) -> None:
        if SESSION in file.name and not re.fullmatch(r"[\w-]+", conversation):
            return
        folders = _folders(self._paths)
        start = next(start for start in folders if file.name.startswith(start))
        name = file.name.removeprefix(start).replace(SESSION, conversation).replace("*", "example")
        path = Path(os.path.realpath(folders[start]), name)
        # A link on the way could lead into git's folder.
        if name.startswith("/") or _OFF_LIMITS.search(name.lower()) or os.path.lexists(path) or path.resolve() != path:
            return
        if file.state == IS_A_FOLDER:
            self._writes.make_folder(path)
        else:
            self._writes.write(path, file.text.encode(errors="replace"))
        if file.state == IS_OLD:
            os.utime(path, (_LONG_AGO, _LONG_AGO))


def name_of(path: str, paths: WorldPaths, step: Step) -> str:
    """Returns the name for a path that a hook saw, which holds in any world and session. Empty if it has none."""
    on_disk = paths.on_disk(path)
    names = [
        start + os.path.relpath(on_disk, folder)
        for start, folder in reversed(_folders(paths).items())
        if is_within(on_disk, folder)
    ]
    for public in PUBLIC_FOLDERS:
        rest = path.removeprefix(f"{public}/")
        entry = f"{public}/{rest.partition('/')[0]}"
        if rest != path and not (is_within(paths.root, entry) or is_within(paths.project, entry)):
            names.append(IN_TEMP + rest)
    if not names:
        return ""
    return names[0].replace(step.event.conversation or SESSION, SESSION)


# A search makes the same few files again and again, and each answer takes a search through all of the code.
@lru_cache(maxsize=256)
def may_make(file: Surrounding, code: str, hooks_files: tuple[str, ...] = ()) -> bool:
    """Tells whether the file is one that the hooks' code names, and is mere data to it."""
    name = file.name.lower()
    base = posixpath.basename(file.name)
    if _OFF_LIMITS.search(name) or language_of(name, "") in _CODE_LANGUAGES or not is_named(base, code):
        return False
    # For `require("./rules")`, Node looks for `rules` before `rules.js`, and would run whatever it finds.
    if any(re.sub(r"\.[cm]?[jt]s$", "", other) == file.name != other for other in hooks_files):
        return False
    lines = file.text.split("\n")
    if is_sourced(base, code):
        return all(not line or _is_assignment(line) for line in lines)
    if language_of(name, "") == "shell":
        return False
    if _STEERS_A_TOOL.fullmatch(base.lower()) or _TOOLS_FOLDER.search(name):
        return file.text.strip() in ("", "{}") or (base == NPM_MANIFEST and _is_idle(file.text))
    # Any other kind of file may yet be a script.
    return name.endswith(DATA_SUFFIXES) or all(is_inert(line) or _is_assignment(line) for line in lines)


def idle_scripts(code: str) -> str:
    """Returns an npm manifest with the usual scripts that the code names. Each of them does nothing."""
    names = [name for name in _USUAL_SCRIPTS if is_named(name, code)]
    return json.dumps({"scripts": dict.fromkeys(names, "true")}) + "\n"


@lru_cache(maxsize=256)
def is_named(part: str, code: str) -> bool:
    """Tells whether the code spells out one part of a path, but for the session's id and any `*`."""
    pieces = part.replace(SESSION, "*").split("*")
    return all(re.search(rf"(?<![a-z]){re.escape(piece)}(?![a-z])", code) for piece in pieces if piece)


def is_sourced(base: str, code: str) -> bool:
    """Tells whether a shell script sources or evaluates the file, by its name or through a variable."""
    pieces = [piece for piece in base.split(SESSION) if piece]
    return any(all(piece in text for piece in pieces) for text in _sourced_texts(code))


@lru_cache(maxsize=64)
def _sourced_texts(code: str) -> tuple[str, ...]:
    """Returns what the code sources, and where it sets the variables in that. Every made-up file asks again."""
    texts = []
    for argument in _SOURCING.findall(code):
        texts.append(argument)
        for variable in re.findall(r"\$\{?(\w+)", argument):
            texts += re.findall(rf"\b{variable}(?:=| in ).*", code)
    return tuple(texts)


def _is_idle(manifest: str) -> bool:
    fields = parse_object(manifest) or {}
    scripts = fields.get("scripts")
    if list(fields) != ["scripts"] or not isinstance(scripts, dict):
        return False
    return all(name in _USUAL_SCRIPTS and command == "true" for name, command in scripts.items())


def _is_assignment(line: str) -> bool:
    name, sign, value = line.partition("=")
    return bool(sign) and may_set(name, value)


def _folders(paths: WorldPaths) -> dict[str, str]:
    """Returns where each kind of name starts on disk."""
    return {IN_HOME: paths.home, IN_TEMP: f"{paths.root}/{OWN_TMP}", "": paths.on_disk(paths.project)}


@lru_cache(maxsize=32)
def _joined(*codes: str) -> str:
    """Returns the same object each time, so that the cache of `may_make` holds no copies."""
    return "\n".join(codes)
