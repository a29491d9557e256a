from collections import Counter
from itertools import product

import pytest
import torch

from nlpfcis.layers.decoder import AttentionDecoder, Memory
from nlpfcis.layers.search import beam_search, sample
from nlpfcis.layers.vocabulary import END, PAD, START, UNKNOWN, Vocabulary

WORDS = 6


def setting(seed, copying):
    torch.manual_seed(seed)
    decoder = AttentionDecoder(WORDS, memory_width=5, width=8, depth=1 + seed % 2).eval()
    mask = torch.tensor([[True] * 4, [True, True, False, False]])
    words = torch.tensor([[6, 4, PAD, 7], [6, 6, PAD, PAD]]) if copying else None
    return decoder.requires_grad_(False), Memory(torch.randn(2, 4, 5), mask, torch.randn(2, 5), words)


def log_probs(decoder, memory, row, outputs):
    return decoder(memory.select(torch.tensor([row] * len(outputs))), outputs).log_probs


@pytest.mark.parametrize("copying", [False, True])
@pytest.mark.parametrize(
    ("seed", "penalty", "no_repeat"), [(0, 0, 0), (1, 1, 0), (2, 3, 1), (3, 3, 2), (4, 3, 0)]
)
def test_a_wide_beam_finds_the_best_of_all_outputs(seed, penalty, no_repeat, copying):
    decoder, memory = setting(seed, copying)
    limits, shortest = [4, 3], seed % 2
    found = beam_search(
        decoder,
        memory,
        max_length=limits,
        min_length=shortest,
        beams=400,
        length_penalty=penalty,
        no_repeat=no_repeat,
    )
    for row, limit in enumerate(limits):
        words = range(4, WORDS + copying * (2 - row))
        outputs = [ids for length in range(shortest, limit + 1) for ids in product(words, repeat=length)]
        if no_repeat:
            runs = {ids: [ids[i : i + no_repeat] for i in range(len(ids) - no_repeat + 1)] for ids in outputs}
            outputs = [ids for ids in outputs if len(set(runs[ids])) == len(runs[ids])]
        lengths = torch.tensor([len(ids) + 1 for ids in outputs])
        scores = log_probs(decoder, memory, row, outputs).sum(1) / lengths**penalty
        assert tuple(found[row]) == outputs[scores.argmax()]


@pytest.mark.parametrize("seed", range(4))
def test_one_beam_takes_the_likeliest_word_each_time(seed):
    decoder, memory = setting(seed, copying=True)
    for row, found in enumerate(beam_search(decoder, memory, max_length=5)):
        for step, word in enumerate([*found, END][:5]):
            choices = [END, 4, 5, 6, 7]
            scores = log_probs(decoder, memory, row, [[*found[:step], choice] for choice in choices])
            assert word == choices[scores[:, step].argmax()]


@pytest.mark.parametrize("copying", [False, True])
def test_a_step_is_a_distribution_and_samples_follow_it(copying):
    decoder, memory = setting(0, copying)
    probs = decoder.step(memory, torch.full((2, 1), START), decoder.start(memory))[0][:, 0].exp()
    assert torch.allclose(probs.sum(1), torch.ones(2))
    drawn = sample(decoder, memory, max_length=3, count=4000)
    assert max(map(len, drawn)) == 3
    counts = Counter(tuple(ids) for ids in drawn[4000:] if len(ids) < 3)
    expected = log_probs(decoder, memory, 1, list(counts)).sum(1).exp()
    assert torch.allclose(torch.tensor(list(counts.values())) / 4000, expected, atol=0.025)


def test_padding_changes_nothing():
    decoder, memory = setting(0, copying=True)
    alone = Memory(memory.states[1:, :2], memory.mask[1:, :2], memory.summary[1:], memory.words[1:, :2])
    together = decoder(memory, [[4, 5, 7], [6]]).log_probs
    assert torch.allclose(together[1].sum(), -decoder.loss(alone, [[6]]), atol=1e-5)


@pytest.mark.parametrize("bf16", [False, True])
def test_it_learns_to_generate_and_to_copy(bf16):
    decoder, memory = setting(0, copying=True)
    optimizer = torch.optim.Adam(decoder.requires_grad_().parameters(), 0.03)
    outputs = [[7, 5, 6], [4, 6]]
    for _ in range(60):
        optimizer.zero_grad()
        with torch.autocast("cpu", enabled=bf16):
            loss = decoder.loss(memory, outputs)
        loss.backward()
        optimizer.step()
    with torch.autocast("cpu", enabled=bf16):
        assert beam_search(decoder, memory, max_length=9, beams=3) == outputs


def test_extra_words_have_ids_only_in_their_example():
    vocabulary = Vocabulary(["a", "b"])
    extra = vocabulary.extra(["x", "a", "y", "x"])
    assert vocabulary.encode(["b", "y", "z"], extra) == [5, 7, UNKNOWN]
    assert vocabulary.decode([5, 7, UNKNOWN], extra) == ["b", "y"]
