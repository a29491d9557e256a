"""Graph convolution over a list of edges."""

import torch
from torch import Tensor, nn

from .dropout import Dropout
from .spans import group_means


class GraphConvolution(nn.Module):
    """Mix each node with the mean of its neighbours of each kind (Schlichtkrull et al., 2018)."""

    def __init__(self, width: int, *, kinds: int) -> None:
        super().__init__()
        self.kinds = kinds
        self.transform = nn.Linear((kinds + 1) * width, width)
        self.dropout = Dropout()
        self.norm = nn.LayerNorm(width)

    def forward(self, nodes: Tensor, edges: Tensor) -> Tensor:
        """nodes: (n, width); edges: (e, 3), source, target and kind. Returns (n, width)."""
        source, target, kind = edges.unbind(1)
        slots = target * self.kinds + kind
        neighbours = group_means(nodes.index_select(0, source), slots, len(nodes) * self.kinds)
        mixed = self.transform(torch.cat([nodes, neighbours.view(len(nodes), -1)], dim=1))
        return self.norm(nodes + self.dropout(mixed.relu()))
