"""Dropout that is cheap on a CPU."""

import torch
from torch import Tensor, nn


class Dropout(nn.Module):
    """Draws a random byte an element. Torch's own takes a third of a CPU training step."""

    # Attention layers read `p` to drop attention weights, which would switch their fused kernel off.
    p = 0.0

    def __init__(self) -> None:
        super().__init__()
        self.rate = 0.0

    def forward(self, values: Tensor) -> Tensor:
        """values: any shape. Returns the same shape."""
        cutoff = min(round(self.rate * 256), 255)
        if not self.training or not cutoff:
            return values
        words = torch.empty(-(-values.numel() // 8), dtype=torch.int64, device=values.device)
        draws = words.random_(-(2**63), None).view(torch.uint8)[: values.numel()].view(values.shape)
        # Clamping bytes is several times faster than comparing them.
        keep = draws.clamp_(cutoff - 1, cutoff).sub_(cutoff - 1).to(values.dtype)
        return values * keep.mul_(256 / (256 - cutoff))


def set_dropout(network: nn.Module, rate: float) -> None:
    for module in network.modules():
        if isinstance(module, Dropout):
            module.rate = rate
