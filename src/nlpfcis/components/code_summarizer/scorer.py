"""Scoring summaries, without regard to case."""

import re
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean
from typing import Any

from spacy.training import Example
from spacy.util import registry

from ...annotations.summary import get_summary
from ..base import Scorer
from ..overlap import corpus_bleu, rouge_l, sentence_bleu
from .words import comment_words

SCORES = ("summary_bleu", "summary_sentence_bleu", "summary_rouge_l")
# ROUGE counts no punctuation.
_ROUGE_WORD = re.compile(r"[^\W_]+")


@registry.scorers("nlpfcis.summary_scorer.v1")
def make_summary_scorer() -> Scorer:
    return score_examples


def score_examples(examples: Iterable[Example], **_: Any) -> dict[str, Any]:
    pairs = [(get_summary(example.predicted) or "", get_summary(example.reference)) for example in examples]
    known = [(output, reference) for output, reference in pairs if reference]
    return score_summaries(*zip(*known, strict=True)) if known else dict.fromkeys(SCORES)


def score_summaries(outputs: Sequence[str], references: Sequence[str]) -> dict[str, float]:
    scores = (
        corpus_bleu(outputs, references, lowercase=True),
        fmean(map(sentence_bleu, _split(outputs, comment_words), _split(references, comment_words))),
        mean_rouge_l(outputs, references),
    )
    return dict(zip(SCORES, scores, strict=True))


def mean_rouge_l(outputs: Sequence[str], references: Sequence[str]) -> float:
    return fmean(map(rouge_l, _split(outputs, _ROUGE_WORD.findall), _split(references, _ROUGE_WORD.findall)))


def _split(texts: Sequence[str], words: Callable[[str], list[str]]) -> list[list[str]]:
    return [words(text.lower()) for text in texts]
