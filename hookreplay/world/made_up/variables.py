"""Setting and unsetting variables for one event. Only switches are allowed, and nothing that could make code run."""

import re
import shutil
from collections.abc import Collection, Sequence

from hookreplay.corpus.surroundings import IS_SET, IS_UNSET, THE_PROJECT, Surrounding

_NAME = re.compile(r"[A-Z][A-Z0-9_]{1,80}")
# Loaders, interpreters, tools and hookreplay itself are steered by these.
_STEERS_A_TOOL = re.compile(
    r"""
    (LD|DYLD|GIT|NPM|YARN|PNPM|BUN|DENO|UV|PIP|CARGO|GEM|BUNDLE|JAVA|JDK|LUA|PHP|XDG|SSH|LC|GLIBC|OPENSSL|DOTNET)_.*
    |(BASH|ZSH|PYTHON|PYTEST|PYENV|PERL|RUBY|RUST|MAKE|LESS|MALLOC|FAKETIME|HOOKREPLAY|CATSTACK_HOOK_(PAYLOAD|FIND)).*
    |NODE_(?!ENV$).*|ENV|IFS|PS\d|CC|CXX|GO(ENV|TOOLCHAIN|PROXY)|POSIXLY_CORRECT|TMP|TEMP|LANG|TZ|(VIRTUAL|CONDA)_.*
    """,
    re.VERBOSE,
)
_NAMES_A_PLACE_OR_A_PROGRAM = re.compile(
    r"""
    .*(PATH|DIR|HOME|ROOT|FILE|PWD|CMD|COMMAND|SHELL|EDITOR|VISUAL|PAGER|BROWSER|ASKPASS|OPTS|OPTIONS|FLAGS|ARGS|PROXY)S?
    |(.*_)?(BIN|EXE|EXEC|SCRIPT|PROGRAM|RUNNER|PYTHON|NODE|CONFIG|URL|HOST)
    """,
    re.VERBOSE,
)
_NAMES_A_FOLDER = re.compile(r"\w+_(DIR|ROOT|PATH)")
# A hook may empty the first kinds of folder, or load code from the next. The last are the agent's to set.
_IS_NOT_FOR_A_PROJECT = re.compile(r"CACHE|TE?MP|STATE|LOG|OUT|DATA|LIB|BIN|MODULE|FILE|PLUGIN|PROJECT_DIR")
_WORD = re.compile(r"(?:\w[\w.,:@+-]{0,79})?", re.ASCII)
_HARMLESS_PROGRAMS = ("true", "false", "yes", "test")


def may_set(name: str, value: str) -> bool:
    if not _NAME.fullmatch(name) or _STEERS_A_TOOL.fullmatch(name):
        return False
    if value == THE_PROJECT:
        return bool(_NAMES_A_FOLDER.fullmatch(name)) and not _IS_NOT_FOR_A_PROJECT.search(name)
    return not _NAMES_A_PLACE_OR_A_PROGRAM.fullmatch(name) and is_inert(value)


def is_inert(value: str) -> bool:
    """Tells whether it is a single word that does nothing, even if a hook runs it as a command."""
    return bool(_WORD.fullmatch(value)) and (value in _HARMLESS_PROGRAMS or not shutil.which(value))


def applied_to(
    env: dict[str, str], surroundings: Sequence[Surrounding], fixed: Collection[str], project: str
) -> dict[str, str]:
    """Returns the environment as the surroundings ask. The `fixed` variables, which the user has declared, stay.

    `project` is the path of the project's copy, or empty if hooks run in the real one.
    """
    for variable in surroundings:
        if variable.kind != "variable" or variable.name in fixed or not may_set(variable.name, variable.text):
            continue
        if variable.text == THE_PROJECT:
            if project:
                env = {variable.name: project} | env
        elif variable.state == IS_SET:
            env = env | {variable.name: variable.text}
        elif variable.state == IS_UNSET:
            env = {name: value for name, value in env.items() if name != variable.name}
    return env
