"""Which programs a hook may start, as far as its source shows. A name too many is harmless: nothing starts it."""

import posixpath
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache

from hookreplay.shim.names import SCRIPT_SUFFIXES
from hookreplay.support.languages import language_of
from hookreplay.system import shell
from hookreplay.world.calls import kinds
from hookreplay.world.contents.mentions import without_comments
from hookreplay.world.contents.reach import Reach

_WORD = re.compile(r"[A-Za-z][\w+-]*(?:\.exe)?")
# A program's name, after any folder.
_PROGRAM = r"""["']?(?:[\w${}./@"-]{0,200}/)?([a-z][a-z0-9+-]*)(?![\w=./(+-])"""
_OPTIONS = r"""(?:[\s"',\[]+(?:-[\w{}=-]+|\d+|\{\}))*[\s"',\[]+"""
# Where a shell command begins.
_IN_SHELL = re.compile(
    r"(?:^|[;&|)`{!]|\$\(|\b(?:if|then|else|do|exec|nohup|setsid|which|command -v)\s)[ \t]*+(?:\w+=\S* +)?" + _PROGRAM,
    re.MULTILINE,
)
# As in `subprocess.run(["ruff"`, `execSync("prettier` and `command = ["ruff"`.
_IN_OTHER_CODE = re.compile(
    r"""(?:\b(?:run|call|check_\w+|[Pp]open|system|which|(?:exec|spawn)\w*)\(\s*\[?|=\s*\[)\s*f?["'`]""" + _PROGRAM
)
# As in `xargs -0 prettier` and `uv run ruff`.
_LAUNCHED = re.compile(
    r"""\b(?:xargs|timeout|[pn]+px|bunx|uvx|(?:uv|poetry|pipenv|pdm|pipx)\W+run|(?:p?npm|yarn|bundle)\W+(?:exec|dlx))"""
    + _OPTIONS
    + _PROGRAM
)
_AS_A_MODULE = re.compile(r"""-m["', ]+(\w+)""")
_BY_FULL_PATH = re.compile(r"(?<![\w}).~/-])/(?:usr|opt|bin|snap)/(?:[\w.-]+/)*([\w.-]+)(?![\w/])")
TOOL_FOLDERS = ("node_modules/.bin", ".venv/bin", "venv/bin", "vendor/bin")
_ACTIVATES = re.compile(r"\b(?:uv|poetry|pdm|pipenv) run\b")
# The inline metadata of a script that `uv run` starts.
_HAS_DEPENDENCIES = re.compile(r"""^# dependencies = \[[\s#]*["']""", re.MULTILINE)
_LOGIN_SHELL = re.compile(r"""\bbash["', ]+(?:-\w*l|--login)""")
_BUILD_WRAPPERS = ("gradlew", "mvnw")
_ANY_GIT_WRITE = "|".join(sorted(kinds.GIT_WRITES))
_GIT_WRITES = re.compile(rf"""(?i:git)\b.{{0,80}}?\b(?:{_ANY_GIT_WRITE})\b|["'](?:{_ANY_GIT_WRITE})["']""")
# An entry that picks the payload apart itself does not leave it to a program.
_READS_THE_PAYLOAD = re.compile(r"\b(?:jq|xargs)\b")
# Any other script or target that an entry runs may be the hook's own code.
_OWN_SCRIPT = re.compile(
    r"\b(p?npm|yarn|make|just|task)(?: +(?:run|-\S+))*+ +"
    r"(?!exec|dlx|\S*(?:test|lint|f(?:or)?ma?t|check|build|types|tsc|prettier|install|ci\b|verify|fix))\w"
)
_IN_THE_BACKGROUND = re.compile(
    r"(?<![&>|<])&(?![&>])[ \t]*(?:$|[)}\"']|disown|exit|\w)|Popen|spawn\(|exec(?:File)?\(", re.M
)


@dataclass(frozen=True)
class Named:
    """The programs of one hook, less its helpers and the program that is the hook."""

    programs: frozenset[str]
    modules: frozenset[str]
    """Those that it runs with `python -m`."""
    in_project: dict[str, bool]
    """The paths from a package's root at which it may look for them, and whether it spells each one out."""
    uses_background: bool
    uses_a_login_shell: bool
    words: frozenset[str]
    """All the words of its files, among which are the names of the packages that it works in."""


