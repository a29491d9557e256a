"""Scores for pairs of vectors."""

import torch
from torch import Tensor, nn


class GroupedBilinear(nn.Module):
    """A bilinear layer in which only features of the same group meet (Zhou et al., 2021)."""

    # The products of so many pairs stay in the CPU's cache.
    CHUNK = 512

    def __init__(self, width: int, outputs: int, *, group: int, bias: float) -> None:
        super().__init__()
        self.group = group
        self.output = nn.Linear(width * group, outputs)
        nn.init.constant_(self.output.bias, bias)

    def forward(self, left: Tensor, right: Tensor) -> Tensor:
        """left, right: (n, width). Returns (n, outputs)."""
        parts = map(self._score, left.split(self.CHUNK), right.split(self.CHUNK))
        return torch.cat(list(parts)) + self.output.bias

    def _score(self, left: Tensor, right: Tensor) -> Tensor:
        # With the pairs innermost the products vectorise, which halves the time.
        left, right = left.T.contiguous(), right.T.contiguous()
        products = left.unflatten(0, (-1, self.group, 1)) * right.unflatten(0, (-1, 1, self.group))
        return (self.output.weight @ products.flatten(end_dim=2)).T
