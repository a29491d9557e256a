"""Gathering things into batches by their size."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def fill(items: Iterable[tuple[T, int]], budget: float, most: float = float("inf")) -> Iterator[list[T]]:
    """Batch items of the given sizes. A batch ends on reaching `budget` in size or `most` in number."""
    batch: list[T] = []
    total = 0
    for item, size in items:
        batch.append(item)
        total += size
        if total >= budget or len(batch) >= most:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
