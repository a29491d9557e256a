"""What radicals and dictionaries say about each word."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from .spans import span_rows

RADICALS = 214
# A radical and up to five of Cangjie's 26 shapes.
PARTS = 6
SHAPES = 26


class Matches(NamedTuple):
    """Dictionary terms in a text. spans: (k, 2); channels: (k,); strengths: (k,), up to 1."""

    spans: Tensor
    channels: Tensor
    strengths: Tensor


class RadicalCNN(nn.Module):
    """A convolution over each character's parts, and a maximum over the parts and the word's characters."""

    FILTERS = 64

    def __init__(self, width: int) -> None:
        super().__init__()
        self.parts = nn.Embedding(1 + RADICALS + SHAPES, 32, padding_idx=0)
        self.convolution = nn.Linear(3 * 32, self.FILTERS)
        self.output = nn.Linear(self.FILTERS, width, bias=False)
        nn.init.normal_(self.output.weight, std=0.02)

    def forward(self, parts: Tensor, places: Tensor, words: int) -> Tensor:
        """parts: (characters, PARTS); places: (k, 2), a word and its character. Returns (words, width)."""
        # A linear layer on neighbours, as torch compiles a convolution anew for each number of characters.
        neighbours = self.parts(nn.functional.pad(parts, (1, 1)).unfold(1, 3, 1)).flatten(2)
        characters = (self.convolution(neighbours).relu() * (parts > 0)[..., None]).amax(dim=1).float()
        pooled = characters.new_zeros(words, self.FILTERS).scatter_reduce(
            0, places[:, :1].expand(-1, self.FILTERS), characters.index_select(0, places[:, 1]), "amax"
        )
        return self.output(pooled)


class MatchEmbedding(nn.Module):
    """For each word, which channels have a match that begins, goes on, ends or stands alone there."""

    # Matches of two, three, four and more words begin, go on and end differently.
    LENGTHS = 4
    KINDS = 1 + 3 * LENGTHS

    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        self.table = nn.Parameter(0.1 * torch.randn(channels * self.KINDS, width))

    def forward(self, matches: Matches, words: int) -> Tensor:
        """Returns (words, width)."""
        starts, ends = matches.spans.unbind(1)
        lengths = ends - starts
        owner, rows = span_rows(matches.spans)
        place = (rows > starts[owner]).long() + (rows == ends[owner] - 1)
        kind = torch.where(
            lengths[owner] > 1, 1 + 3 * (lengths[owner] - 2).clamp(max=self.LENGTHS - 1) + place, 0
        )
        cells = rows * len(self.table) + matches.channels[owner] * self.KINDS + kind
        present = self.table.new_zeros(words * len(self.table))
        present.scatter_reduce_(0, cells, matches.strengths[owner], "amax")
        return present.view(words, -1) @ self.table


def span_matches(matches: Matches, spans: Tensor, channels: int) -> Tensor:
    """spans: (k, 2). Returns (k, channels): the strength of the match that is exactly that span, or 0."""
    both = torch.cat([spans, matches.spans])
    _, places = (both[:, 0] * 2**31 + both[:, 1]).unique(return_inverse=True)
    found = matches.strengths.new_zeros(len(both), channels)
    found[places[len(spans) :], matches.channels] = matches.strengths
    return found[places[: len(spans)]]
