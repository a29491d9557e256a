"""Scores for pairs of vectors."""

from torch import Tensor, nn


class GroupedBilinear(nn.Module):
    """A bilinear layer in which only features of the same group meet (Zhou et al., 2021)."""

    def __init__(self, width: int, outputs: int, *, group: int, bias: float) -> None:
        super().__init__()
        self.group = group
        self.output = nn.Linear(width * group, outputs)
        nn.init.constant_(self.output.bias, bias)

    def forward(self, left: Tensor, right: Tensor) -> Tensor:
        """left, right: (n, width). Returns (n, outputs)."""
        # With the pairs innermost the products vectorise, which halves the time.
        left, right = left.T.contiguous(), right.T.contiguous()
        products = left.unflatten(0, (-1, self.group, 1)) * right.unflatten(0, (-1, 1, self.group))
        return (self.output.weight @ products.flatten(end_dim=2)).T + self.output.bias
