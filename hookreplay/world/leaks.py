"""State that hooks keep in the literal /tmp, where one side finds what the other left."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress

from hookreplay.support.paths import is_within

_TMP = "/tmp"
_EDGE = re.compile(r"[^\W_]+")
_MOST_PARTS = 12
_UNMISTAKABLE = 8
_FOUND_BY_CHANCE = re.compile(r".?|\d{,5}")


class LeakWatch:
    def __init__(self, conversations: Collection[str], own: tuple[str, ...]) -> None:
        """`own` are the folders that we or the recorder write."""
        self._conversations = {each for each in conversations if not _FOUND_BY_CHANCE.fullmatch(each)}
        self._own = own
        self._before = self._look()

    def leaks(self) -> dict[str, str]:
        """By conversation: an entry that carries its id, and has changed since the watch began."""
        changed = sorted(self._before.items() ^ self._look().items(), reverse=True)
        return {conversation: path for (conversation, path), _ in changed}

    def _look(self) -> dict[tuple[str, str], tuple[int, int]]:
        found = {}
        for entry in _entries(_TMP, 2) if self._conversations else ():
            is_own = any(is_within(entry.path, each) or is_within(each, entry.path) for each in self._own)
            for conversation in () if is_own else self._carried_by(entry.name):
                # Deeper down, a short id is more likely some other program's name.
                if len(conversation) < _UNMISTAKABLE and os.path.dirname(entry.path) != _TMP:
                    continue
                inner = _entries(entry.path, 3) if entry.is_dir(follow_symlinks=False) else ()
                for each in (entry, *inner):
                    with suppress(OSError):
                        status = each.stat(follow_symlinks=False)
                        found[conversation, each.path] = (status.st_ctime_ns, status.st_size)
        return found

    def _carried_by(self, name: str) -> Iterator[str]:
        """An id counts as a whole word only: `s1` is not in `logs12`."""
        parts = [found.span() for found in _EDGE.finditer(name)]
        for at, (start, _) in enumerate(parts):
            for _, end in parts[at : at + _MOST_PARTS]:
                if name[start:end] in self._conversations:
                    yield name[start:end]


def _entries(folder: str, depth: int) -> Iterator[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            yield entry
            if depth > 1 and entry.is_dir(follow_symlinks=False):
                yield from _entries(entry.path, depth - 1)
