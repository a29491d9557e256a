from itertools import pairwise, product

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from nlpfcis.corpus.tags import from_tags, to_tags
from nlpfcis.layers.crf import CRF

BIO = ["O", "B-x", "I-x", "B-y", "I-y"]
BIOES = ["O", "B-x", "I-x", "E-x", "S-x", "B-y", "I-y", "E-y", "S-y"]
cases = given(
    st.sampled_from([BIO, BIOES]), st.lists(st.integers(0, 3), min_size=1, max_size=3), st.integers(0, 999)
)


def random_case(tags, lengths, seed):
    torch.manual_seed(seed)
    crf = CRF(tags)
    crf.transitions.data.normal_()
    return crf, (2 * torch.randn(len(lengths), 3, len(tags))).requires_grad_()


def enumerate_paths(crf, tags, emissions):
    """Every path that is the tagging of some mentions, and its score."""
    paths = []
    for path in product(range(len(tags)), repeat=len(emissions)):
        names = [tags[tag] for tag in path]
        if to_tags(from_tags(names), len(names), bioes=tags is BIOES) == names:
            paths.append(path)
    scores = [
        sum(crf.transitions[pair] for pair in pairwise([0, *path, 0]))
        + sum(emissions[step] for step in enumerate(path))
        for path in paths
    ]
    return paths, torch.stack(scores)


@cases
def test_best_paths_and_marginals_match_enumeration(tags, lengths, seed):
    crf, emissions = random_case(tags, lengths, seed)
    best, marginals = crf.decode(emissions, lengths), crf.marginals(emissions, lengths)
    for row, length in enumerate(lengths):
        paths, scores = enumerate_paths(crf, tags, emissions[row, :length])
        assert tuple(best[row, :length].tolist()) == paths[scores.argmax()]
        expected = torch.zeros(length, len(tags))
        for path, probability in zip(paths, scores.detach().softmax(0), strict=True):
            expected[range(length), list(path)] += probability
        assert torch.allclose(marginals[row, :length].float(), expected, atol=1e-5)


@cases
def test_loss_and_gradient_match_enumeration(tags, lengths, seed):
    crf, emissions = random_case(tags, lengths, seed)
    allowed = torch.rand(emissions.shape) < 0.5
    allowed[..., 0] = True
    expected = 0 * emissions.sum()
    for row, length in enumerate(lengths):
        paths, scores = enumerate_paths(crf, tags, emissions[row, :length])
        fits = [all(allowed[row, step, tag] for step, tag in enumerate(path)) for path in paths]
        expected = expected + scores.logsumexp(0) - scores[torch.tensor(fits)].logsumexp(0)
    loss = crf.loss(emissions, allowed, lengths)
    assert loss.item() == pytest.approx(expected.item(), abs=1e-4)
    gradients = (torch.autograd.grad(value, [emissions, crf.transitions]) for value in (loss, expected))
    for ours, theirs in zip(*gradients, strict=True):
        assert torch.allclose(ours, theirs, atol=1e-4)


def test_a_long_sequence_of_extreme_scores_stays_finite_and_legal():
    crf = CRF(BIOES)
    emissions = (500 * torch.randn(1, 3000, len(BIOES))).requires_grad_()
    names = [BIOES[tag] for tag in crf.decode(emissions, [3000])[0]]
    assert to_tags(from_tags(names), 3000, bioes=True) == names
    loss = crf.loss(emissions, (torch.arange(len(BIOES)) == 0).expand(1, 3000, -1), [3000])
    loss.backward()
    assert loss.isfinite()
    assert emissions.grad.isfinite().all()