def named_by(reach: Reach, installed: Collection[str]) -> Named:
    """`installed` are the names of the programs on PATH."""
    words: set[str] = set()
    started: set[str] = set()
    own_code = set()
    tool_scripts = set()
    for source in reach.sources:
        name = posixpath.basename(source.name)
        is_a_tool = name in _BUILD_WRAPPERS or posixpath.dirname(source.name).endswith(TOOL_FOLDERS)
        if source.is_code and source.text and not is_a_tool:
            own_code.add(name)
            started |= _started_in(source.text, language_of(name, source.text) == "shell")
        if _HAS_DEPENDENCIES.search(source.text) and "stdin" not in source.text and name not in reach.command:
            # It reads no payload, and hands its arguments on to a package, such as one that speaks them.
            tool_scripts.add(name)
        if not is_a_tool:
            words |= _words_in(source.text)
    words |= _words_in(reach.command)
    started |= _started_in(reach.command, True)
    known = kinds.TOOLS | kinds.LAUNCHERS
    names = started | {word for word in words if word in known or word in installed}
    names -= own_code | set(_the_hook_itself(reach.command))
    names |= tool_scripts
    if not _GIT_WRITES.search(reach.code):
        names.discard("git")
    programs = frozenset(name for name in names if not kinds.is_helper(name))
    modules = programs.intersection(_AS_A_MODULE.findall(reach.code), kinds.TOOLS)
    imported = {name for name in modules if re.search(rf"(?:import|from) {name}\b", reach.code)}
    in_project = _paths_in_project(reach, programs)
    uses_background = bool(_IN_THE_BACKGROUND.search(reach.code))
    uses_a_login_shell = bool(_LOGIN_SHELL.search(reach.code))
    return Named(programs, modules - imported, in_project, uses_background, uses_a_login_shell, frozenset(words))


def starts_a_tool(code: str) -> bool:
    """Tells whether code in any language seems to start a well-known formatter, test runner or notifier."""
    return not kinds.TOOLS.isdisjoint(_started_in(code, True) | _started_in(code, False))


def may_do_without(name: str, code: str) -> bool:
    """Tells whether the code first looks for the program, or leaves it to a launcher or a full path to find it."""
    looks_for_it = rf"(?:command -v|which|type|hash|-[xfe])\W+(?:\S*/)?{re.escape(name)}\b|FileNotFoundError|ENOENT"
    # A helper such as `has() { command -v "$1"; }` looks for whatever it is given.
    looks_for_it += rf'|(?s:\A(?=.*(?:command -v|which|hash) +"?\$).*\w {re.escape(name)} *(?:;|&&|\|\|))'
    found_otherwise = [*_LAUNCHED.findall(code), *_AS_A_MODULE.findall(code), *_BY_FULL_PATH.findall(code)]
    return name in found_otherwise or bool(re.search(looks_for_it, code))


def full_paths_of_tools(code: str) -> set[str]:
    """Returns paths such as `/usr/bin/osascript`. A guard's list of forbidden programs often has `curl`'s."""
    return {found[0] for found in _BY_FULL_PATH.finditer(code) if found[1] in kinds.TOOLS - kinds.SENDERS}


@lru_cache(maxsize=1024)
def _words_in(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(without_comments(text)))


@lru_cache(maxsize=1024)
def _started_in(text: str, is_shell: bool) -> frozenset[str]:
    """These need a stand-in even if this machine lacks them."""
    code = without_comments(text)
    starts = _IN_SHELL if is_shell else _IN_OTHER_CODE
    return frozenset([*starts.findall(code), *_LAUNCHED.findall(code)])


def _the_hook_itself(command: str) -> Iterator[str]:
    """Yields each program that an entry leaves its payload to, as in `npx some-guard`."""
    if _READS_THE_PAYLOAD.search(command):
        return
    yield from _OWN_SCRIPT.findall(command)
    programs = [posixpath.basename(word).partition("@")[0] for word in shell.programs(command)]
    for name in (*programs, *_started_in(command, True)):
        if name not in kinds.TOOLS | kinds.LAUNCHERS and name != "git" and not name.endswith(SCRIPT_SUFFIXES):
            yield name


def _paths_in_project(reach: Reach, programs: frozenset[str]) -> dict[str, bool]:
    paths = dict.fromkeys(programs.intersection(_BUILD_WRAPPERS), True)
    for folder in TOOL_FOLDERS:
        # The parts may be joined by the code, as in `"node_modules" / ".bin"`.
        spelling = r"(?<![\w.])" + r"\W+".join(map(re.escape, folder.split("/")))
        is_put_on_path = folder == ".venv/bin" and _ACTIVATES.search(reach.text)
        if is_put_on_path or re.search(spelling, reach.code):
            spelt_out = programs.intersection(re.findall(spelling + r"\W+([\w-]+)", reach.code))
            tools = programs & kinds.TOOLS
            if not (spelt_out or is_put_on_path):
                # The name is joined to the folder in a variable.
                spelt_out = tools
            paths |= {f"{folder}/{name}": name in spelt_out for name in spelt_out | tools}
    return paths
