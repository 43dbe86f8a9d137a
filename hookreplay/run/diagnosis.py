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
# A failure to start is the first thing that a process prints. The bounds keep a flood of output cheap to search.
_SCANNED_STDERR = 16384
_SCANNED_STDOUT = 1000
_QUOTED_LENGTH = 300
"""Enough for an error with a long path in it, and still a few lines of a report."""
_SHELL_CANNOT_RUN = (126, 127)
"""The shell's exit codes for "not executable" and "not found"."""
_ANSWERS = (0, 2)
"""The exit codes by which a hook passes or blocks."""


def cannot_start(run: Run, command: str, cwd: str, env: Mapping[str, str]) -> str:
    """Why, or nothing. `command` is as it was run."""
    # Such a command can fail with exit 0 and nothing on stderr.
    is_muffled = "||" in command or "2>" in command or run.suppressed_exit is not None
    if run.stopped or not (run.exit_code or run.stderr or is_muffled):
        return ""
    stderr = run.stderr[:_SCANNED_STDERR]
    for code in (run.exit_code, run.suppressed_exit):
        if code in _SHELL_CANNOT_RUN:
            return last_line(stderr) or f"exit {code}"
    broken = _BROKEN.search(stderr)
    if broken:
        return last_line(broken[0])
    # `2>&1` sends the complaint to stdout.
    complaint = _complaint_of_missing_script(f"{stderr}\n{run.stdout[:_SCANNED_STDOUT]}", command, cwd, env)
    if complaint:
        return complaint
    may_hide_failure = "||" in command or not (run.stdout or run.exit_code)
    if is_muffled and may_hide_failure:
        return _all_scripts_missing(command, cwd, env)
    return ""


def hidden_crash(run: Run, command: str) -> str:
    """What shows a crash behind exit 0, or behind a fallback such as `|| exit 2`."""
    if "||" in command and run.exit_code in _ANSWERS and _shows_crash_of_program(run.stderr, command):
        return last_line(run.stderr)
    if run.exit_code != 0 or run.stdout.strip():
        return ""
    if run.stderr and _CRASH.search(run.stderr[:_SCANNED_STDERR]):
        return last_line(run.stderr)
    if run.suppressed_exit is None or run.suppressed_exit in _ANSWERS:
        return ""
    # After a test, `|| true` is how a hook says that it has nothing to do.
    is_test = "&&" in _PRELUDE.sub("", command) or "grep" in shell.scripts(command)
    if is_test:
        return ""
    return f"exit {run.suppressed_exit} behind its closing `true`"


def last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2][:_QUOTED_LENGTH]


def _complaint_of_missing_script(output: str, command: str, cwd: str, env: Mapping[str, str]) -> str:
    """The line of output which says that one of the command's scripts is missing, if it really is."""
    complaints = [line for line in output.split("\n") if _MISSING.search(line)]
    if not complaints:
        return ""
    for word in shell.scripts(command):
        path = shell.expand(word, env)
        if not _is_missing(path, cwd, env):
            continue
        whole_name = re.compile(rf"(?<![\w.-]){re.escape(os.path.basename(path))}(?![\w.-])")
        for line in complaints:
            if whole_name.search(line):
                return line.strip()
    return ""


def _all_scripts_missing(command: str, cwd: str, env: Mapping[str, str]) -> str:
    """For a command whose errors are thrown away, only the file system can tell."""
    if "cd" in shell.words(command):
        # Relative paths no longer start from `cwd`.
        return ""
    paths = [shell.expand(word, env) for word in shell.programs(command) if word.endswith(SCRIPT_SUFFIXES)]
    if paths and all(_is_missing(path, cwd, env) for path in paths):
        return f"{paths[0]} does not exist"
    return ""


def _shows_crash_of_program(stderr: str, command: str) -> bool:
    """Whether a stack trace starts in a program of the command, and not in something that the hook checked."""
    started = _STARTED_IN.search(stderr[:_SCANNED_STDERR])
    if not started:
        return False
    python_file, node_file = started.groups()
    crashed = os.path.basename(python_file or node_file)
    return any(os.path.basename(program) == crashed for program in shell.programs(command))


def _is_missing(path: str, cwd: str, env: Mapping[str, str]) -> bool:
    if "$" in path:
        # It holds a variable that only the shell could expand.
        return False
    return not os.path.exists(os.path.join(cwd, path)) and not shutil.which(path, path=env.get("PATH"))
