"""Replacing whole paths in a text."""

import json
import re
from collections.abc import Mapping

_CONTINUES_A_NAME = re.compile(r"[\w.~-]")
_CLOSED_QUOTES = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*+\"""")
_ESCAPES = ("\\n", "\\r", "\\t")


class PathMap:
    """`/a/b` is found in `/a/b/c`, but not in `/a/bc` or `/x/a/b`. The longest path wins."""

    def __init__(self, pairs: Mapping[str, str]) -> None:
        self._pairs = {old: new for old, new in pairs.items() if old.strip("/")}
        olds = sorted(self._pairs, key=len, reverse=True)
        self._pattern = re.compile(rf"(?:{'|'.join(map(re.escape, olds))})(?![\w-]|\.\w)") if olds else None

    @classmethod
    def for_json(cls, pairs: Mapping[str, str]) -> "PathMap":
        """For each way in which JSON can spell a path."""
        spelled = {}
        for old, new in pairs.items():
            for ascii_only in (True, False):
                spelling = json.dumps(old, ensure_ascii=ascii_only)[1:-1]
                spelled[spelling] = spelled[spelling.replace("/", "\\/")] = json.dumps(new)[1:-1]
        return cls({old: new for old, new in spelled.items() if old.strip("\\/")})

    @classmethod
    def for_shell(cls, pairs: Mapping[str, str]) -> "PathMap":
        escaped = {old.replace(" ", "\\ "): new.replace(" ", "\\ ") for old, new in pairs.items()}
        return _ShellMap(escaped | dict(pairs))

    def __call__(self, text: str) -> str:
        return self._pattern.sub(self._replacement, text) if self._pattern else text

    def _replacement(self, found: re.Match[str]) -> str:
        before = found.string[max(found.start() - 2, 0) : found.start()]
        is_inside = _CONTINUES_A_NAME.match(before[-1:]) and before not in (*_ESCAPES, ":-")
        return found[0] if is_inside else self._pairs[found[0]]


class _ShellMap(PathMap):
    def _replacement(self, found: re.Match[str]) -> str:
        new = super()._replacement(found)
        is_quoted = re.search("[\"']", _CLOSED_QUOTES.sub("", found.string[: found.start()]))
        return new if is_quoted or " " in found[0] else new.replace(" ", "\\ ")


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")
