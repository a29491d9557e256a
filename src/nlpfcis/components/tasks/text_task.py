"""Tasks that give a whole text, or a pair of texts, one value."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
import torch
from spacy.tokens import Doc
from spacy.training import Example
from torch import Tensor

from ...annotations.tasks import Tasks, get_membership, text_starts
from ..base import Prediction, Target
from ..text import Ints, Text
from .base import TaskPipe, words_of


class TextTask(TaskPipe[Target, Prediction]):
    def gold(self, example: Example) -> Any:
        """The reference's value, or "" if it has none."""
        value = Tasks(example.reference).get(self.name) if self.applies_to(example.predicted) else None
        return "" if value is None else value

    def value(self, doc: Doc) -> str:
        """What a dataset file has for this task."""
        return str(Tasks(doc).get(self.name, ""))

    def is_needed(self, doc: Doc) -> bool:
        return self.applies_to(doc) and self.name not in Tasks(doc) and len(Text(doc)) > 0

    def annotate(self, doc: Doc, prediction: Prediction) -> None:
        Tasks(doc)[self.name] = prediction

    def compare(self, example: Example) -> tuple[Sequence[Any], Sequence[Any]] | None:
        if (gold := self.gold(example)) == "" or not len(Text(example.predicted)):
            return None
        return [str(gold)], [self.value(example.predicted)]


class PooledTask(TextTask[Target, Prediction]):
    """Reads the mean of a text's vectors. The texts of a pair go through the encoder together."""

    @property
    def shares_encoding(self) -> bool:  # type: ignore[override]
        return not self.cfg.get("pairs")

    def survey(self, examples: Iterable[Example]) -> None:
        own = [example for example in examples if self.gold(example) != ""]
        self.cfg.setdefault("pairs", any(text_starts(example.predicted)[1:] for example in own))
        super().survey(own)

    def build_network(self, **sizes: Any) -> None:
        super().build_network(parts=1 if self.shares_encoding else 3, **sizes)

    def is_needed(self, doc: Doc) -> bool:
        fits = self.shares_encoding or get_membership(doc) or text_starts(doc)[1:]
        return bool(fits) and super().is_needed(doc)

    def logits(self, texts: list[Text]) -> Tensor:
        """Returns (texts, labels)."""
        if self.shares_encoding:
            pooled = torch.stack([text.word_vectors().mean(dim=0) for text in texts])
        else:
            first, second = self._encode_pairs(texts).unbind(dim=1)
            pooled = torch.cat([first, second, (first - second).abs()], dim=1)
        if self.cfg["embeddings"]:
            pooled = self.network.datasets(
                pooled, self.tensor([self.dataset_rows(text)[0] for text in texts])
            )
        return self.network(pooled)

    def _encode_pairs(self, texts: list[Text]) -> Tensor:
        """The mean vector of the first text and that of the rest: (texts, 2, width)."""
        wordpieces = self.encoder.wordpieces
        parts = [(owner, *part) for owner, text in enumerate(texts) for part in self._parts(text)]
        owners, firsts, seconds = zip(*parts, strict=True)
        totals = self.tensor(torch.zeros(len(texts), 2, self.encoder.width))
        counts = totals.new_zeros(len(texts), 2, 1)
        for members, hidden in self.encoder.encode(firsts, seconds):
            sides = np.zeros((len(members), 2, hidden.shape[1]), dtype=np.float32)
            for row, member in enumerate(members):
                end = len(wordpieces.prefix) + len(firsts[member])
                sides[row, 0, len(wordpieces.prefix) : end] = 1
                sides[row, 1, end + len(wordpieces.middle) :][: len(seconds[member])] = 1
            rows, weights = self.tensor([owners[member] for member in members]), self.tensor(sides)
            totals = totals.index_add(0, rows, (weights @ hidden.float()).float())
            counts.index_add_(0, rows, weights.sum(dim=2, keepdim=True))
        return totals / counts.clamp(min=1)

    def _parts(self, text: Text) -> list[tuple[Ints, Ints]]:
        """The pair's wordpieces. If it is too long, the longer text is cut up, and if need be the other."""
        wordpieces = self.encoder.wordpieces
        words = wordpieces.split(words_of(text))
        starts = np.searchsorted(text.tokens, text_starts(text.doc)).tolist()
        for start in reversed(starts[2:]):
            words.insert(start, wordpieces.middle)
        cut = starts[1] if starts[1:] else len(words)
        pair = [np.fromiter(chain.from_iterable(side), np.int64) for side in (words[:cut], words[cut:])]
        room = self.encoder.room - len(wordpieces.middle)
        sizes = [room - min(len(other), (room + 1) // 2) for other in reversed(pair)]
        first, second = (
            np.array_split(own, -(-len(own) // size) or 1) for own, size in zip(pair, sizes, strict=True)
        )
        return [(first[i % len(first)], second[i % len(second)]) for i in range(max(len(first), len(second)))]
