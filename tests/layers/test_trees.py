from itertools import product

import numpy as np
import pytest
import torch

from nlpfcis.layers.biaffine import ArcScorer, LabelScorer
from nlpfcis.layers.trees import best_trees


def is_tree(heads):
    ends = list(range(len(heads)))
    for _ in heads:
        ends = [heads[word] for word in ends]
    return len(set(ends)) == 1 and sum(head == word for word, head in enumerate(heads)) == 1


def padded(random, lengths):
    scores = random.normal(size=(len(lengths), max(lengths), max(lengths))).astype(np.float32)
    return np.where(np.arange(max(lengths)) < np.array(lengths)[:, None, None], scores, -np.inf)


@pytest.mark.parametrize("length", [1, 2, 3, 4, 5, 6])
@pytest.mark.parametrize("root_bonus", [-3, 0, 3])
def test_the_tree_is_the_best_of_all_with_one_root(length, root_bonus):
    trees = np.array([heads for heads in product(range(length), repeat=length) if is_tree(heads)])
    lengths = [length] * 40 + [7]
    scores = padded(np.random.default_rng(length), lengths) + root_bonus * np.eye(7)
    for own, heads in zip(scores[:-1], best_trees(scores, np.array(lengths))[:-1], strict=True):
        best = trees[own[np.arange(length), trees].sum(axis=1).argmax()]
        assert heads[:length].tolist() == best.tolist()


@pytest.mark.parametrize("spread", [0, 1])
def test_any_scores_give_a_tree(spread):
    lengths = [7, 12, 30, 60, 512]
    scores = padded(np.random.default_rng(0), lengths)
    scores[np.isfinite(scores)] *= spread
    for length, heads in zip(lengths, best_trees(scores, np.array(lengths)), strict=True):
        assert is_tree(heads[:length].tolist())


def test_an_untrained_parser_makes_a_chain_and_no_head_of_padding():
    words = torch.randn(2, 4, 8)
    scores = ArcScorer(8)(words, words, torch.tensor([4, 2]))
    assert scores.argmax(dim=2)[0].tolist() == [0, 0, 1, 2]
    assert scores[1, :, 2:].isinf().all()


def test_label_scores_are_bilinear():
    scorer = LabelScorer(16, 3)
    torch.nn.init.normal_(scorer.weight)
    dependents, heads = torch.randn(2, 5, 16)
    expected = torch.nn.functional.bilinear(dependents, heads, scorer.weight) / 2
    expected += scorer.linear(torch.cat([dependents, heads], dim=1))
    assert torch.allclose(scorer(dependents, heads), expected, atol=1e-4)
