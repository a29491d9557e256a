"""LSTMs."""

import torch
from torch import Tensor, nn

from .hardware import has_bf16
from .shapes import round_up

State = tuple[Tensor, Tensor]


class LSTM(nn.LSTM):
    """Stays in fp32 where autocast goes wrong: cuDNN would take fp16, and a CPU without bf16 would fail."""

    def forward(self, inputs: Tensor, state: State | None = None) -> tuple[Tensor, State]:  # type: ignore[override]
        if inputs.is_cpu and has_bf16():
            return super().forward(inputs, state)
        with torch.autocast(inputs.device.type, enabled=False):
            return super().forward(inputs.float(), state)


class BiLSTM(nn.Module):
    """Two one-way LSTMs, each with the padding behind it. Packed sequences are far slower on a CPU."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.rightward, self.leftward = LSTM(width, hidden // 2), LSTM(width, hidden // 2)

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
