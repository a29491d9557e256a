"""The network of `radical_ner`."""

from functools import partial

from spacy.util import registry
from torch import Tensor, nn

from ...encoder.listeners import Tok2Vec
from ...encoder.precision import Precision
from ...layers.activation import gelu
from ...layers.crf import CRF
from ...layers.dropout import Dropout
from ...layers.features import MatchEmbedding, RadicalCNN
from ...layers.recurrent import BiLSTM
from ..base import with_network

# A label's tags, in the order of their indices.
KINDS = "BIES"


@registry.architectures("nlpfcis.RadicalNer.v1")
def build_radical_ner(
    tok2vec: Tok2Vec, hidden: int = 192, radicals: bool = True, precision: Precision = "auto"
) -> Tok2Vec:
    network = partial(RadicalNetwork, hidden=hidden, radicals=radicals)
    return with_network("radical_ner", tok2vec, network, precision)


class RadicalNetwork(nn.Module):
    """Vectors with radical and dictionary features go through a BiLSTM into a CRF."""

    def __init__(self, *, width: int, hidden: int, radicals: bool, channels: int, labels: int) -> None:
        super().__init__()
        self.radicals = RadicalCNN(width) if radicals else None
        self.dictionaries = MatchEmbedding(channels, width) if channels else None
        self.read = nn.Sequential(nn.LayerNorm(width), Dropout(), nn.Linear(width, hidden))
        self.lstm = BiLSTM(hidden, hidden)
        self.output = nn.Linear(hidden, 1 + len(KINDS) * labels)
        self.output.bias.data[1:] = -3.0
        self.crf = CRF(["O", *(f"{kind}-{label}" for label in range(labels) for kind in KINDS)])

    def forward(self, tokens: Tensor, lengths: list[int]) -> Tensor:
        """tokens: (n, width), sequences of these lengths end to end. Returns emissions: (n, tags)."""
        words = self.read(tokens)
        # The way around the LSTM lets the encoder learn from the first steps on.
        return self.output(gelu(words) + self.lstm(words, lengths)).float()
