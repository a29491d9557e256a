"""Batches that each come from one dataset, with the datasets' sizes smoothed."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from spacy.training import Example
from spacy.util import registry

from ...annotations.tasks import get_membership
from ...corpus.grouping import fill

BATCHER = "nlpfcis.DatasetBatcher.v1"
# A batch is this many runs of texts of like length. One would need the least padding, but learns worse.
RUNS = 2


@registry.batchers(BATCHER)
def create_batcher(
    size: int, smoothing: float = 1.0
) -> Callable[[Iterable[Example]], Iterator[list[Example]]]:
    """Each epoch draws afresh.

    size: in words.
    smoothing: a dataset's share p of the texts becomes p ** smoothing, normalised. 0 makes all equal.
    """
    if not 0 <= smoothing <= 1:
        raise ValueError(f"smoothing must be from 0 to 1, not {smoothing}.")

    def batch(examples: Iterable[Example]) -> Iterator[list[Example]]:
        datasets = defaultdict(list)
        for example in examples:
            membership = get_membership(example.predicted)
            datasets[membership.dataset if membership else ""].append(example)
        sizes = smoothed_sizes(list(map(len, datasets.values())), smoothing)
        batches: list[list[Example]] = []
        for own, wanted in zip(datasets.values(), sizes, strict=True):
            # No text comes again before all have come.
            for start in range(0, wanted, len(own)):
                batches += _batches(random.sample(own, min(len(own), wanted - start)), size)
        random.shuffle(batches)
        return iter(batches)

    return batch


def smoothed_sizes(sizes: Sequence[int], smoothing: float) -> list[int]:
    """The epoch keeps its length."""
    weights = [size**smoothing for size in sizes]
    return [max(1, round(sum(sizes) * weight / sum(weights))) for weight in weights]


def _batches(examples: list[Example], size: int) -> Iterable[list[Example]]:
    runs = list(fill(((example, len(example)) for example in sorted(examples, key=len)), size / RUNS))
    random.shuffle(runs)
    return (
        [example for run in runs[start : start + RUNS] for example in run]
        for start in range(0, len(runs), RUNS)
    )
