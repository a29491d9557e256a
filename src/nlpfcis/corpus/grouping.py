"""Gathering things into batches by their size."""

from collections.abc import Iterable, Iterator, Sequence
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


def like_lengths(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Batches of indices, longest first, that hold at most `budget` when padded, and not much padding."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
        longest = lengths[batch[0]] if batch else 0
        if (len(batch) + 1) * longest > budget or longest > 2 * lengths[index] + 8:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
