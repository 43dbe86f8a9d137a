"""Replacing whole paths in a text."""

import json
import re
from collections.abc import Mapping

_CONTINUES_A_NAME = re.compile(r"[\w.~-]")
_CLOSED_QUOTES = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*+\"""")
_BEFORE_A_PATH = ("\\n", "\\r", "\\t", ":-")
"""These end like a name, yet a path may start after them: escapes in JSON, and the shell's `${NAME:-/path}`."""


class PathMap:
    """`/a/b` is found in `/a/b/c`, but not in `/a/bc` or `/x/a/b`. The longest path wins."""

    def __init__(self, pairs: Mapping[str, str]) -> None:
        self._pairs = {old: new for old, new in pairs.items() if old.strip("/")}
        self._pattern: re.Pattern[str] | None = None
        if self._pairs:
            longest_first = sorted(self._pairs, key=len, reverse=True)
            choices = "|".join(map(re.escape, longest_first))
            # A full stop may end a sentence, but one before a letter starts a suffix.
            self._pattern = re.compile(rf"(?:{choices})(?![\w-]|\.\w)")

    @classmethod
    def for_json(cls, pairs: Mapping[str, str]) -> "PathMap":
        """For each way in which JSON can spell a path."""
        spelled = {}
        for old, new in pairs.items():
            if not old.strip("\\/"):
                continue
            replacement = json.dumps(new)[1:-1]
            for ascii_only in (True, False):
                spelling = json.dumps(old, ensure_ascii=ascii_only)[1:-1]
                spelled[spelling] = replacement
                spelled[spelling.replace("/", "\\/")] = replacement
                # JSON within a JSON string, as in Copilot's `toolArgs`, is escaped twice.
                for inner in (spelling, spelling.replace("/", "\\/")):
                    spelled.setdefault(json.dumps(inner, ensure_ascii=False)[1:-1], json.dumps(replacement)[1:-1])
        return cls(spelled)

    @classmethod
    def for_shell(cls, pairs: Mapping[str, str]) -> "PathMap":
        """For commands, in which a space is either quoted or escaped."""
        escaped = {_escape_spaces(old): _escape_spaces(new) for old, new in pairs.items()}
        return _ShellMap(escaped | dict(pairs))

    def __call__(self, text: str) -> str:
        if self._pattern is None:
            return text
        return self._pattern.sub(self._replacement, text)

    def _replacement(self, found: re.Match[str]) -> str:
        two_before = found.string[max(found.start() - 2, 0) : found.start()]
        is_inside_a_path = _CONTINUES_A_NAME.match(two_before[-1:]) and two_before not in _BEFORE_A_PATH
        if is_inside_a_path:
            return found[0]
        return self._pairs[found[0]]


class _ShellMap(PathMap):
    """Keeps a path one word of its command, when the new path has a space and the old one had none."""

    def _replacement(self, found: re.Match[str]) -> str:
        new = super()._replacement(found)
        # A quote that is left once the closed pairs are gone is still open.
        before = _CLOSED_QUOTES.sub("", found.string[: found.start()])
        is_quoted = '"' in before or "'" in before
        if is_quoted or " " in found[0]:
            return new
        return _escape_spaces(new)


def _escape_spaces(path: str) -> str:
    return path.replace(" ", "\\ ")


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")
