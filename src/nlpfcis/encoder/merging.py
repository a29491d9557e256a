"""The copy of a transformer that inference runs on."""

from typing import Any

import torch
from torch import Tensor, nn

from ..layers.adapters import AdaptedLinear, replace_modules, sharing_weights
from ..layers.quantized import Int8Linear
from .bert import Bert, run_passes
from .passes import Pass
from .precision import Precision, autocast, uses_bf16, uses_int8

# Read once, to find which of each layer's inputs run large. Any text and language gives much the same ones.
SAMPLE = (
    "In 1843 , Ada wrote notes on the engine ( a machine that was never built ) . They show how it could "
    "compute numbers , and she thought that it might compose music as well ."
)


def merge(transformer: Any, precision: Precision, sample: Pass) -> nn.Module:
    """The transformer with its adapters folded in and its weights converted once and for all."""
    with torch.inference_mode(False), autocast("fp32", transformer.device):
        merged = sharing_weights(transformer).eval()
        replace_modules(merged, AdaptedLinear, AdaptedLinear.merged)
        if isinstance(merged, Bert):
            merged.fuse_projections()
        if uses_int8(precision, merged.device):
            _quantize(merged, sample)
        elif uses_bf16(precision, merged.device):
            # The sums between the layers stay in fp32, where rounding would add up.
            replace_modules(merged, nn.Linear, nn.Linear.bfloat16)
    return merged


def _quantize(transformer: nn.Module, sample: Pass) -> None:
    peaks: dict[nn.Module, Tensor] = {}

    def measure(linear: nn.Module, inputs: tuple[Tensor]) -> None:
        # Some models call a layer more than once.
        own = inputs[0].flatten(end_dim=-2).abs().amax(dim=0)
        peaks[linear] = own.maximum(peaks.get(linear, own))

    for module in transformer.modules():
        if isinstance(module, nn.Linear):
            module.register_forward_pre_hook(measure)
    run_passes(transformer, [sample])
    replace_modules(
        transformer, nn.Linear, lambda linear: Int8Linear(linear.weight, linear.bias, peaks.get(linear))
    )
    if isinstance(transformer, Bert):
        # The other layers' inputs are needed again, for the residual sums.
        for layer in transformer.layers:
            layer.output.dense.inplace = layer.attention["output"].dense.inplace = True
