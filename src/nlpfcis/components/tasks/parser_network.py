"""The network of `dependency`."""

from functools import partial
from typing import NamedTuple

from spacy.util import registry
from torch import Tensor, nn

from ...encoder.listeners import Tok2Vec
from ...encoder.precision import Precision
from ...layers.biaffine import ArcScorer, LabelScorer
from ..base import with_network
from .networks import DatasetEmbedding, WordFeatures


@registry.architectures("nlpfcis.BiaffineParser.v1")
def build_parser(
    tok2vec: Tok2Vec, arc_width: int = 256, label_width: int = 96, precision: Precision = "auto"
) -> Tok2Vec:
    network = partial(ParserNetwork, arc_width=arc_width, label_width=label_width)
    return with_network("biaffine_parser", tok2vec, network, precision)


class Roles(NamedTuple):
    """Each word as a dependent and as a head, for arcs and for their labels: (words, width) each."""

    arc_dependent: Tensor
    arc_head: Tensor
    label_dependent: Tensor
    label_head: Tensor


class ParserNetwork(nn.Module):
    def __init__(self, width: int, labels: int, datasets: int, *, arc_width: int, label_width: int) -> None:
        super().__init__()
        self.widths = [arc_width, arc_width, label_width, label_width]
        self.datasets = DatasetEmbedding(datasets, width)
        self.features = WordFeatures(width, sum(self.widths))
        self.arcs = ArcScorer(arc_width)
        self.labels = LabelScorer(label_width, labels)

    def forward(self, vectors: Tensor, spelling: Tensor) -> Roles:
        """vectors: (words, width); spelling: (words, features)."""
        return Roles(*self.features(vectors, spelling).split(self.widths, dim=1))
