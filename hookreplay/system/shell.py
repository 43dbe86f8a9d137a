"""What can be told about a shell command without running it."""

import re
import shlex
from collections.abc import Mapping
from functools import lru_cache

from hookreplay.agents.model import Hook
from hookreplay.shim.names import SCRIPT_SUFFIXES, is_launcher

_OPERATORS = "();<>|&\n"
_BEFORE_A_PROGRAM = {"if", "then", "else", "elif", "do", "while", "!", "{", "command", "nohup", "--"}
_TAKES_A_PATH = {".", "source", "cd"}
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)(?::?-([^{}]*))?\}|(\$\(git rev-parse --show-toplevel\))")
_ASSIGNMENT = re.compile(r"\w+=")
_FORGIVING_END = re.compile(r"(?:\|\||;)\s*(?:true|:|exit 0)(?:[ \t]+#.*)?\s*$")
TOP_LEVEL = "git top level"


def command_line(hook: Hook) -> str:
    return hook.command if hook.args is None else shlex.join((hook.command, *hook.args))


@lru_cache(maxsize=1024)
def words(command: str) -> tuple[str, ...]:
    lexer = shlex.shlex(command, posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        return tuple(lexer)
    except ValueError:
        return tuple(command.split())


def scripts(command: str) -> tuple[str, ...]:
    """The words that name a program, or a script or folder that one is given."""
    return tuple(_scripts(command))


def programs(command: str) -> list[str]:
    """Those of `scripts` that are run, and are not just arguments."""
    return [word for word, is_run in _scripts(command).items() if is_run]


@lru_cache(maxsize=1024)
def _scripts(command: str) -> dict[str, bool]:
    found: dict[str, bool] = {}
    expected, previous, program = True, "", ""
    for word in words(command):
        if word and not word.strip(_OPERATORS):
            expected = not set(word) & set("<>")
        elif expected and previous in ("-c", "-lc", "-e", "-m"):
            found |= _scripts(word) if program.endswith("sh") else {}
            expected = False
        elif word.startswith("-") or word in _BEFORE_A_PROGRAM or word.isdigit() or _ASSIGNMENT.match(word):
            expected |= word == "--"
        elif expected or (word.endswith(SCRIPT_SUFFIXES) and ">" not in previous and "\n" not in word):
            found[word] = expected or found.get(word, False)
            expected, program = is_launcher(word) or word in _TAKES_A_PATH, word
        previous = word
    return {word: is_run for word, is_run in found.items() if word and word not in _TAKES_A_PATH}


def expand(word: str, env: Mapping[str, str]) -> str:
    """A variable that `env` lacks stays as it is written."""
    word = re.sub(r"^~(?=/|$)", "${HOME}", word)
    return _VARIABLE.sub(lambda it: env.get(it[1] or it[2] or TOP_LEVEL) or it[3] or it[0], word)


@lru_cache(maxsize=1024)
def without_forgiveness(command: str) -> str | None:
    """The command less a closing `|| true`, if it has one."""
    found = _FORGIVING_END.search(command)
    return command[: found.start()] if found and not re.search(r"(^|\s)#|<<", command[: found.start()]) else None
