"""The `if` rule of a Claude Code hook: one permission-style rule, such as `Bash(git *)`."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from hookreplay.support.jsonvalue import Object, object_at, text_at

_RULE = re.compile(r"([^(]+)(?:\((.*)\))?", re.DOTALL)
_FILE_TOOLS = ("Read", "Write", "Edit", "NotebookEdit")
_SHELL_TOKEN = re.compile(
    r"""(?P<heredoc><<(?!<)) | (?P<redirect>\d*(?:<<<|&>>?|>>|[<>]&|>\||[<>](?!\()))
      | (?P<separator>[;&|()\n`] | [$<>]\()
      | (?P<comment>\#[^\n]*)
      | (?P<word>(?:'[^']*' | "(?:\\.|[^"\\])*+" | \\. | \$(?!\() | [^\s;&|()<>`'"\\$])++)
      | (?P<unclosed>['"])""",
    re.VERBOSE | re.DOTALL,
)
_PREFIX = re.compile(r"(?:\w+=\S* |env |timeout (?:-\S+ )*[\d.]+[smhd]? )*")
# How the client treats these was not observed.
_UNOBSERVED = (
    "if",
    "while",
    "until",
    "case",
    "select",
    "function",
    "{",
    "!",
    "time",
    "nice",
    "nohup",
    "stdbuf",
    "xargs",
)


def fires(condition: str, tool_names: Sequence[str], payload: Object, root: str) -> bool | None:
    """None if the rule cannot be judged."""
    rule = _RULE.fullmatch(condition)
    if not rule or rule[1] not in tool_names:
        return False
    if rule[2] in (None, "", "*"):
        return True
    tool_input = object_at(payload, "tool_input")
    if rule[1] == "Bash":
        return _command_fires(rule[2], text_at(tool_input, "command"))
    path = text_at(tool_input, "file_path", "notebook_path")
    if rule[1] in _FILE_TOOLS and path and not rule[2].startswith(("~", "!")):
        return _path_fires(rule[2], posixpath.normpath(posixpath.join(root, path)), root)
    return None


def _command_fires(pattern: str, command: str) -> bool | None:
    pattern = re.sub(r":\*$", " *", pattern)
    tokens = list(_SHELL_TOKEN.finditer(command.replace("\\\n", "")))
    commands = [_PREFIX.sub("", " ".join(words), count=1) for words in _subcommands(tokens)]
    starts = {each.partition(" ")[0] for each in commands}
    if "for" in starts or any(token.lastgroup == "heredoc" for token in tokens):
        return True
    if any(token.lastgroup == "unclosed" for token in tokens):
        return _wildcard(pattern, command)
    if any(_wildcard(pattern, each) for each in commands):
        return True
    substitutes = any(token[0] in ("$(", "`") for token in tokens)
    if substitutes and not re.fullmatch(r"[^\s*]+( ?\*)?", pattern):
        return True
    quoted_substitution = any(re.search(r'"[^"]*(\$\(|`)', token[0]) for token in tokens)
    return None if quoted_substitution or starts.intersection(_UNOBSERVED) else False


def _subcommands(tokens: Sequence[re.Match[str]]) -> Iterator[list[str]]:
    words: list[str] = []
    for previous, token in zip([None, *tokens], tokens, strict=False):
        if token.lastgroup == "separator":
            yield words
            words = []
        elif token.lastgroup == "word" and not (previous and previous.lastgroup == "redirect"):
            words.append(_unquoted(token[0], is_first=not words))
    yield words


def _unquoted(word: str, is_first: bool) -> str:
    """Only a leading assignment loses its quotes and spaces, so that it can be cut off as one word."""
    return "".join(shlex.split(word)).replace(" ", "") if is_first and re.match(r"\w+=", word) else word


def _wildcard(pattern: str, command: str) -> bool:
    # Only `*` is special. fnmatch never backtracks badly.
    escaped = re.sub(r"[\[?]", r"[\g<0>]", pattern)
    return fnmatchcase(command, escaped) or (pattern.endswith(" *") and fnmatchcase(command, escaped[:-2]))


def _path_fires(pattern: str, path: str, root: str) -> bool:
    """Like a line of .gitignore in the project's root."""
    inside = path.startswith(f"{root.rstrip('/')}/")
    anchored = "/" in pattern.rstrip("/")
    if pattern.startswith("//"):
        pattern = pattern[2:]
    elif inside:
        pattern, path = pattern.lower().removeprefix("./"), path[len(root.rstrip("/")) :].lower()
    elif anchored and not pattern.startswith("**/"):
        return False
    parts = path.strip("/").split("/")
    # A match on a folder covers all that is in it.
    reached = {0} if anchored else set(range(len(parts)))
    for wanted in pattern.strip("/").split("/"):
        if wanted == "**":
            reached = set(range(min(reached, default=len(parts)), len(parts)))
        else:
            reached = {at + 1 for at in reached if at < len(parts) and fnmatchcase(parts[at], wanted)}
    return bool(reached - {len(parts)} if pattern.endswith("/") else reached)
