"""GELU for tensors whose shapes seldom recur."""

from torch import Tensor, nn


def gelu(values: Tensor) -> Tensor:
    """values: (..., n, width). Returns the same shape.

    Torch hands a contiguous tensor to oneDNN, which compiles a kernel for each shape and keeps it. Strewn
    over the heap, those kernels stop freed memory from being used again. A transposed view is not contiguous.
    """
    return nn.functional.gelu(values.mT).mT


class GELU(nn.Module):
    def forward(self, values: Tensor) -> Tensor:
        return gelu(values)
