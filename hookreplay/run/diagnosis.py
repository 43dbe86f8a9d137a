"""Telling a hook that never got going from one that answered. Exit codes alone do not."""

import os
import re
import shutil
from collections.abc import Mapping

from hookreplay.agents.model import Run
from hookreplay.shim.names import SCRIPT_SUFFIXES
from hookreplay.system import shell

_MISSING = re.compile(
    r"No such file|not found|can(?:not|'t) (?:open|cd|find module)|Module not found|Failed to spawn",
    re.IGNORECASE,
)
# Each of these ends in exit 2, which would read as a block.
_BROKEN = re.compile(
    r"""^\S*(?:sh|\.\w+|/[\w-]+):\ (?:-c:\ )?(?:line\ )?\d+:\ .*(?:[Ss]yntax\ error|Illegal\ (?:option|number)
            |cannot\ (?:open|create)|Bad\ substitution|unexpected\ EOF|invalid\ option).*
      | \Ausage:\ (?s:.{0,4000}?)^\S+:\ error:\ (?:unrecognized|the\ following|argument\ ).*
      | ^\S*python[\d.]*:\ (?:No\ module\ named|can't\ find\ '__main__').*""",
    re.VERBOSE | re.MULTILINE,
)
_CRASH = re.compile(
    r"""^Traceback\ \(most\ recent\ call\ last\): | ^(?:Syntax|Indentation)Error:.* | ^Node\.js\ v\d
      | ^\S+:\ (?:line\ )?\d+:\ \S+:\ (?:command\ )?not\ found""",
    re.VERBOSE | re.MULTILINE,
)
_STARTED_IN = re.compile(
    r'\A(?:Traceback \(most recent call last\):\n)?  File "(.*)", line \d|^Require stack:\n- (.*)', re.MULTILINE
)
# Steps that only find the hook, and say nothing about the event.
_PRELUDE = re.compile(r"""\A(?:(?:cd [^&]*|(?:\[|test) -[efrx] \S+\.(?:py|sh|js|ts)["']?(?: \])?) *&& *)+""")
_SCANNED = 16384


def cannot_start(run: Run, command: str, cwd: str, env: Mapping[str, str]) -> str:
    """Why, or nothing. `command` is as it was run."""
    is_muffled = "||" in command or "2>" in command or run.suppressed_exit is not None
    if run.stopped or not (run.exit_code or run.stderr or is_muffled):
        return ""
    stderr = run.stderr[:_SCANNED]
    for code in (run.exit_code, run.suppressed_exit):
        if code in (126, 127):
            return last_line(stderr) or f"exit {code}"
    if broken := _BROKEN.search(stderr):
        return last_line(broken[0])
    complaints = [line for line in f"{stderr}\n{run.stdout[:1000]}".split("\n") if _MISSING.search(line)]
    words = shell.scripts(command) if complaints or is_muffled else ()
    for word in words:
        path = shell.expand(word, env)
        if "$" in path or _exists(path, cwd, env):
            continue
        name = re.compile(rf"(?<![\w.-]){re.escape(os.path.basename(path))}(?![\w.-])")
        if line := next((line for line in complaints if name.search(line)), ""):
            return line.strip()
    if is_muffled and "cd" not in shell.words(command) and ("||" in command or not (run.stdout or run.exit_code)):
        paths = [shell.expand(word, env) for word in shell.programs(command) if word.endswith(SCRIPT_SUFFIXES)]
        if paths and not any("$" in path or _exists(path, cwd, env) for path in paths):
            return f"{paths[0]} does not exist"
    return ""


def hidden_crash(run: Run, command: str) -> str:
    """What shows a crash behind exit 0, or behind a fallback such as `|| exit 2`."""
    started = _STARTED_IN.search(run.stderr[:_SCANNED]) if "||" in command and run.exit_code in (0, 2) else None
    if started and os.path.basename(started[1] or started[2]) in map(os.path.basename, shell.programs(command)):
        return last_line(run.stderr)
    if run.exit_code != 0 or run.stdout.strip():
        return ""
    if run.stderr and _CRASH.search(run.stderr[:_SCANNED]):
        return last_line(run.stderr)
    # After a test, `|| true` is how a hook says that it has nothing to do.
    is_test = "&&" in _PRELUDE.sub("", command)
    if run.suppressed_exit not in (None, 0, 2) and not is_test and "grep" not in shell.scripts(command):
        return f"exit {run.suppressed_exit} behind its closing `true`"
    return ""


def last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2][:300]


def _exists(path: str, cwd: str, env: Mapping[str, str]) -> bool:
    return os.path.exists(os.path.join(cwd, path)) or bool(shutil.which(path, path=env.get("PATH")))
