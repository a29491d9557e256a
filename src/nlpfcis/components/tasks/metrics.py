"""MaChAmp's metrics. Each compares the right values with the predicted ones, text by text."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import exp, log
from statistics import StatisticsError, correlation, fmean
from typing import Any

from ...corpus.tags import TAG, from_tags
from ..overlap import corpus_bleu

# For each text, its right values and the predicted ones: one a word, or one in all. "" is not annotated.
Pairs = Sequence[tuple[Sequence[Any], Sequence[Any]]]
Metric = Callable[[Pairs], float]

# Joins the labels of one token.
SEPARATOR = "|"
# The names that MaChAmp's versions have used.
ALIASES = {"accuracy": "acc", "f1_micro": "micro_f1", "f1_macro": "macro_f1", "ppl": "perplexity"}


def canonical(name: str) -> str:
    name = name.strip().lower().replace("-", "_").replace(" ", "_")
    return ALIASES.get(name, name)


def accuracy(pairs: Pairs) -> float:
    return fmean(gold == found for gold, found in _decisions(pairs))


def micro_f1(pairs: Pairs) -> float:
    return _f1(*(counts.total() for counts in _label_counts(_decisions(pairs))))


def macro_f1(pairs: Pairs) -> float:
    right, gold, found = _label_counts(_decisions(pairs))
    return fmean(_f1(right[label], gold[label], found[label]) for label in gold | found)


def multi_micro_f1(pairs: Pairs) -> float:
    return _f1(*(counts.total() for counts in _label_counts(_decisions(pairs), split_labels)))


def multi_macro_f1(pairs: Pairs) -> float:
    right, gold, found = _label_counts(_decisions(pairs), split_labels)
    return fmean([_f1(right[label], gold[label], found[label]) for label in gold | found] or [0])


def multi_accuracy(pairs: Pairs) -> float:
    return fmean(split_labels(gold) == split_labels(found) for gold, found in _decisions(pairs))


def span_f1(pairs: Pairs) -> float:
    """A token may be in one span of each type. A label that is no BIO tag is a span of one token."""
    right = golds = founds = 0
    for gold_tags, found_tags in pairs:
        known = [tag if gold else "" for gold, tag in zip(gold_tags, found_tags, strict=True)]
        gold, found = _spans(gold_tags), _spans(known)
        right, golds, founds = right + len(gold & found), golds + len(gold), founds + len(found)
    return _f1(right, golds, founds)


def las(pairs: Pairs) -> float:
    """Values are `head:label`. As in CoNLL 2018, punctuation counts and a label's subtype does not."""
    return fmean(gold.split(":")[:2] == found.split(":")[:2] for gold, found in _decisions(pairs))


def uas(pairs: Pairs) -> float:
    return fmean(gold.split(":")[0] == found.split(":")[0] for gold, found in _decisions(pairs))


def pearson(pairs: Pairs) -> float:
    try:
        return correlation(
            *([float(value or 0) for value in side] for side in zip(*_decisions(pairs), strict=True))
        )
    except StatisticsError:
        # One side is constant.
        return 0.0


def bleu(pairs: Pairs) -> float:
    gold, found = zip(*_decisions(pairs), strict=True)
    return corpus_bleu(list(found), list(gold))


def perplexity(pairs: Pairs) -> float:
    """Each text has the number of its hidden pieces, and its own perplexity."""
    counts, values = zip(*_decisions(pairs), strict=True)
    return exp(fmean(map(log, values), counts))


def split_labels(value: str) -> set[str]:
    """`O` and `_` stand for no label."""
    return {label.strip() for label in value.split(SEPARATOR)} - {"", "O", "_"}


LABEL_METRICS: dict[str, Metric] = {"acc": accuracy, "micro_f1": micro_f1, "macro_f1": macro_f1}


def _decisions(pairs: Pairs) -> Iterator[tuple[Any, Any]]:
    return (pair for golds, founds in pairs for pair in zip(golds, founds, strict=True) if pair[0] != "")


def _label_counts(
    decisions: Iterable[tuple[str, str]], labels: Callable[[str], set[str]] = lambda value: {value} - {""}
) -> tuple[Counter[str], Counter[str], Counter[str]]:
    """How often each label was rightly predicted, was the answer, and was predicted."""
    right, golds, founds = Counter[str](), Counter[str](), Counter[str]()
    for gold, found in decisions:
        right.update(labels(gold) & labels(found))
        golds.update(labels(gold))
        founds.update(labels(found))
    return right, golds, founds


def _spans(values: Sequence[str]) -> set[tuple[int, int, str]]:
    spans = set()
    layers: dict[str, list[str]] = {}
    for position, value in enumerate(values):
        # Of B-X and I-X on one token, B-X comes last and stays.
        for label in sorted(split_labels(value), reverse=True):
            if TAG.fullmatch(label):
                layers.setdefault(label[2:], ["O"] * len(values))[position] = label
            else:
                spans.add((position, position + 1, label))
    return spans | {mention[:3] for tags in layers.values() for mention in from_tags(tags)}


def _f1(right: int, gold: int, found: int) -> float:
    return 2 * right / (gold + found) if right else 0.0
