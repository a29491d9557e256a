"""Which relations the training data shows between which types, and how far apart."""

from typing import Any

import numpy as np

from .passages import Passage


class Schema:
    """Pairs and labels outside it are never scored. Type 0, an unseen one, may do what any type does."""

    def __init__(self, seen: list[list[Any]], *, types: int, labels: int) -> None:
        """seen: rows of head type, tail type, label and the most sentences apart."""
        self.reach = np.full((types, types), -1)
        self.allowed = np.zeros((types, types, labels), dtype=bool)
        for head, tail, label, gap in seen:
            cells = np.ix_([0, head], [0, tail])
            self.reach[cells] = np.maximum(self.reach[cells], gap)
            self.allowed[..., label][cells] = True
        # A label that was added by hand has no examples to go by.
        unseen = ~self.allowed[0, 0]
        if unseen.any():
            self.allowed[..., unseen] = True
            self.reach[:] = np.iinfo(np.int32).max

    def prune(self, passage: Passage) -> None:
        head, tail = passage.types[passage.pairs].T
        passage.pairs = passage.pairs[passage.sentence_gaps() <= self.reach[head, tail]]

    def labels_of(self, passage: Passage) -> np.ndarray:
        """Returns (pairs, labels), true where the label is possible."""
        head, tail = passage.types[passage.pairs].T
        return self.allowed[head, tail]
