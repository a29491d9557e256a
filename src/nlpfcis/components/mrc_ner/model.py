"""The network of `mrc_ner`, in which each token and each span attends to each question."""

from functools import partial
from typing import NamedTuple

import torch
from spacy.util import registry
from torch import Tensor, nn

from ...encoder.listeners import Tok2Vec
from ...encoder.precision import Precision
from ...layers.activation import GELU, gelu
from ...layers.dropout import Dropout
from ...layers.features import MatchEmbedding, Matches, RadicalCNN, span_matches
from ...layers.spans import SpanEmbedding
from ..base import with_network


@registry.architectures("nlpfcis.MrcNer.v1")
def build_mrc_ner(
    tok2vec: Tok2Vec,
    hidden: int = 192,
    joint: bool = False,
    radicals: bool = False,
    precision: Precision = "auto",
) -> Tok2Vec:
    """joint: encode the text together with each question, as the paper does, instead of once for all."""
    network = partial(MrcNetwork, hidden=hidden, joint=joint, radicals=radicals)
    model = with_network("mrc_ner", tok2vec, network, precision)
    model.attrs["joint"] = joint
    return model


class SelfAttention(nn.Module):
    """The paper's attention layer over the text, without the question."""

    # Words that attend to each other.
    REACH = 512

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, 3 * hidden)
        self.output = nn.Linear(hidden, width)

    def forward(self, tokens: Tensor, lengths: list[int]) -> Tensor:
        """tokens: (n, width), texts of these lengths end to end. Returns (n, width)."""
        parts = [part for text in self.project(tokens).split(lengths) for part in text.split(self.REACH)]
        attended = [nn.functional.scaled_dot_product_attention(*part.chunk(3, dim=1)) for part in parts]
        return tokens + self.output(torch.cat(attended))


class QuestionAttention(nn.Module):
    """Scores a vector as the answer to each question, by attending to that question's words."""

    def __init__(self, hidden: int, questions: int, *, bias: float) -> None:
        super().__init__()
        self.keys_and_values = nn.Linear(hidden, 2 * hidden)
        self.bias = nn.Parameter(torch.full((questions,), bias))

    def forward(self, answers: Tensor, words: Tensor, padding: Tensor) -> Tensor:
        """answers: (n, hidden); words: (questions, length, hidden); padding: (questions, length).

        Returns logits: (n, questions).
        """
        hidden = answers.shape[1]
        projected = self.keys_and_values(words).unflatten(2, (2, hidden)).permute(2, 0, 1, 3) * hidden**-0.5
        # With the answers as the last axis, the softmax runs over contiguous rows.
        keys, values = (projected.reshape(-1, hidden) @ answers.T).float().unflatten(0, (2, *padding.shape))
        attention = keys.masked_fill(padding[..., None], -torch.inf).softmax(dim=1)
        return (attention * values).sum(dim=1).T + self.bias


class Boundaries(NamedTuple):
    """Logits that an answer starts or ends at a token: (tokens, questions) each."""

    start: Tensor
    end: Tensor


class MrcNetwork(nn.Module):
    """Start, end and match scores for each question (Li and Pan, 2023)."""

    # A span is worth matching if its start and its end both pass this logit for one question.
    CANDIDATE_LOGIT = -3.0
    padding: Tensor

    def __init__(
        self,
        *,
        width: int,
        hidden: int,
        joint: bool,
        radicals: bool,
        question_lengths: list[int],
        channels: int = 0,
    ) -> None:
        super().__init__()
        self.radicals = RadicalCNN(width) if radicals else None
        self.dictionaries = MatchEmbedding(channels, width) if channels else None
        self.read_term = nn.Linear(channels, hidden, bias=False) if channels else None
        self.attention = SelfAttention(width, hidden) if joint else None
        count, longest = len(question_lengths), max(question_lengths)
        self.questions = nn.Parameter(torch.randn(count, longest, width))
        padding = torch.arange(longest) >= torch.tensor(question_lengths)[:, None]
        self.register_buffer("padding", padding, persistent=False)
        self.read_question = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, hidden), nn.LayerNorm(hidden)
        )
        self.read_token = nn.Sequential(nn.LayerNorm(width), Dropout(), nn.Linear(width, 2 * hidden), GELU())
        self.read_span = SpanEmbedding(width, hidden)
        self.start = QuestionAttention(hidden, count, bias=-4.5)
        self.end = QuestionAttention(hidden, count, bias=-4.5)
        self.match = QuestionAttention(hidden, count, bias=0.0)

    def attend(self, tokens: Tensor, lengths: list[int]) -> Tensor:
        """tokens: (n, width), texts of these lengths end to end. Returns (n, width)."""
        return tokens if self.attention is None else self.attention(tokens, lengths)

    def forward(self, tokens: Tensor) -> Boundaries:
        """tokens: (n, width)."""
        words = self.read_question(self.questions)
        starts, ends = self.read_token(tokens).chunk(2, dim=1)
        return Boundaries(self.start(starts, words, self.padding), self.end(ends, words, self.padding))

    def candidates(self, boundaries: Boundaries, limits: Tensor) -> Tensor:
        """limits: (n,), the furthest end of a span from each token. Returns spans: (k, 2)."""
        may_start, may_end = (logits > self.CANDIDATE_LOGIT for logits in boundaries)
        starts = may_start.any(dim=1).nonzero()[:, 0]
        ends = may_end.any(dim=1).nonzero()[:, 0]
        first = torch.searchsorted(ends, starts)
        counts = (torch.searchsorted(ends, limits[starts]) - first).clamp(min=0)
        owner = torch.repeat_interleave(counts)
        choice = torch.arange(len(owner), device=owner.device) + (first + counts - counts.cumsum(0))[owner]
        starts, ends = starts[owner], ends[choice]
        return torch.stack([starts, ends + 1], dim=1)[(may_start[starts] & may_end[ends]).any(dim=1)]

    def score_spans(
        self, tokens: Tensor, matches: Matches | None, boundaries: Boundaries, spans: Tensor
    ) -> Tensor:
        """tokens: (n, width); spans: (k, 2). Returns logits: (k, questions)."""
        answers = self.read_span(tokens, spans)
        if matches is not None and self.read_term is not None:
            answers = answers + self.read_term(span_matches(matches, spans, self.read_term.in_features))
        match = self.match(gelu(answers), self.read_question(self.questions), self.padding)
        return match + (boundaries.start[spans[:, 0]] + boundaries.end[spans[:, 1] - 1]) / 2
