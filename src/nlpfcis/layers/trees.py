"""The best dependency tree with a single root (Chu and Liu, 1965; Edmonds, 1967).

`scores[d, h]` is for the arc from head h to dependent d. The root is its own head.
"""

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Scores = NDArray[np.floating]

# The roots that are tried, and the heads that are tried for a word in or below a cycle. Only a parser that
# has learnt nothing finds more of them plausible, and would take minutes over a long sentence.
CANDIDATES = 5


def best_trees(scores: Scores, lengths: Ints) -> Ints:
    """scores: (batch, n, n), with -inf for heads in the padding. Returns each word's head: (batch, n)."""
    heads = scores.argmax(axis=2)
    places = np.arange(heads.shape[1])
    padding = places >= lengths[:, None]
    roots = (heads == places) & ~padding
    reaches_root = (_ancestors(heads) == roots.argmax(axis=1)[:, None]) | padding
    for row in np.flatnonzero((roots.sum(axis=1) != 1) | ~reaches_root.all(axis=1)):
        length = lengths[row]
        heads[row, :length] = _best_tree(scores[row, :length, :length].astype(np.float64))
    return heads


def _best_tree(scores: Scores) -> Ints:
    places = np.arange(len(scores))
    arcs = np.where(places[:, None] == places, -np.inf, scores)
    greedy = arcs.argmax(axis=1)
    # No tree with a given root beats each other word's having the head that it likes best.
    bounds = arcs.max(axis=1).sum() - arcs.max(axis=1) + scores.diagonal()
    best, best_score = greedy, -np.inf
    for root in np.argsort(-bounds)[:CANDIDATES]:
        if bounds[root] <= best_score:
            break
        heads = _without_cycles(arcs, np.where(places == root, root, greedy), root)
        if (score := scores[places, heads].sum()) > best_score:
            best, best_score = heads, score
    return best


def _without_cycles(arcs: Scores, heads: Ints, root: int) -> Ints:
    """Edmonds' algorithm never moves a word that already hangs from the root, so those become one node."""
    is_rooted = _ancestors(heads[None])[0] == root
    if is_rooted.all():
        return heads
    import networkx  # type: ignore[import-untyped]

    rooted, stranded = np.flatnonzero(is_rooted), np.flatnonzero(~is_rooted)
    heads[stranded] = rooted[arcs[np.ix_(stranded, rooted)].argmax(axis=1)]
    # Each word now has its best rooted head. What is left to find is the forest that gains most on those.
    gains = arcs[np.ix_(stranded, stranded)] - arcs[stranded, heads[stranded]][:, None]
    graph = networkx.DiGraph()
    for word, own in zip(stranded.tolist(), gains, strict=True):
        likely = [head for head in np.argsort(-own)[:CANDIDATES] if own[head] > 0]
        graph.add_weighted_edges_from((int(stranded[head]), word, float(own[head])) for head in likely)
    for head, word in networkx.maximum_branching(graph).edges:
        heads[word] = head
    return heads


def _ancestors(heads: Ints) -> Ints:
    """Where following heads leads each word: to a root, or to some word of a cycle."""
    for _ in range(heads.shape[1].bit_length()):
        heads = np.take_along_axis(heads, heads, axis=1)
    return heads
