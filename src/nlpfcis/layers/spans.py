"""Vectors for spans of tokens and for groups of rows."""

import torch
from torch import Tensor, nn

from .dropout import Dropout


def span_rows(spans: Tensor) -> tuple[Tensor, Tensor]:
    """spans: (k, 2). For each row of each span, the span's index and the row."""
    lengths = spans[:, 1] - spans[:, 0]
    owner = torch.repeat_interleave(lengths)
    return owner, torch.arange(len(owner), device=owner.device) + (spans[:, 1] - lengths.cumsum(0))[owner]


def span_means(tokens: Tensor, spans: Tensor) -> Tensor:
    """tokens: (n, width); spans: (k, 2), start and exclusive end. Returns (k, width)."""
    lengths = spans[:, 1] - spans[:, 0]
    return nn.functional.embedding_bag(span_rows(spans)[1], tokens.float(), lengths.cumsum(0) - lengths)


def group_means(rows: Tensor, groups: Tensor, count: int) -> Tensor:
    """rows: (n, width); groups: (n,), below `count`. Returns (count, width), zero for an empty group."""
    sizes = torch.bincount(groups, minlength=count).clamp(min=1)
    return _group_sums(rows, groups, count) / sizes[:, None]


def group_logsumexp(rows: Tensor, groups: Tensor, count: int) -> Tensor:
    """A smooth maximum of normalised rows. Shapes as in `group_means`; no group may be empty."""
    return _group_sums(rows.float().exp(), groups, count).log()


def _group_sums(rows: Tensor, groups: Tensor, count: int) -> Tensor:
    return rows.new_zeros(count, rows.shape[1], dtype=torch.float).index_add_(0, groups, rows.float())


def log_buckets(distances: Tensor, count: int) -> Tensor:
    """0, 1, 2, 3, 4-5, 6-7, 8-11, 12-15, ... as numbers below `count`. Keeps the shape."""
    return (2 * torch.log2(distances + 0.75)).long().add(distances > 0).clamp(0, count - 1)


class SpanEmbedding(nn.Module):
    """A span from its first token, its last, their mean and its length (Lee et al., 2017)."""

    LENGTHS = 12

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(3 * width)
        self.dropout = Dropout()
        self.project = nn.Linear(3 * width, hidden)
        self.length = small_embedding(self.LENGTHS, hidden)

    def forward(self, tokens: Tensor, spans: Tensor) -> Tensor:
        """tokens: (n, width); spans: (k, 2). Returns (k, hidden)."""
        starts, ends = spans.unbind(1)
        parts = [tokens.index_select(0, starts), tokens.index_select(0, ends - 1), span_means(tokens, spans)]
        vectors = self.project(self.dropout(self.norm(torch.cat(parts, dim=1))))
        return vectors + self.length(log_buckets(ends - starts - 1, self.LENGTHS))


def small_embedding(count: int, width: int) -> nn.Embedding:
    """For features that are added to token vectors, which torch's default scale would drown."""
    embedding = nn.Embedding(count, width)
    nn.init.normal_(embedding.weight, std=0.2)
    return embedding


class TypeEmbedding(nn.Module):
    """Entity types. Type 0 is for labels not seen in training, and is learned by hiding real ones."""

    HIDDEN_SHARE = 0.08

    def __init__(self, count: int, width: int) -> None:
        super().__init__()
        self.table = small_embedding(count, width)

    def forward(self, types: Tensor) -> Tensor:
        """types: (k,). Returns (k, width)."""
        if self.training:
            types = types * (torch.rand(len(types), device=types.device) > self.HIDDEN_SHARE)
        return self.table(types)
