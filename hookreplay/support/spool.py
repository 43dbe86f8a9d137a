"""A list that lives in a temporary file, so that memory does not grow with the corpus."""

import pickle
import tempfile
import threading
import weakref
from collections.abc import Iterable, Sequence
from typing import TypeVar, cast, overload

from hookreplay.support.limits import MIB

T = TypeVar("T")


class Spool(Sequence[T]):
    def __init__(self, items: Iterable[T] = ()) -> None:
        self._file = tempfile.SpooledTemporaryFile(2 * MIB)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._lock = threading.Lock()
        self._ends = [0]
        for item in items:
            self.add(item)

    def add(self, item: T) -> int:
        data = pickle.dumps(item, pickle.HIGHEST_PROTOCOL)
        with self._lock:
            self._file.seek(self._ends[-1])
            self._ends.append(self._ends[-1] + self._file.write(data))
            return len(self._ends) - 2

    def __len__(self) -> int:
        return len(self._ends) - 1

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: int | slice) -> T | list[T]:
        chosen = range(len(self))[index]
        if isinstance(chosen, range):
            return [self[each] for each in chosen]
        with self._lock:
            self._file.seek(self._ends[chosen])
            data = self._file.read(self._ends[chosen + 1] - self._ends[chosen])
        return cast(T, pickle.loads(data))
