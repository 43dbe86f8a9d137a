"""Telling whether a request is plainly that for a Python script. Where in doubt, it is not."""

import os
import re
import shutil
from collections.abc import Mapping, Sequence

from hookreplay.support import shell_lexer
from hookreplay.system import shell
from hookreplay.system.requests import Request

_SHELLS = (("/bin/sh", "-c"), ("bash", "-c"), ("bash", "--norc", "--noprofile", "-c"))
_VARIABLE = re.compile(r"\$(?:\w+|\{\w+(?::?-[\w./]*)?\})")
# What is left without the variables: no operator, redirection, substitution, pattern, comment or second line.
_ONLY_WORDS = re.compile(r"""[\w \t"'/.,:=+@%~-]*""")
_ASSIGNMENT = re.compile(r"(?!PYTHON|PATH=|LD_|UV_)[A-Za-z_]\w*=")
_PYTHON = re.compile(r"python(3(\.\d+)?)?")
_PYTHON_FLAG = re.compile(r"-[uB]+")
_UV_FLAGS = ("--script", "-s", "--quiet", "-q", "--no-project", "--no-sync", "--frozen", "--offline")
# Each makes one start differ from the next, or runs code before Python does.
_UNSETTLING = ("LD_PRELOAD", "BASH_ENV", "ENV", "PYTHONTRACEMALLOC", "PYTHONPROFILEIMPORTTIME", "PYTHONFAULTHANDLER")
_LONGEST_SHEBANG = 256


def script_name(request: Request) -> str:
    """The name of the script's file, if the request does nothing but run that. Otherwise empty."""
    env = request.env
    if any(env.get(name) for name in _UNSETTLING) or not env.get("PYTHONHASHSEED", "").isdigit():
        return ""
    words = _words(request)
    if not words:
        return ""
    script = _script_of(words, request.cwd, env)
    if not script and _interprets_python(words[0], request.cwd, env):
        script = words[0]
    return os.path.basename(script)


def _words(request: Request) -> list[str]:
    if request.argv[:-1] not in _SHELLS:
        return list(request.argv)
    command = request.argv[-1]
    if not _ONLY_WORDS.fullmatch(_VARIABLE.sub("", command)) or any(name in command for name in request.varying):
        return []
    # A shell makes these up anew each time.
    if re.search(r"\$\{?(S?RANDOM|PPID|BASHPID|EPOCH\w+)", command):
        return []
    script = shell_lexer.split(command)
    if script.traits - {"assignment"} or not script.commands:
        return []
    if not all(_ASSIGNMENT.match(word.value) for word in script.commands[0].assignments):
        return []
    words = [word.value for word in script.commands[0].words]
    if words[:1] == ["exec"]:
        del words[0]
    return [shell.expand(word, request.env) for word in words]


def _script_of(words: Sequence[str], cwd: str, env: Mapping[str, str]) -> str:
    """For `python3 SCRIPT`, `uv run SCRIPT` and `uv run python3 SCRIPT`, each also after `env`."""
    rest = list(words)
    if rest[0] in ("env", "/usr/bin/env"):
        rest = rest[2:] if rest[1:2] == ["-S"] else rest[1:]
    if len(rest) < 2 or not _is_no_wrapper(rest[0], cwd, env):
        return ""
    if os.path.basename(rest[0]) == "uv" and rest[1] == "run":
        flags = []
        del rest[:2]
        while rest and rest[0] in _UV_FLAGS:
            flags.append(rest.pop(0))
        if rest and not rest[0].startswith("-") and (rest[0].endswith(".py") or {"--script", "-s"} & set(flags)):
            return rest[0]
    if not rest or not _PYTHON.fullmatch(os.path.basename(rest.pop(0))):
        return ""
    while rest and _PYTHON_FLAG.fullmatch(rest[0]):
        del rest[0]
    if not rest or rest[0].startswith("-"):
        return ""
    return rest[0]


def _interprets_python(program: str, cwd: str, env: Mapping[str, str]) -> bool:
    first_line = _start_of(_found(program, cwd, env)).partition(b"\n")[0]
    if not first_line.startswith(b"#!"):
        return False
    return _script_of([*os.fsdecode(first_line[2:]).split(), program], cwd, env) == program


def _is_no_wrapper(program: str, cwd: str, env: Mapping[str, str]) -> bool:
    """A script by the name of `python3` could do anything around the real one. A version manager's shim just execs."""
    path = _found(program, cwd, env)
    return _start_of(path).startswith(b"\x7fELF") or bool(re.search(r"/\.?(pyenv|asdf)/shims/[^/]+$", path))


def _found(program: str, cwd: str, env: Mapping[str, str]) -> str:
    if "/" in program:
        return os.path.join(cwd, program)
    folders = [os.path.join(cwd, folder) for folder in env.get("PATH", os.defpath).split(os.pathsep)]
    # The stand-in for a launcher becomes the real one, when that is to run the hook's own script.
    stand_ins = f"{env.get('HOOKREPLAY_STAND_INS')}/bin"
    folders = [folder for folder in folders if folder != stand_ins]
    return shutil.which(program, path=os.pathsep.join(folders)) or ""


def _start_of(path: str) -> bytes:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return b""
    with open(path, "rb") as file:
        return file.read(_LONGEST_SHEBANG)
