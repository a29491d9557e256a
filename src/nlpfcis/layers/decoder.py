"""A recurrent decoder with attention (Luong et al., 2015) and optional copying (See et al., 2017)."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from .dropout import Dropout
from .recurrent import LSTM, State
from .vocabulary import END, PAD, START, UNKNOWN

# Keeps the logarithm of a probability finite.
TINY = 1e-20


class Memory(NamedTuple):
    """What is decoded from.

    states: (batch, n, memory_width).
    mask: (batch, n), False at padding. Every row has a True.
    summary: (batch, memory_width), the whole input as one vector.
    words: (batch, n), the id that each position is copied as, or PAD. None turns copying off.
    """

    states: Tensor
    mask: Tensor
    summary: Tensor
    words: Tensor | None = None

    def select(self, rows: Tensor) -> "Memory":
        words = None if self.words is None else self.words[rows]
        return Memory(self.states[rows], self.mask[rows], self.summary[rows], words)


class Reading(NamedTuple):
    """How the decoder sees given outputs. All are (batch, steps) but `features`, which adds the width."""

    log_probs: Tensor
    features: Tensor
    mask: Tensor


class AttentionDecoder(nn.Module):
    """What was attended to is not fed back, so training runs every step in one call of the LSTM."""

    def __init__(self, words: int, *, memory_width: int, width: int, depth: int = 1) -> None:
        """words: the size of the `Vocabulary`."""
        super().__init__()
        self.words = words
        self.output = nn.Linear(width, words)
        nn.init.normal_(self.output.weight, std=width**-0.5)
        self.begin = nn.Linear(memory_width, depth * width)
        self.read_copy = nn.Linear(memory_width, width, bias=False)
        self.lstm = LSTM(width, width, depth, batch_first=True)
        self.query = nn.Linear(width, memory_width)
        self.combine = nn.Linear(width + memory_width, width)
        self.norm = nn.LayerNorm(width)
        self.gate = nn.Linear(width, 1)
        self.dropout = Dropout()
        self.never_written: Tensor
        never_written = torch.zeros(words).index_fill(0, torch.tensor([PAD, START]), -torch.inf)
        self.register_buffer("never_written", never_written, persistent=False)

    def loss(self, memory: Memory, outputs: Sequence[Sequence[int]]) -> Tensor:
        """The negative log-likelihood of `outputs`, ids without START or END, summed over their words."""
        return -self(memory, outputs).log_probs.sum()

    def forward(self, memory: Memory, outputs: Sequence[Sequence[int]]) -> Reading:
        """Read `outputs` with teacher forcing. Each has a step for every word, and one for END."""
        longest = max(map(len, outputs))
        rows = [[START, *ids, END, *[PAD] * (longest - len(ids))] for ids in outputs]
        padded = torch.tensor(rows, device=memory.states.device)
        previous, wanted = padded[:, :-1], padded[:, 1:]
        mask = wanted != PAD
        hidden, _ = self.lstm(self._embed(memory, previous), self.start(memory))
        features, attention = self._attend(memory, hidden)
        kept, ids = features[mask], wanted[mask]
        log_probs = self._generate(kept).gather(1, self._known(ids)[:, None])[:, 0]
        if memory.words is not None:
            copied = (attention * (memory.words[:, None] == wanted[..., None])).sum(-1)[mask]
            share = self._copy_share(kept)[:, 0]
            uncopyable = (attention * (memory.words[:, None] == PAD)).sum(-1)[mask]
            generated = log_probs.exp() * (ids < self.words) * (1 - share + share * uncopyable)
            log_probs = (generated + share * copied + TINY).log()
        return Reading(log_probs.new_zeros(mask.shape).masked_scatter(mask, log_probs), features, mask)

    def start(self, memory: Memory) -> State:
        """The LSTM's first state, twice (depth, batch, width)."""
        cell = self.begin(memory.summary).float().unflatten(1, (self.lstm.num_layers, -1))
        cell = cell.transpose(0, 1).contiguous()
        return cell.tanh(), cell

    def step(self, memory: Memory, previous: Tensor, state: State) -> tuple[Tensor, State]:
        """previous: (batch, beams); state: twice (depth, batch * beams, width).

        Returns the next word's log-probabilities, (batch, beams, words and extra words), and the next state.
        """
        hidden, state = self.lstm(self._embed(memory, previous).flatten(0, 1)[:, None], state)
        features, attention = self._attend(memory, hidden.reshape(*previous.shape, -1))
        log_probs = self._generate(features)
        if memory.words is None:
            return log_probs, state
        share = self._copy_share(features)
        extra = max(int(memory.words.max()) + 1 - self.words, 0)
        probs = log_probs.new_zeros(*previous.shape, self.words + extra)
        probs.scatter_add_(2, memory.words[:, None].expand_as(attention), share * attention)
        # Attention to what cannot be copied goes back to generating.
        probs[..., : self.words] += log_probs.exp() * (1 - share + probs[..., PAD, None])
        probs[..., PAD] = 0
        return probs.log(), state

    def _embed(self, memory: Memory, previous: Tensor) -> Tensor:
        """previous: (batch, steps). Returns (batch, steps, width)."""
        # The output layer's rows are the embeddings too.
        rows = nn.functional.embedding(self._known(previous), self.output.weight)
        rows = rows * self.output.in_features**0.5
        if memory.words is not None:
            # Where the last word stands in the input tells what to copy next (Gu et al., 2016).
            places = (memory.words[:, None] == previous[..., None]).to(memory.states.dtype)
            rows = rows + self.read_copy(places / places.sum(-1, keepdim=True).clamp(min=1) @ memory.states)
        return self.dropout(rows)

    def _attend(self, memory: Memory, hidden: Tensor) -> tuple[Tensor, Tensor]:
        """hidden: (batch, steps, width). Returns features of that shape, and attention (batch, steps, n)."""
        scores = (self.query(hidden) @ memory.states.mT).float()
        attention = scores.masked_fill(~memory.mask[:, None], -torch.inf).softmax(-1)
        context = attention.to(memory.states.dtype) @ memory.states
        features = self.norm(self.combine(torch.cat([hidden, context], -1)).tanh().float())
        return self.dropout(features), attention

    def _generate(self, features: Tensor) -> Tensor:
        logits = nn.functional.linear(features, self.output.weight, self.output.bias + self.never_written)
        return logits.log_softmax(-1, dtype=torch.float32)

    def _copy_share(self, features: Tensor) -> Tensor:
        return self.gate(features).float().sigmoid()

    def _known(self, ids: Tensor) -> Tensor:
        return ids.masked_fill(ids >= self.words, UNKNOWN)
