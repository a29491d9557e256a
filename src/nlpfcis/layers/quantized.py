"""Linear layers that multiply in 8-bit integers on a CPU.

Each output has its own weight scale and each input row its own range (Yao et al., 2022), so a token's result
does not depend on its batch-mates. The gradient of a frozen layer's input takes the same path (Wortsman et
al., 2023).
"""

from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn


def has_int8() -> bool:
    """Whether the CPU sums products of bytes in 32 bits. Others do so in 16, which can overflow."""
    capabilities = torch.cpu.get_capabilities()
    return any(capabilities.get(name) for name in ("avx512_vnni", "avx_vnni", "amx_int8"))


class Int8Linear(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor | None = None) -> None:
        super().__init__()
        weight = weight.detach().contiguous()
        self.scales = weight.abs().amax(dim=1).clamp(min=1e-12) / (127 if has_int8() else 63)
        self.integers = (weight / self.scales[:, None]).round_().to(torch.int8)
        self.zeros = torch.zeros(len(weight), dtype=torch.long)
        self.row_sums = (self.integers.sum(dim=1) * self.scales)[None]
        self.bias = torch.zeros(len(weight)) if bias is None else bias.detach()

    def forward(self, inputs: Tensor) -> Tensor:
        """inputs: (..., in). Returns (..., out), in fp32."""
        rows = inputs.flatten(end_dim=-2).float()
        # Zero is one of the levels, so that the many values near it are not all off to one side.
        low = rows.amin(dim=1, keepdim=True).clamp_(max=-1e-20)
        step = rows.amax(dim=1, keepdim=True).clamp_(min=0).sub_(low).div_(254)
        zero = low.div_(step).floor_()
        # Torch converts to int16 and on to bytes faster than straight to bytes.
        levels = (rows * step.reciprocal()).sub_(zero - 0.5).to(torch.int16).to(torch.uint8)
        sums = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, 0, self._packed, self.scales, self.zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        torch.addcmul(self.bias, sums.addmm_(zero, self.row_sums), step, out=sums)
        return sums.view(*inputs.shape[:-1], -1)

    @cached_property
    def _packed(self) -> Tensor:
        return torch.ops.onednn.qlinear_prepack(self.integers, None)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_packed"}


class FrozenInt8(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, layer: Int8Linear, transposed: Int8Linear) -> Tensor:
        context.transposed = transposed
        return layer(inputs)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return context.transposed(gradient), None, None
