"""The network of `sentence_starts`."""

from functools import partial

import torch
from spacy.util import registry
from torch import Tensor, nn

from ...encoder.listeners import Tok2Vec
from ...encoder.precision import Precision
from ..base import with_network


@registry.architectures("nlpfcis.SentenceStarts.v1")
def build_sentence_starts(tok2vec: Tok2Vec, hidden: int = 64, precision: Precision = "auto") -> Tok2Vec:
    return with_network("sentence_starts", tok2vec, partial(GapClassifier, hidden=hidden), precision)


class GapClassifier(nn.Module):
    def __init__(self, *, width: int, hidden: int) -> None:
        super().__init__()
        self.sides = nn.Linear(width, 2 * hidden)
        self.output = nn.Linear(hidden, 1)
        nn.init.constant_(self.output.bias, -3.0)

    def forward(self, words: Tensor) -> Tensor:
        """words: (n, width). Returns logits that a sentence ends between two neighbours: (n - 1,)."""
        as_last, as_first = self.sides(words).chunk(2, dim=1)
        return self.output(torch.relu(as_last[:-1] + as_first[1:]))[:, 0].float()
