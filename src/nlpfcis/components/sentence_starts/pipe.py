"""The `sentence_starts` component. Unlike spaCy's `senter`, it never makes a sentence of whitespace."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ...annotations import get_mentions
from ...corpus.raw_text import PARAGRAPH
from ...corpus.record import uncrossed
from ...encoder.listeners import Tok2Vec
from ...layers.joining import join_rows
from ..base import DEFAULT_TOK2VEC, Scorer, TorchPipe
from ..text import Ints, Text, Words, gold_sentences


@Language.factory(
    "sentence_starts",
    assigns=["token.is_sent_start"],
    default_config={
        "model": {"@architectures": "nlpfcis.SentenceStarts.v1", "tok2vec": DEFAULT_TOK2VEC},
        "loss_weight": 1.0,
        "scorer": {"@scorers": "spacy.senter_scorer.v1"},
    },
    default_score_weights={"sents_f": 1.0, "sents_p": None, "sents_r": None},
)
def make_sentence_starts(
    nlp: Language, name: str, model: Tok2Vec, loss_weight: float, scorer: Scorer | None
) -> "SentenceStarts":
    return SentenceStarts(nlp.vocab, model, name, loss_weight=loss_weight, scorer=scorer)


class SentenceStarts(TorchPipe[np.ndarray, Ints]):
    """Decides on the tokens that nothing has marked yet. A blank line ends a sentence."""

    # Words scored at once.
    CHUNK = 4096
    # After one of these, a doubtful gap is more often a sentence's end than not.
    STOPS = (".", "!", "?")
    STOP_LOGIT = -1.5

    def survey(self, examples: Iterable[Example]) -> None:
        """There are no labels to learn."""

    def build(self, nlp: Language | None) -> None:
        self.build_network()

    def target(self, example: Example, text: Text) -> np.ndarray | None:
        """For each word but the last, whether the next starts a sentence."""
        starts = gold_sentences(example)
        return (
            None if starts is None else np.isin(np.arange(1, len(text)), np.searchsorted(text.tokens, starts))
        )

    def loss(self, texts: list[Text], targets: list[np.ndarray]) -> Tensor:
        truth = self.tensor(np.concatenate(targets)).float()
        return binary_cross_entropy_with_logits(torch.cat(self._logits(texts)), truth, reduction="sum")

    def is_needed(self, doc: Doc) -> bool:
        return not (doc.has_annotation("SENT_START", require_complete=True) or doc.has_annotation("DEP"))

    def decode(self, texts: list[Text]) -> list[Ints]:
        found = []
        stops = np.array([self.vocab.strings[stop] for stop in self.STOPS], dtype=np.uint64)
        for text, logits in zip(texts, self._logits(texts), strict=True):
            is_stop = np.isin(text.doc.to_array("ORTH")[text.tokens[:-1]], stops)
            is_start = logits.cpu().numpy() > self.STOP_LOGIT * is_stop
            is_start[list(_blank_lines(text))] = True
            found.append(text.tokens[1:][is_start])
        return found

    def annotate(self, doc: Doc, prediction: Ints) -> None:
        flags = np.full(len(doc), -1)
        flags[[0, *uncrossed(prediction.tolist(), get_mentions(doc) or ())]] = 1
        present = doc.to_array("SENT_START")
        column: Any = np.where(present, present, flags.astype(np.uint64))
        doc.from_array(["SENT_START"], column)

    def _logits(self, texts: list[Text]) -> list[Tensor]:
        words = Words(texts)
        starts = range(0, len(words), self.CHUNK)
        parts = (self.network(words.vectors(start, start + self.CHUNK + 1)) for start in starts)
        logits = join_rows(parts, len(words) - 1) if starts else self.tensor([])
        return [logits[start : max(start, end - 1)] for start, end in pairwise(words.offsets)]


def _blank_lines(text: Text) -> Iterator[int]:
    """The words that one follows."""
    for word in np.flatnonzero(np.diff(text.tokens) > 1).tolist():
        if PARAGRAPH.search(text.doc[text.tokens[word] + 1 : text.tokens[word + 1]].text):
            yield word
