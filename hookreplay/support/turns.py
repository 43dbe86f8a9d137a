"""Mixing several lists fairly."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import TypeVar

T = TypeVar("T")


def in_turns(*lists: Iterable[T]) -> Iterator[T]:
    """Yields the first item of each list, then the second of each, and so on. No item may be None."""
    for of_one_rank in zip_longest(*lists):
        yield from (item for item in of_one_rank if item is not None)
