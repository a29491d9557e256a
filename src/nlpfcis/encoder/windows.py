"""Cutting a document's wordpieces into windows, and grouping windows into passes."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from ..layers.shapes import round_up

# Starting a pass in training costs about as much as this many pieces of padding.
PASS_COST = 24
# Fewer pieces than this are not worth a thread of their own.
SMALLEST_SHARE = 64


class Window(NamedTuple):
    """The encoder reads pieces `start` to `end`. The vectors of `keep_start` to `keep_end` are used."""

    start: int
    end: int
    keep_start: int
    keep_end: int


def cut_windows(start: int, end: int, *, size: int, overlap: int) -> list[Window]:
    """The fewest windows of at most `size`, all of one length. Each piece is kept from exactly one."""
    total = end - start
    if total <= size:
        return [Window(start, end, start, end)] if total else []
    count = -(-(total - overlap) // (size - overlap))
    length = -(-(total + (count - 1) * overlap) // count)
    starts = [start + index * (total - length) // (count - 1) for index in range(count)]
    seams = [start, *((starts[i] + length + starts[i + 1]) // 2 for i in range(count - 1)), end]
    return [Window(first, first + length, seams[i], seams[i + 1]) for i, first in enumerate(starts)]


def group_passes(
    lengths: Sequence[int], *, longest: int, pieces: int, unpadded: bool = False
) -> Iterator[tuple[int, list[int]]]:
    """The padded length and the members of each pass of about `pieces`.

    Padding depends on a sequence's own length alone, so its batch-mates cannot change its result.
    """
    groups: dict[int, list[int]] = {}
    for index, length in enumerate(lengths):
        padded = length if unpadded else round_up(length, bits=4, unit=2)
        groups.setdefault(min(padded, longest), []).append(index)
    for padded, members in groups.items():
        count = max(1, pieces // padded)
        for first in range(0, len(members), count):
            yield padded, members[first : first + count]


def pack_passes(lengths: Sequence[int], *, pieces: int) -> Iterator[tuple[int, list[int]]]:
    """As `group_passes`, but fewer of them. For training, where batch-mates matter anyway."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)
    while order:
        padded = lengths[order[0]]
        waste = accumulate(padded - lengths[index] for index in order[: max(1, pieces // padded)])
        count = sum(total <= PASS_COST for total in waste)
        yield padded, order[:count]
        order = order[count:]


def share_out(sizes: Sequence[int], *, pieces: int, threads: int) -> list[slice]:
    """Runs of passes, of about `pieces` at most, and so many and so even that the threads end together."""
    total = sum(sizes)
    count = -(-total // (pieces * threads)) * threads if total >= threads * SMALLEST_SHARE else 1
    cuts: list[float] = [*range(count + 1)]
    if count > threads > 1:
        # One thread is always ahead, so the last round is cut in thirds for it to take more of them.
        cuts += [count - third / 3 for third in range(3 * threads)]
    middles = [end - size / 2 for size, end in zip(sizes, accumulate(sizes), strict=True)]
    bounds = sorted({bisect_left(middles, total * cut / count) for cut in cuts})
    return [slice(*ends) for ends in pairwise(bounds)]
