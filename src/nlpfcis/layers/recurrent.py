"""A bidirectional LSTM for padded batches."""

import torch
from torch import Tensor, nn

from .shapes import round_up


class BiLSTM(nn.Module):
    """Two one-way LSTMs, each with the padding behind it. Packed sequences are far slower on a CPU."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.rightward, self.leftward = nn.LSTM(width, hidden // 2), nn.LSTM(width, hidden // 2)

    def forward(self, rows: Tensor, lengths: list[int]) -> Tensor:
        """rows: (n, width), sequences of these lengths end to end. Returns (n, hidden)."""
        sizes = torch.tensor(lengths, device=rows.device)
        owner = torch.repeat_interleave(sizes)
        steps = torch.arange(len(rows), device=rows.device) - (sizes.cumsum(0) - sizes)[owner]
        longest, halves = round_up(max(lengths), bits=5), []
        for lstm, order in ((self.rightward, steps), (self.leftward, sizes[owner] - 1 - steps)):
            cells = order * len(lengths) + owner
            padded = rows.new_zeros(longest * len(lengths), rows.shape[1]).index_copy(0, cells, rows)
            halves.append(
                lstm(padded.unflatten(0, (-1, len(lengths))))[0].flatten(0, 1).index_select(0, cells)
            )
        return torch.cat(halves, dim=1)
