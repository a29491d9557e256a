"""How far generated text agrees with a reference. Every score is from 0 to 1."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence

BLEU_ORDER = 4


def corpus_bleu(outputs: Sequence[str], references: Sequence[str], *, lowercase: bool = False) -> float:
    """sacreBLEU with its default tokenizer (Post, 2018)."""
    from sacrebleu.metrics.bleu import BLEU

    if not outputs:
        return 0.0
    # `force` stops a warning about text that is already tokenized.
    return min(BLEU(lowercase=lowercase, force=True).corpus_score(outputs, [references]).score / 100, 1.0)


def sentence_bleu(output: Sequence[Hashable], reference: Sequence[Hashable]) -> float:
    """BLEU with one added to the counts of runs longer than a word (Lin and Och, 2004).

    As a reward it is taken of every sample, and so on tokens or ids: sacreBLEU takes only text.
    """
    log_precision = 0.0
    for order in range(1, BLEU_ORDER + 1):
        runs = _runs(output, order)
        matches = (runs & _runs(reference, order)).total() + (order > 1)
        if not matches:
            return 0.0
        log_precision += math.log(matches / (runs.total() + (order > 1)))
    return math.exp(log_precision / BLEU_ORDER + min(0.0, 1 - len(reference) / len(output)))


def rouge_l(output: Sequence[Hashable], reference: Sequence[Hashable]) -> float:
    """The F1 of the longest common subsequence (Lin, 2004)."""
    common = [0] * (len(reference) + 1)
    for word in output:
        above = common.copy()
        for index, wanted in enumerate(reference):
            common[index + 1] = above[index] + 1 if word == wanted else max(above[index + 1], common[index])
    return 2 * common[-1] / (len(output) + len(reference)) if common[-1] else 0.0


def _runs(words: Sequence[Hashable], order: int) -> Counter[tuple[Hashable, ...]]:
    return Counter(zip(*(words[start:] for start in range(order)), strict=False))
