"""The best dependency tree with a single root (Chu and Liu, 1965; Edmonds, 1967).

`scores[d, h]` is for the arc from head h to dependent d. The root is its own head.
"""

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Scores = NDArray[np.floating]


def best_trees(scores: Scores, lengths: Ints) -> Ints:
    """scores: (batch, n, n), with -inf for heads in the padding. Returns each word's head: (batch, n)."""
    heads = scores.argmax(axis=2)
    for row, length in enumerate(lengths.tolist()):
        if _misplaced(heads[row, :length].tolist()) is not None:
            heads[row, :length] = _best_tree(scores[row, :length, :length].astype(np.float64))
    return heads


def _best_tree(scores: Scores) -> Ints:
    """No word takes the root in a contraction, as if that cost more than any arc. So only one ever does."""
    contractions = []
    while (word := _misplaced((heads := scores.argmax(axis=1)).tolist())) is not None:
        contractions.append(contraction := _Contraction(scores, word))
        scores = contraction.shrink(scores)
    for contraction in reversed(contractions):
        heads = contraction.expand(heads)
    return heads


class _Contraction:
    """The cycle that the best arcs lead to from a word becomes one node, which comes last."""

    def __init__(self, scores: Scores, word: int) -> None:
        self.best = np.where(np.eye(len(scores), dtype=bool), -np.inf, scores).argmax(axis=1)
        path: dict[int, int] = {}
        while word not in path:
            path[word] = len(path)
            word = int(self.best[word])
        self.cycle = np.array(list(path)[path[word] :])
        self.rest = np.delete(np.arange(len(scores)), self.cycle)

    def shrink(self, scores: Scores) -> Scores:
        cycle, rest = self.cycle, self.rest
        # What a word of the cycle gains by a head outside it or, in the last column, by being the root.
        gains = np.column_stack([scores[cycle[:, None], rest], scores[cycle, cycle]])
        gains -= scores[cycle, self.best[cycle], None]
        inward = scores[rest[:, None], cycle]
        self.leavers, self.hosts = cycle[gains.argmax(axis=0)], cycle[inward.argmax(axis=1)]
        outside = np.column_stack([scores[rest[:, None], rest], inward.max(axis=1)])
        return np.vstack([outside, gains.max(axis=0)])

    def expand(self, shrunk: Ints) -> Ints:
        heads, leaver = self.best.copy(), self.leavers[shrunk[-1]]
        words = np.append(self.rest, leaver)
        heads[self.rest] = np.where(shrunk[:-1] == len(self.rest), self.hosts, words[shrunk[:-1]])
        heads[leaver] = words[shrunk[-1]]
        return heads


def _misplaced(heads: list[int]) -> int | None:
    """A word in a cycle or a second root. None if these heads are a tree."""
    reached_from = [-1] * len(heads)
    roots = []
    for start in range(len(heads)):
        word = start
        while reached_from[word] < 0:
            reached_from[word] = start
            word = heads[word]
        if reached_from[word] == start:
            if heads[word] != word:
                return word
            roots.append(word)
    return roots[1] if roots[1:] else None
