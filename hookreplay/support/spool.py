"""A list that spills into a temporary file, so that memory does not grow with the corpus."""

import pickle
import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import IO, TypeVar, cast, overload

from hookreplay.support.limits import MIB

T = TypeVar("T")
# Each worker has a few spools of results at a time.
_HELD_BYTES = 8 * MIB
HELD_BYTES_OF_ROWS = 64 * MIB
"""Rows are read many times, and all spools of them hold the same objects. This is enough for some 25,000."""
# To pickle every item only for its size took a twelfth of our own time. One in so many stands for the others.
_ITEMS_FOR_A_SAMPLE = 8


class Spool(Sequence[T]):
    """Its first items stay in memory as they are, so an item must not be changed once it is added."""

    def __init__(self, items: Iterable[T] = (), held_bytes: int = _HELD_BYTES) -> None:
        self._held: list[T] = []
        self._room = held_bytes
        self._lock = threading.Lock()
        self._ends = [0]
        for item in items:
            self.add(item)

    def add(self, item: T) -> int:
        with self._lock:
            if self._room > 0 and len(self._held) % _ITEMS_FOR_A_SAMPLE == 0:
                self._room -= len(pickle.dumps(item, pickle.HIGHEST_PROTOCOL)) * _ITEMS_FOR_A_SAMPLE
            if self._room > 0:
                self._held.append(item)
            else:
                self._file.seek(self._ends[-1])
                self._ends.append(self._ends[-1] + self._file.write(pickle.dumps(item, pickle.HIGHEST_PROTOCOL)))
            return len(self) - 1

    @cached_property
    def _file(self) -> IO[bytes]:
        """Most spools never need it."""
        file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file

    def __iter__(self) -> Iterator[T]:
        yield from self._held
        yield from map(self.__getitem__, range(len(self._held), len(self)))

    def __len__(self) -> int:
        return len(self._held) + len(self._ends) - 1

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: int | slice) -> T | list[T]:
        chosen = range(len(self))[index]
        if isinstance(chosen, range):
            return [self[each] for each in chosen]
        if chosen < len(self._held):
            return self._held[chosen]
        place = chosen - len(self._held)
        with self._lock:
            self._file.seek(self._ends[place])
            data = self._file.read(self._ends[place + 1] - self._ends[place])
        return cast(T, pickle.loads(data))
