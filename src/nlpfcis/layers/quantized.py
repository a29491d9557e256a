"""Linear layers that multiply in 8-bit integers on a CPU.

Each output has its own weight scale and each input row its own range (Yao et al., 2022), so a token's result
does not depend on its batch-mates. The gradient of a frozen layer's input takes the same path (Wortsman et
al., 2023).
"""

from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn

from .hardware import has_vnni


class Int8Linear(nn.Module):
    # Whether it may overwrite its input, which spares a copy.
    inplace = False

    def __init__(self, weight: Tensor, bias: Tensor | None = None, peaks: Tensor | None = None) -> None:
        """weight: (out, in); bias: (out,); peaks: (in,), how large each input is apt to be."""
        super().__init__()
        weight = weight.detach().contiguous()
        self.balance = None if peaks is None else _balance(weight, peaks)
        weight = weight if self.balance is None else weight / self.balance
        self.scales = _reach(weight).clamp(min=1e-12) / 127
        self.integers = (weight / self.scales[:, None]).round_().to(torch.int8)
        self.zeros = torch.zeros(len(weight), dtype=torch.long)
        self.row_sums = self.integers.sum(dim=1) * self.scales
        self.bias = torch.zeros(len(weight)) if bias is None else bias.detach()

    def forward(self, inputs: Tensor) -> Tensor:
        """inputs: (..., in). Returns (..., out), in fp32."""
        rows = inputs.flatten(end_dim=-2).float()
        scratch = rows if self.inplace or inputs.dtype != rows.dtype else torch.empty_like(rows)
        if self.balance is not None:
            rows = torch.mul(rows, self.balance, out=scratch)
        # Zero is one of the levels, so that the many values near it are not all off to one side.
        low = rows.amin(dim=1, keepdim=True).clamp_(max=-1e-20)
        step = rows.amax(dim=1, keepdim=True).clamp_(min=0).sub_(low).div_(254)
        zero = low.div_(step).floor_()
        # From 2**23 on a float has no fraction, so the sum is rounded and its lowest byte is the level.
        torch.mul(rows, step.reciprocal(), out=scratch).add_(2**23 - zero)
        levels = scratch.view(torch.int32).to(torch.uint8)
        sums = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, 0, self._packed, self.scales, self.zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        torch.addcmul(self.bias, sums.addcmul_(zero, self.row_sums), step, out=sums)
        return sums if inputs.dim() == 2 else sums.unflatten(0, inputs.shape[:-1])

    @cached_property
    def _packed(self) -> Tensor:
        return torch.ops.onednn.qlinear_prepack(self.integers, None)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_packed"}


class FrozenInt8(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, inputs: Tensor, dtype: torch.dtype, layer: Int8Linear, transposed: Int8Linear
    ) -> Tensor:
        context.transposed = transposed
        return layer(inputs).to(dtype)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None, None]:
        return context.transposed(gradient), None, None, None


def _reach(weight: Tensor) -> Tensor:
    """For each output, the size that becomes the highest level."""
    reach = weight.abs().amax(dim=1)
    if has_vnni():
        return reach
    # Other CPUs add the products of two neighbours in 16 bits, so the two must fit in a byte together.
    pairs = nn.functional.pad(weight, (0, weight.shape[1] % 2)).unflatten(1, (-1, 2))
    return reach.maximum(pairs.sum(dim=2).abs().amax(dim=1))


def _balance(weight: Tensor, peaks: Tensor) -> Tensor:
    """Factors for the inputs, by which a few large ones stop widening a row's range (Xiao et al., 2023)."""
    # In powers of two, so that the last bits, which vary with the number of threads, all but never matter.
    peaks = peaks.clamp(min=1e-6).log2().round().exp2()
    # An input that happened to be small in a short text must not be magnified.
    peaks = peaks.clamp(min=peaks.quantile(0.9, interpolation="lower"))
    return (weight.abs().amax(dim=0).clamp(min=1e-6) / peaks).sqrt()
