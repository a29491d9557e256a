"""Soft rules over a graph of scored relations."""

import torch
from torch import Tensor, nn


class PathRules(nn.Module):
    """Corrects each pair's scores by those of its inverse and of the two-step paths between its ends.

    It can learn that a town lies in the country of its county. It starts out correcting nothing.
    """

    def __init__(self, labels: int, rules: int) -> None:
        super().__init__()
        # A path's first step, its second and the pair itself, each read along an edge and against it.
        self.read = nn.Linear(labels, 6 * rules, bias=False)
        nn.init.normal_(self.read.weight, std=0.5)
        self.combine = nn.Linear(2 * rules, 4 * rules)
        self.correct = nn.Linear(4 * rules, labels, bias=False)
        nn.init.zeros_(self.correct.weight)

    def forward(self, logits: Tensor, ends: Tensor, nodes: int) -> Tensor:
        """logits: (pairs, labels); ends: (pairs, 2), head and tail. Returns (pairs, labels)."""
        cells = ends[:, 0] * nodes + ends[:, 1]
        # Halved, so that a doubtful fact still counts for something.
        features = self.read((logits / 2).sigmoid()).float()
        grid = features.new_zeros(nodes * nodes, features.shape[1]).index_copy(0, cells, features)
        along, against = grid.T.unflatten(1, (nodes, nodes)).chunk(2)
        first, second, own = (along + against.transpose(1, 2)).chunk(3)
        found = torch.cat([(first @ second).tanh(), own]).flatten(1).T.index_select(0, cells)
        return logits + self.correct(self.combine(found).relu())
