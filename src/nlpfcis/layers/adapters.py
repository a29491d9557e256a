"""Low-rank adapters (Hu et al., 2022)."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

from .quantized import FrozenInt8, Int8Linear

M = TypeVar("M", bound=nn.Module)


class AdaptedLinear(nn.Module):
    """A frozen linear layer plus a trained correction of low rank."""

    def __init__(self, base: nn.Linear, *, rank: int) -> None:
        super().__init__()
        self.base = base
        bound = base.in_features**-0.5
        self.down = nn.Parameter(base.weight.new_empty(rank, base.in_features).uniform_(-bound, bound))
        self.up = nn.Parameter(base.weight.new_zeros(base.out_features, rank))
        self.in_int8: tuple[Int8Linear, Int8Linear] | None = None

    def quantize(self) -> None:
        """From now on the frozen layer computes in 8 bits, forward and backward."""
        self.in_int8 = self.in_int8 or (
            Int8Linear(self.base.weight, self.base.bias),
            Int8Linear(self.base.weight.T),
        )

    def forward(self, inputs: Tensor) -> Tensor:
        """inputs: (..., in). Returns (..., out)."""
        rows = inputs.flatten(end_dim=-2)
        device = rows.device.type
        # Autocast would convert them once for each use.
        cast = rows.to(torch.get_autocast_dtype(device)) if torch.is_autocast_enabled(device) else rows
        outputs = FrozenInt8.apply(rows, cast.dtype, *self.in_int8) if self.in_int8 else self.base(cast)
        outputs.addmm_(cast @ self.down.T, self.up.T.to(cast.dtype))
        return outputs.unflatten(0, inputs.shape[:-1])

    def merged(self) -> nn.Linear:
        linear = sharing_weights(self.base)
        linear.weight.data = torch.addmm(linear.weight, self.up.data, self.down.data)
        return linear

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"in_int8": None}


def sharing_weights(network: M) -> M:
    """A frozen copy whose weights can be replaced, but until then take no memory."""
    views = {id(weights): nn.Parameter(weights.data, requires_grad=False) for weights in network.parameters()}
    return deepcopy(network, views)


def replace_modules(network: nn.Module, kind: type[M], replacement: Callable[[M], nn.Module]) -> None:
    for parent in list(network.modules()):
        for name, child in parent.named_children():
            if isinstance(child, kind):
                setattr(parent, name, replacement(child))
