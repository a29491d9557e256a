"""Joining the results of a long loop."""

from collections.abc import Iterable
from itertools import chain

from torch import Tensor


def join_rows(parts: Iterable[Tensor], rows: int) -> Tensor:
    """`torch.cat` of one part or more, with `rows` rows in all, that keeps none of them.

    Small parts that were kept would pin the holes that the large temporaries between them leave in the heap.
    """
    first = next(rest := iter(parts))
    if len(first) == rows:
        return first
    joined, start = first.new_empty(rows, *first.shape[1:]), 0
    for part in chain([first], rest):
        joined[start : start + len(part)] = part
        start += len(part)
    return joined
