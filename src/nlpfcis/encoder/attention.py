"""Attention that trains quickly on a CPU."""

from typing import Any

import torch
from torch import Tensor, nn

NAME = "nlpfcis_sdpa"


def use_fp32_attention(transformer: Any) -> None:
    """On a CPU, the fused kernel's backward pass takes up to eight times as long in bf16 as in fp32."""
    from transformers import AttentionInterface, AttentionMaskInterface

    if transformer.config._attn_implementation == "sdpa":
        AttentionInterface.register(NAME, _attend)
        AttentionMaskInterface.register(NAME, AttentionMaskInterface()["sdpa"])
        transformer.set_attn_implementation(NAME)


def _attend(module: nn.Module, query: Tensor, key: Tensor, value: Tensor, *rest: Any, **settings: Any) -> Any:
    from transformers.integrations.sdpa_attention import sdpa_attention_forward

    if not module.training or query.device.type != "cpu":
        return sdpa_attention_forward(module, query, key, value, *rest, **settings)
    with torch.autocast("cpu", enabled=False):
        return sdpa_attention_forward(module, query.float(), key.float(), value.float(), *rest, **settings)
