"""State that hooks keep in the literal /tmp, where one side finds what the other left."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress

from hookreplay.support.paths import is_within

_TMP = "/tmp"
_WORD = re.compile(r"[^\W_]+")
_MOST_WORDS = 12
"""The words in one id. A UUID has five; this leaves room for a prefix and a date."""
_UNMISTAKABLE_LENGTH = 8
"""Below the top of /tmp, a shorter id is more likely some other program's name."""
_FOUND_BY_CHANCE = re.compile(r".?|\d{,5}")
"""Ids that any file name might hold: one character, or a number that could be a counter or a process id."""
_SEARCH_DEPTH = 2
"""Reaches /tmp/ID and /tmp/HOOK/ID, without walking all that other programs keep there."""
_STATE_DEPTH = 3
"""How far into a folder that carries an id changes are looked for. Bounded, so that a look stays quick."""


class LeakWatch:
    """Notices when entries of /tmp that are named after a conversation change during a replay."""

    def __init__(self, conversations: Collection[str], own: tuple[str, ...]) -> None:
        """`own` are the folders that we or the recorder write."""
        self._conversations = {name for name in conversations if not _FOUND_BY_CHANCE.fullmatch(name)}
        self._our_folders = own
        self._before = self._look()

    def leaks(self) -> dict[str, str]:
        """By conversation: an entry that carries its id, and has changed since the watch began."""
        changed = self._before.items() ^ self._look().items()
        leaks = {}
        # In reverse, so that the first path by name is the one that stays.
        for (conversation, path), _ in sorted(changed, reverse=True):
            leaks[conversation] = path
        return leaks

    def _look(self) -> dict[tuple[str, str], tuple[int, int]]:
        """By conversation and path: the entry's time of change, and its size."""
        if not self._conversations:
            return {}
        found = {}
        for entry in _entries(_TMP, _SEARCH_DEPTH):
            if self._is_ours(entry.path):
                continue
            for conversation in self._carried_by(entry.name):
                if len(conversation) < _UNMISTAKABLE_LENGTH and os.path.dirname(entry.path) != _TMP:
                    continue
                for state in _with_contents(entry):
                    with suppress(OSError):
                        status = state.stat(follow_symlinks=False)
                        found[conversation, state.path] = (status.st_ctime_ns, status.st_size)
        return found

    def _is_ours(self, path: str) -> bool:
        return any(is_within(path, folder) or is_within(folder, path) for folder in self._our_folders)

    def _carried_by(self, name: str) -> Iterator[str]:
        """An id counts as a whole word only: `s1` is not in `logs12`."""
        words = list(_WORD.finditer(name))
        for index, first in enumerate(words):
            for last in words[index : index + _MOST_WORDS]:
                candidate = name[first.start() : last.end()]
                if candidate in self._conversations:
                    yield candidate


def _with_contents(entry: os.DirEntry[str]) -> Iterator[os.DirEntry[str]]:
    yield entry
    if entry.is_dir(follow_symlinks=False):
        yield from _entries(entry.path, _STATE_DEPTH)


def _entries(folder: str, depth: int) -> Iterator[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            yield entry
            if depth > 1 and entry.is_dir(follow_symlinks=False):
                yield from _entries(entry.path, depth - 1)
