"""The networks that label words and whole texts."""

from functools import partial
from typing import Any

import torch
from spacy.util import registry
from torch import Tensor, nn

from ...encoder.listeners import Tok2Vec
from ...encoder.precision import Precision
from ...layers.activation import GELU, gelu
from ...layers.dropout import Dropout
from ..base import with_network

# An uncased encoder does not see capitals, and no encoder sees how a whole piece ends.
SPELLING: Any = ["SHAPE", "PREFIX", "SUFFIX"]


@registry.architectures("nlpfcis.TokenClassifier.v1")
def build_token_classifier(tok2vec: Tok2Vec, hidden: int = 192, precision: Precision = "auto") -> Tok2Vec:
    return with_network("token_classifier", tok2vec, partial(TokenClassifier, hidden=hidden), precision)


@registry.architectures("nlpfcis.TextClassifier.v1")
def build_text_classifier(tok2vec: Tok2Vec, hidden: int = 256, precision: Precision = "auto") -> Tok2Vec:
    return with_network("text_classifier", tok2vec, partial(TextClassifier, hidden=hidden), precision)


class DatasetEmbedding(nn.Module):
    """Tells a decoder which dataset a word is from (Stymne et al., 2018).

    The paper concatenates the embedding. Before a linear layer, adding it does the same.
    """

    # So that the decoder also learns to do without.
    DROPPED = 0.1

    def __init__(self, datasets: int, width: int) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.zeros(datasets + 1, width))

    def forward(self, vectors: Tensor, indices: Tensor) -> Tensor:
        """vectors: (words, width); indices: (words,), from 1, or 0 if unknown. Returns (words, width)."""
        if self.training and torch.rand(()) < self.DROPPED:
            indices = torch.zeros_like(indices)
        return vectors + nn.functional.embedding(indices, self.table, padding_idx=0)


class WordFeatures(nn.Module):
    """A hidden layer over a word's vector and its hashed spelling."""

    ROWS = 4093
    SPELLING_WIDTH = 24

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.spelling = nn.Embedding(self.ROWS, self.SPELLING_WIDTH)
        nn.init.normal_(self.spelling.weight, std=0.1)
        self.hidden = nn.Linear(width + len(SPELLING) * self.SPELLING_WIDTH, hidden)
        self.dropout = Dropout()

    def forward(self, vectors: Tensor, spelling: Tensor) -> Tensor:
        """vectors: (words, width); spelling: (words, features), hashes. Returns (words, hidden)."""
        # A short word is its own prefix and suffix, which must not share a row.
        rows = (spelling % self.ROWS + torch.arange(len(SPELLING), device=spelling.device)) % self.ROWS
        features = torch.cat([vectors, self.spelling(rows).flatten(1)], dim=1)
        return self.dropout(gelu(self.hidden(self.dropout(features))))


class TokenClassifier(nn.Module):
    def __init__(self, width: int, labels: int, datasets: int, *, hidden: int) -> None:
        super().__init__()
        self.datasets = DatasetEmbedding(datasets, width)
        self.features = WordFeatures(width, hidden)
        self.output = nn.Linear(hidden, labels)

    def forward(self, vectors: Tensor, spelling: Tensor) -> Tensor:
        """vectors: (words, width); spelling: (words, features). Returns logits: (words, labels)."""
        return self.output(self.features(vectors, spelling)).float()


class TextClassifier(nn.Module):
    def __init__(self, width: int, parts: int, labels: int, datasets: int, *, hidden: int) -> None:
        """parts: how many vectors stand for a text."""
        super().__init__()
        width *= parts
        self.datasets = DatasetEmbedding(datasets, width)
        self.layers = nn.Sequential(
            nn.LayerNorm(width), Dropout(), nn.Linear(width, hidden), GELU(), nn.Linear(hidden, labels)
        )

    def forward(self, texts: Tensor) -> Tensor:
        """texts: (texts, parts * width). Returns logits: (texts, labels)."""
        return self.layers(texts).float()
