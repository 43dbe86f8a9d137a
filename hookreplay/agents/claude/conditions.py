"""The `if` rule of a Claude Code hook: one permission-style rule, such as `Bash(git *)` or `Edit(src/**)`.

What is modelled here was observed from the client: see tests/agents/cases/claude-matchers.jsonl.gz.

Commands are split by a small lexer. The tree-sitter grammar for bash loses the `git push` in some valid commands, such
as one on the line after a long pipeline, and a guard that is wrongly left out can make a false pass.
"""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence

from hookreplay.support import globs
from hookreplay.support.jsonvalue import Object, object_at, text_at

Token = re.Match[str]
"""A piece of a shell command. Its `lastgroup` is its kind."""

_RULE = re.compile(r"(?P<tool>[^(]+)(?:\((?P<pattern>.*)\))?", re.DOTALL)
_FILE_TOOLS = ("Read", "Write", "Edit", "NotebookEdit")
_SHELL_TOKEN = re.compile(
    r"""(?P<heredoc><<(?!<))
      | (?P<redirect>\d*(?:<<<|&>>?|>>|[<>]&|>\||[<>](?!\()))
      | (?P<separator>[;&|()\n`] | [$<>]\()
      | (?P<comment>\#[^\n]*)
      | (?P<word>(?:'[^']*' | "(?:\\.|[^"\\])*+" | \\. | \$(?!\() | [^\s;&|()<>`'"\\$])++)
      | (?P<unclosed>['"])""",
    re.VERBOSE | re.DOTALL,
)
_ASSIGNMENT = re.compile(r"\w+=")
# The client looks past these: `FOO=1 git status`, `env git status`, `timeout 5 git status`.
_WRAPPERS = re.compile(r"(?:\w+=\S* |env |timeout (?:-\S+ )*[\d.]+[smhd]? )*")
# `git`, `git*` or `git *`, but not `git push *`.
_PROGRAM_ONLY = re.compile(r"[^\s*]+( ?\*)?")
_QUOTED_SUBSTITUTION = re.compile(r'"[^"]*(\$\(|`)')
# How the client treats a command that starts with one of these was not observed.
_UNOBSERVED_KEYWORDS = {"if", "while", "until", "case", "select", "function", "{", "!"}
_UNOBSERVED_WRAPPERS = {"time", "nice", "nohup", "stdbuf", "xargs"}


def fires(condition: str, tool_names: Sequence[str], payload: Object, root: str) -> bool | None:
    """Whether the hook runs for this tool call, in the project at `root`. None if the rule cannot be judged."""
    rule = _RULE.fullmatch(condition)
    if not rule or rule["tool"] not in tool_names:
        return False
    tool, pattern = rule["tool"], rule["pattern"]
    if pattern in (None, "", "*"):
        return True

    tool_input = object_at(payload, "tool_input")
    if tool == "Bash":
        return _command_fires(pattern, text_at(tool_input, "command"))
    path = text_at(tool_input, "file_path", "notebook_path")
    # Patterns that start from HOME, or are negated, are not modelled.
    if tool in _FILE_TOOLS and path and not pattern.startswith(("~", "!")):
        absolute_path = posixpath.normpath(posixpath.join(root, path))
        return _path_fires(pattern, absolute_path, root)
    return None


def _command_fires(pattern: str, command: str) -> bool | None:
    """The rule fires if any subcommand matches, and also where the client cannot tell what will run."""
    # `git:*` is another spelling of `git *`.
    pattern = re.sub(r":\*$", " *", pattern)
    without_continuations = command.replace("\\\n", "")
    tokens = list(_SHELL_TOKEN.finditer(without_continuations))
    kinds = {token.lastgroup for token in tokens}
    subcommands = [_without_wrappers(words) for words in _subcommands(tokens)]
    first_words = {subcommand.partition(" ")[0] for subcommand in subcommands}

    if "for" in first_words or "heredoc" in kinds:
        # The client fires on these whatever the pattern is.
        return True
    if "unclosed" in kinds:
        # It cannot be split, so it is matched whole.
        return _command_matches(pattern, command)
    if any(_command_matches(pattern, subcommand) for subcommand in subcommands):
        return True

    # A substitution could yield any argument, so only a pattern that names no argument can be ruled out.
    has_substitution = any(token[0] in ("$(", "`") for token in tokens)
    if has_substitution and not _PROGRAM_ONLY.fullmatch(pattern):
        return True

    has_quoted_substitution = any(_QUOTED_SUBSTITUTION.search(token[0]) for token in tokens)
    if has_quoted_substitution or first_words & (_UNOBSERVED_KEYWORDS | _UNOBSERVED_WRAPPERS):
        return None
    return False


def _subcommands(tokens: Sequence[Token]) -> Iterator[list[str]]:
    """The words of each simple command, as they are written, less redirections and comments."""
    words: list[str] = []
    follows_redirect = False
    for token in tokens:
        if token.lastgroup == "separator":
            yield words
            words = []
        elif token.lastgroup == "word" and not follows_redirect:
            words.append(token[0])
        follows_redirect = token.lastgroup == "redirect"
    yield words


def _without_wrappers(words: list[str]) -> str:
    """One subcommand as text, from the program that it runs."""
    if words and _ASSIGNMENT.match(words[0]):
        # A leading `NAME="a b"` loses its quotes and spaces, so that it can be cut off as one word.
        assignment = "".join(shlex.split(words[0])).replace(" ", "")
        words = [assignment, *words[1:]]
    return _WRAPPERS.sub("", " ".join(words), count=1)


def _command_matches(pattern: str, command: str) -> bool:
    if globs.matches_text(pattern, command):
        return True
    # `git *` covers a bare `git` too.
    return pattern.endswith(" *") and globs.matches_text(pattern.removesuffix(" *"), command)


def _path_fires(pattern: str, path: str, root: str) -> bool:
    """Like a line of .gitignore in the project's root, except that `//` starts an absolute path."""
    root = root.rstrip("/")
    anchored = "/" in pattern.rstrip("/")
    if pattern.startswith("//"):
        return globs.matches_path(pattern.removeprefix("//"), path, anchored=anchored)
    if path.startswith(f"{root}/"):
        # Within the project, letter case does not count.
        relative_path = path.removeprefix(root).lower()
        return globs.matches_path(pattern.lower().removeprefix("./"), relative_path, anchored=anchored)
    if anchored and not pattern.startswith("**/"):
        # The pattern is tied to the project, and the file is outside it.
        return False
    return globs.matches_path(pattern, path, anchored=anchored)
