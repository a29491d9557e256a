"""Deep biaffine scores for dependency arcs and their labels (Dozat and Manning, 2017)."""

import torch
from torch import Tensor, nn


class ArcScorer(nn.Module):
    """A word's score as its own head is that for being the root."""

    # Distances beyond this share a weight.
    REACH = 24

    def __init__(self, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(width, width))
        self.head_bias = nn.Parameter(torch.zeros(width))
        self.root = nn.Linear(width, 1)
        nn.init.zeros_(self.root.weight)
        nn.init.constant_(self.root.bias, -1.0)
        # Near heads are likelier. Leaning left makes the untrained parse a chain, which has no cycles.
        distances = torch.arange(-self.REACH, self.REACH + 1.0)
        self.distance = nn.Parameter(-distances.abs().log1p() - 0.5 * (distances > 0))

    def forward(self, dependents: Tensor, heads: Tensor, lengths: Tensor) -> Tensor:
        """dependents, heads: (batch, n, width); lengths: (batch,). Returns (batch, dependent, head)."""
        places = torch.arange(heads.shape[1], device=heads.device)
        distances = places - places[:, None]
        scores = ((dependents @ self.weight + self.head_bias) @ heads.mT).float() * heads.shape[2] ** -0.25
        scores = scores + self.distance[distances.clamp(-self.REACH, self.REACH) + self.REACH]
        scores = torch.where(distances == 0, self.root(dependents).float(), scores)
        return scores.masked_fill(places >= lengths[:, None, None], -torch.inf)


class LabelScorer(nn.Module):
    def __init__(self, width: int, labels: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(labels, width, width))
        self.linear = nn.Linear(2 * width, labels)

    def forward(self, dependents: Tensor, heads: Tensor) -> Tensor:
        """dependents, heads: (arcs, width). Returns logits: (arcs, labels)."""
        # torch's own bilinear layer is many times slower on a CPU.
        mapped = (heads @ self.weight.flatten(0, 1).T).unflatten(1, self.weight.shape[:2])
        products = (mapped * dependents[:, None]).sum(dim=2).float() * heads.shape[1] ** -0.25
        return products + self.linear(torch.cat([dependents, heads], dim=1))
