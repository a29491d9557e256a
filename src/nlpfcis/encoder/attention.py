"""Attention that takes the faster of torch's two ways."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

NAME = "nlpfcis"


def use_faster_attention(transformer: Any) -> None:
    # Imported late, as it takes seconds and every `spacy.blank` loads this module.
    from transformers import AttentionInterface, AttentionMaskInterface

    AttentionInterface.register(NAME, partial(_attend, AttentionInterface()["sdpa"]))
    AttentionMaskInterface.register(NAME, AttentionMaskInterface()["sdpa"])
    if transformer.config._attn_implementation == "sdpa":
        transformer.set_attn_implementation(NAME)


def _attend(
    fused: Callable[..., Any],
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor | None,
    **options: Any,
) -> tuple[Tensor, None]:
    """query, key, value: (batch, heads, n, width); mask: (batch, 1, n, n). Returns (batch, n, heads, width).

    In bf16 on a CPU, the fused kernel's backward pass takes two to four times as long as plain products.
    """
    is_plain = key.shape == query.shape and not getattr(module, "is_causal", True)
    if not (is_plain and module.training and query.is_cpu and query.dtype == torch.bfloat16):
        return fused(module, query, key, value, mask, **options)
    logits = (query * (options.get("scaling") or query.shape[3] ** -0.5)) @ key.transpose(2, 3)
    if mask is not None:
        logits += torch.where(mask, 0, -1e30).to(logits.dtype)
    return (logits.softmax(dim=3) @ value).transpose(1, 2).contiguous(), None
