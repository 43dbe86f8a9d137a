"""Replacing whole paths in a text."""

import json
import re
from collections.abc import Mapping
from functools import lru_cache

# After a backslash, a slash is part of a regular expression.
_CONTINUES_A_NAME = re.compile(r"[\w.~\\-]")
# A full stop may end a sentence, but one before a letter starts a suffix.
_GOES_ON = re.compile(r"[\w-]|\.\w")
_CLOSED_QUOTES = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*+\"""")
_BEFORE_A_PATH = ("\\n", "\\r", "\\t", ":-")
"""These end like a name, yet a path may start after them: escapes in JSON, and the shell's `${NAME:-/path}`."""


class PathMap:
    """`/a/b` is found in `/a/b/c`, but not in `/a/bc` or `/x/a/b`. The longest path wins."""

    def __init__(self, pairs: Mapping[str, str]) -> None:
        # No regular expression is made of them: each conversation has a map of its own, and to compile one is slow.
        self._pairs = {old: pairs[old] for old in sorted(pairs, key=len) if old.strip("/")}

    @classmethod
    def for_json(cls, pairs: Mapping[str, str]) -> "PathMap":
        """For each way in which JSON can spell a path."""
        spelled: dict[str, str] = {}
        for old, new in pairs.items():
            once, twice = _in_json(old, new)
            spelled = twice | spelled | once
        return cls(spelled)

    @classmethod
    def for_shell(cls, pairs: Mapping[str, str]) -> "PathMap":
        """For commands, in which a space is either quoted or escaped."""
        escaped = {_escape_spaces(old): _escape_spaces(new) for old, new in pairs.items()}
        return _ShellMap(escaped | dict(pairs))

    def __call__(self, text: str) -> str:
        pieces = []
        done = 0
        for start, path in sorted(self._found_in(text).items()):
            if start >= done:
                pieces += [text[done:start], self._replacement(text, start, path)]
                done = start + len(path)
        pieces.append(text[done:])
        return "".join(pieces)

    def _found_in(self, text: str) -> dict[int, str]:
        """By where it starts: the longest path that ends as a path does."""
        found = {}
        for path in self._pairs:
            start = text.find(path)
            while start >= 0:
                if not _GOES_ON.match(text, start + len(path)):
                    found[start] = path
                start = text.find(path, start + 1)
        return found

    def _replacement(self, text: str, start: int, path: str) -> str:
        two_before = text[max(start - 2, 0) : start]
        is_inside_a_path = _CONTINUES_A_NAME.match(two_before[-1:]) and two_before not in _BEFORE_A_PATH
        if is_inside_a_path:
            return path
        return self._pairs[path]


class _ShellMap(PathMap):
    """Keeps a path one word of its command, when the new path has a space and the old one had none."""

    def _replacement(self, text: str, start: int, path: str) -> str:
        new = super()._replacement(text, start, path)
        # A quote that is left once the closed pairs are gone is still open.
        before = _CLOSED_QUOTES.sub("", text[:start])
        is_quoted = '"' in before or "'" in before
        if is_quoted or " " in path:
            return new
        return _escape_spaces(new)


@lru_cache(maxsize=256)
def _in_json(old: str, new: str) -> tuple[dict[str, str], dict[str, str]]:
    """Returns the pair's spellings in JSON, and those in JSON within a JSON string, as in Copilot's `toolArgs`."""
    if not old.strip("\\/"):
        return {}, {}
    replacement = _escaped(new)
    spellings = {_escaped(old), _escaped(old, ascii_only=False)}
    spellings |= {spelling.replace("/", "\\/") for spelling in spellings}
    twice_escaped = [_escaped(spelling, ascii_only=False) for spelling in spellings]
    return dict.fromkeys(spellings, replacement), dict.fromkeys(twice_escaped, _escaped(replacement))


def _escaped(text: str, ascii_only: bool = True) -> str:
    return json.dumps(text, ensure_ascii=ascii_only)[1:-1]


def _escape_spaces(path: str) -> str:
    return path.replace(" ", "\\ ")


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")
