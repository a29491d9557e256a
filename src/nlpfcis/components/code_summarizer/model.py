"""The network of `code_summarizer`: hierarchical attention over each view, a decoder and a critic."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
from spacy.util import registry
from thinc.api import Model, get_torch_default_device
from torch import Tensor, nn

from ...encoder.precision import Precision, uses_bf16
from ...encoder.shim import NetworkShim
from ...layers.decoder import AttentionDecoder, Memory
from ...layers.dropout import Dropout
from ...layers.sequences import SequenceEncoder
from ...layers.vocabulary import PAD, UNKNOWN
from .features import Features, Ids
from .reinforcement import Critic
from .views import View

Attention = Literal["hierarchical", "flat", "none"]


@registry.architectures("nlpfcis.CodeSummarizer.v1")
def build_code_summarizer(
    views: Sequence[View] = ("text", "ast", "cfg"),
    attention: Attention = "hierarchical",
    width: int = 96,
    decoder_width: int = 192,
    copying: bool = True,
    precision: Precision = "auto",
) -> Model:
    if not views:
        raise ValueError("code_summarizer needs at least one of the views text, ast and cfg.")
    bf16 = uses_bf16(precision, get_torch_default_device())
    network = partial(
        Summarizer,
        views=views,
        attention=attention,
        copying=copying,
        width=width,
        decoder_width=decoder_width,
        bf16=bf16,
    )
    return Model("code_summarizer", _run_network, shims=[NetworkShim(network)])


def _run_network(model: Model, functions: Sequence[Features], is_train: bool) -> tuple[Memory, Callable]:
    """The component takes the gradients in torch, so none come back this way."""
    shim: Any = model.shims[0]
    return shim.network(functions)[0], lambda _: None


class Encoded(NamedTuple):
    """One view of a batch, the functions end to end.

    words: (words, width); statements: (statements, width); functions: (batch, width).
    weights: (statements,), each statement's share of its function's attention.
    """

    words: Tensor
    statements: Tensor
    functions: Tensor
    weights: Tensor


class ViewEncoder(nn.Module):
    def __init__(self, width: int, attention: Attention, *, bf16: bool) -> None:
        super().__init__()
        self.words = SequenceEncoder(width, attends=attention != "none", bf16=bf16)
        self.statements = (
            SequenceEncoder(width, attends=True, bf16=bf16) if attention == "hierarchical" else None
        )

    def forward(self, words: Tensor, lengths: Tensor, counts: Tensor) -> Encoded:
        """words: (words, width); lengths: (statements,), in words; counts: (batch,), in statements."""
        if self.statements is None:
            states, functions, weights = self.words(words, _sums(lengths, counts))
            return Encoded(states, states[lengths.cumsum(0) - 1], functions, _sums(weights, lengths))
        states, vectors, _ = self.words(words, lengths)
        statements, functions, weights = self.statements(vectors, counts)
        return Encoded(states, statements + vectors, functions, weights)


class Summarizer(nn.Module):
    def __init__(
        self,
        *,
        code_words: int,
        comment_words: int,
        views: Sequence[View],
        attention: Attention,
        width: int,
        decoder_width: int,
        copying: bool,
        bf16: bool,
    ) -> None:
        super().__init__()
        self.views = views
        self.copying = copying
        self.embed = nn.Embedding(code_words, width)
        nn.init.normal_(self.embed.weight, std=width**-0.5)
        self.embed_norm = nn.LayerNorm(width)
        self.dropout = Dropout()
        self.encoders = nn.ModuleList(ViewEncoder(width, attention, bf16=bf16) for _ in views)
        self.fuse = nn.Linear(len(views) * width, width)
        self.mix = nn.Linear(3 * width, width)
        self.norm = nn.LayerNorm(width)
        self.decoder = AttentionDecoder(comment_words, memory_width=width, width=decoder_width)
        self.critic = Critic(decoder_width)

    def forward(self, functions: Sequence[Features]) -> tuple[Memory, list[Tensor]]:
        """The memory holds the first view's words, and then every view's statements.

        Also returns, for each view, the attention to its statements: (statements,).
        """
        encoded: list[Encoded] = []
        rows, sizes = [], []
        for view, encoder in enumerate(self.encoders):
            words = self._embed(self._joined([function.words[view] for function in functions]))
            lengths = self._joined([function.lengths[view] for function in functions])
            counts = lengths.new_tensor([len(function.lengths[view]) for function in functions])
            encoded.append(own := encoder(words, lengths, counts))
            if view == 0:
                # A word's state knows only what comes before it. Its statement's knows the rest.
                around = own.statements.index_select(0, torch.repeat_interleave(lengths))
                rows.append(self.mix(torch.cat([words, own.words, around], 1)))
                sizes.append(_sums(lengths, counts))
            rows.append(own.statements)
            sizes.append(counts)
        places, mask = _padded_places(sizes)
        states = self.norm(torch.cat(rows))
        copies = self._joined([function.copies for function in functions])
        copies = nn.functional.pad(copies, (0, len(states) - len(copies)), value=PAD)[places] * mask
        summary = self.fuse(torch.cat([view.functions for view in encoded], 1)).tanh()
        padded = states.index_select(0, places.flatten()).unflatten(0, places.shape)
        memory = Memory(padded, mask, summary, copies if self.copying else None)
        return memory, [view.weights for view in encoded]

    def _embed(self, ids: Tensor) -> Tensor:
        if self.training:
            # Other people's code is full of unknown names, which still have to be copied.
            ids = ids.masked_fill(torch.rand(len(ids), device=ids.device) < self.dropout.rate / 3, UNKNOWN)
        return self.dropout(self.embed_norm(self.embed.weight.index_select(0, ids)))

    def _joined(self, arrays: list[Ids]) -> Tensor:
        return torch.as_tensor(np.concatenate(arrays), dtype=torch.long, device=self.embed.weight.device)


def _sums(values: Tensor, lengths: Tensor) -> Tensor:
    """values: (n,), runs end to end; lengths: (runs,). Returns (runs,)."""
    return values.new_zeros(len(lengths)).index_add(0, torch.repeat_interleave(lengths), values)


def _padded_places(sizes: list[Tensor]) -> tuple[Tensor, Tensor]:
    """sizes: for each block of rows, how many each function has. Returns (batch, n) rows and their mask."""
    owners = torch.cat([torch.repeat_interleave(block) for block in sizes])
    totals = torch.stack(sizes).sum(0)
    mask = torch.arange(int(totals.max()), device=owners.device) < totals[:, None]
    return owners.new_zeros(mask.shape).masked_scatter(mask, owners.argsort(stable=True)), mask
