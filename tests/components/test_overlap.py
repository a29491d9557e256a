import random
from itertools import combinations

import pytest
from sacrebleu.metrics import BLEU

from nlpfcis.components.overlap import corpus_bleu, rouge_l, sentence_bleu


def pairs():
    draw = random.Random(0)
    return [[draw.choices("abcd", k=draw.randint(0, 7)) for _ in range(2)] for _ in range(200)]


def test_sentence_bleu_is_sacrebleus():
    theirs = BLEU(smooth_method="add-k", effective_order=True)
    for output, reference in pairs():
        expected = theirs.sentence_score(" ".join(output), [" ".join(reference)]).score / 100
        assert sentence_bleu(output, reference) == pytest.approx(expected)


def test_rouge_l_finds_the_longest_common_subsequence():
    for output, reference in pairs():
        common = max(n for n in range(8) if set(combinations(output, n)) & set(combinations(reference, n)))
        assert rouge_l(output, reference) == pytest.approx(2 * common / max(len(output + reference), 1))


def test_corpus_bleu():
    assert corpus_bleu(["A b c d."], ["a b c d ."], lowercase=True) == pytest.approx(1)
    assert 0 < corpus_bleu(["A b c d."], ["a b c d ."]) < 1
    assert corpus_bleu([], []) == 0
