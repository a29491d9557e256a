"""The network of `mlm`."""

import torch
from spacy.util import registry
from torch import Tensor, nn

from ...encoder.listeners import Tok2Vec
from ...encoder.precision import Precision
from ...encoder.pretrained import quiet
from ...layers.activation import gelu
from ..base import with_network
from .networks import DatasetEmbedding


@registry.architectures("nlpfcis.MaskedLm.v1")
def build_masked_lm(tok2vec: Tok2Vec, precision: Precision = "auto") -> Tok2Vec:
    return with_network("masked_lm", tok2vec, MaskedLmHead, precision)


class MaskedLmHead(nn.Module):
    """The head of BERT and its kin. Its output weights are the encoder's embeddings."""

    def __init__(self, width: int, pieces: int, embedding_width: int, datasets: int) -> None:
        super().__init__()
        self.datasets = DatasetEmbedding(datasets, width)
        self.dense = nn.Linear(width, embedding_width)
        self.norm = nn.LayerNorm(embedding_width)
        self.bias = nn.Parameter(torch.zeros(pieces))

    def forward(self, vectors: Tensor, embeddings: Tensor) -> Tensor:
        """vectors: (n, width); embeddings: (pieces, embedding_width). Returns logits: (n, pieces)."""
        return (self.norm(gelu(self.dense(vectors))) @ embeddings.T).float() + self.bias

    def copy_pretrained(self, name: str) -> None:
        """Start from the head that the encoder was published with. Without one, this is a random head."""
        from transformers import AutoModelForMaskedLM

        with quiet():
            model = AutoModelForMaskedLM.from_pretrained(name, dtype=torch.float32, trust_remote_code=False)
        output = model.get_output_embeddings()
        # Each family of models has its own names for these layers.
        head = set(model.modules()) - set(model.base_model.modules()) - {output}
        for module in head:
            if isinstance(module, nn.Linear | nn.LayerNorm):
                own = self.dense if isinstance(module, nn.Linear) else self.norm
                nn.init.zeros_(own.bias)
                own.load_state_dict(module.state_dict(), strict=False)
        if output.bias is not None:
            self.bias.data.copy_(output.bias)
