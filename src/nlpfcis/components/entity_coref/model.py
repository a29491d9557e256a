"""The network of `entity_coref`."""

from functools import partial

import torch
from spacy.util import registry
from torch import Tensor, nn

from ...encoder.listeners import Tok2Vec
from ...encoder.precision import Precision
from ...layers.activation import gelu
from ...layers.spans import SpanEmbedding, TypeEmbedding, log_buckets, small_embedding
from ..base import with_network
from .candidates import FEATURES


@registry.architectures("nlpfcis.EntityCoref.v1")
def build_entity_coref(tok2vec: Tok2Vec, hidden: int = 128, precision: Precision = "auto") -> Tok2Vec:
    return with_network("entity_coref", tok2vec, partial(CorefNetwork, hidden=hidden), precision)


class CorefNetwork(nn.Module):
    """Scores each antecedent against 0, the score of having none (Lee et al., 2017)."""

    # Distances beyond those of an abstract share a bucket, so a book brings no untrained one.
    DISTANCES = 10

    def __init__(self, *, width: int, hidden: int, types: int) -> None:
        super().__init__()
        self.span = SpanEmbedding(width, hidden)
        self.entity_type = TypeEmbedding(types, hidden)
        self.norm = nn.LayerNorm(hidden)
        self.roles = nn.Linear(hidden, 2 * hidden)
        self.similarity = nn.Linear(hidden, hidden)
        self.strings = nn.Linear(FEATURES, hidden)
        self.distance = small_embedding(self.DISTANCES, hidden)
        self.output = nn.Linear(hidden, 1)
        # A direct path, so that string matches count from the first steps.
        self.prior = nn.Parameter(torch.tensor([2.0, 3.0] + [0.0] * (FEATURES - 2)))
        nn.init.constant_(self.output.bias, -4.0)

    def read_mentions(self, tokens: Tensor, spans: Tensor, types: Tensor) -> Tensor:
        """tokens: (n, width); spans: (m, 2); types: (m,). Returns (m, 3, hidden)."""
        mentions = self.norm(self.span(tokens, spans) + self.entity_type(types))
        roles = self.roles(mentions)
        return torch.cat([mentions.to(roles.dtype), roles], dim=1).unflatten(1, (3, -1))

    def forward(self, mentions: Tensor, pairs: Tensor, features: Tensor) -> Tensor:
        """mentions: (m, 3, hidden); pairs: (k, 2); features: (k, FEATURES). Returns logits: (k,)."""
        new, old = pairs.unbind(1)
        plain, as_new, as_old = mentions.unbind(1)
        hidden = (
            as_new.index_select(0, new)
            + as_old.index_select(0, old)
            + self.similarity(plain.index_select(0, new) * plain.index_select(0, old))
            + self.strings(features.float())
            + self.distance(log_buckets(new - old - 1, self.DISTANCES))
        )
        return self.output(gelu(hidden))[:, 0].float() + (features * self.prior).sum(dim=1)
