"""A Doc as the networks see it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import torch
from numpy.typing import NDArray
from spacy.tokens import Doc
from spacy.training import Example
from torch import Tensor

from ..annotations import get_mentions, has_mention_spans, known_labels, sentence_starts
from ..corpus.record import Mention

Ints = NDArray[np.int64]


@dataclass
class Text:
    """A Doc's words and their vectors. Whitespace tokens are left out, so layout does not change results."""

    doc: Doc
    vectors: Tensor | None = None

    def __post_init__(self) -> None:
        self.tokens: Ints = np.flatnonzero(self.doc.to_array("IS_SPACE") == 0)

    def __len__(self) -> int:
        return len(self.tokens)

    def words(self, start: int = 0, end: int | None = None) -> list[str]:
        doc = self.doc
        return [doc[index].text for index in self.tokens[start:end].tolist()]

    def word_vectors(self, start: int = 0, end: int | None = None) -> Tensor:
        """Returns (end - start, width)."""
        assert self.vectors is not None
        if len(self.tokens) == len(self.vectors):
            return self.vectors[start:end]
        return self.vectors.index_select(
            0, torch.as_tensor(self.tokens[start:end], device=self.vectors.device)
        )

    def word_spans(self, mentions: list[Mention]) -> Ints:
        """Starts and ends in words: (mentions, 2). A mention that is all whitespace gets a neighbour."""
        spans = np.searchsorted(self.tokens, [mention[:2] for mention in mentions]).reshape(-1, 2)
        starts = spans[:, 0].clip(max=len(self) - 1)
        return np.stack([starts, np.maximum(spans[:, 1], starts + 1)], axis=1)


class Words:
    """The words of several texts end to end. A book's vectors are too many to copy at once."""

    def __init__(self, texts: list[Text]) -> None:
        self._texts = texts
        self.offsets = [*accumulate(map(len, texts), initial=0)]

    def __len__(self) -> int:
        return self.offsets[-1]

    def vectors(self, start: int, end: int) -> Tensor:
        """Returns (words, width)."""
        first, last = bisect_right(self.offsets, start) - 1, bisect_left(self.offsets, end)
        parts = zip(self._texts[first:last], self.offsets[first:last], strict=False)
        return torch.cat([text.word_vectors(max(start - at, 0), end - at) for text, at in parts if len(text)])


def gold_mentions(example: Example) -> list[Mention] | None:
    """The reference's mentions in the predicted Doc's tokens, in order, less any that split a token."""
    mentions = get_mentions(example.reference)
    if mentions is None:
        return None
    if not same_tokens(example):
        spans = [example.get_aligned_spans_y2x([example.reference[m.start : m.end]]) for m in mentions]
        pairs = zip(mentions, spans, strict=True)
        mentions = [m._replace(start=found[0].start, end=found[0].end) for m, found in pairs if found]
    return in_order(mentions)


def gold_sentences(example: Example) -> list[int] | None:
    """The reference's sentence starts in the predicted Doc's tokens."""
    starts = sentence_starts(example.reference)
    if starts is None or same_tokens(example):
        return starts
    aligned = example.alignment.y2x
    # The tokens that come before a sentence are the same text on both sides.
    before = np.cumsum([0, *aligned.lengths])[starts]
    return [0, *np.append(aligned.data.ravel(), len(example.predicted))[before[1:]].tolist()]


def annotated_tokens(example: Example) -> NDArray[np.bool_]:
    """The predicted Doc's tokens, but for those that a partial `doc.ents` marks as missing."""
    if has_mention_spans(example.reference) or example.reference.has_annotation(
        "ENT_IOB", require_complete=True
    ):
        return np.ones(len(example.predicted), dtype=bool)
    return np.array([tag is not None for tag in example.get_aligned_ner()])


def same_tokens(example: Example) -> bool:
    return np.array_equal(example.predicted.to_array("ORTH"), example.reference.to_array("ORTH"))


def in_order(mentions: Iterable[Mention]) -> list[Mention]:
    return sorted(mentions, key=lambda mention: (mention.start, -mention.end))


def is_known(labels: Iterable[str], reference: Doc) -> NDArray[np.bool_]:
    """For each label, whether the reference's silence about it means that it does not apply."""
    known = known_labels(reference)
    return np.array([known is None or label in known for label in labels], dtype=bool)


def type_indices(labels: Iterable[str], types: Iterable[str]) -> Ints:
    """Each label's place among `types`, counted from 1. Any other label is 0."""
    indices = {label: index for index, label in enumerate(types, 1)}
    return np.array([indices.get(label, 0) for label in labels], dtype=np.int64)
