"""Attention that takes the faster of torch's two ways."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

NAME = "nlpfcis"


def attend(
    query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, scale: float | None = None
) -> Tensor:
    """query, key, value: (batch, heads, n, width); mask: (batch, 1, 1 or n, n).

    Returns (batch, n, heads, width).
    """
    # On a CPU, the fused kernel's backward pass is slower than plain products, in bf16 by two to four times.
    if not (query.requires_grad and query.is_cpu):
        return nn.functional.scaled_dot_product_attention(query, key, value, mask, scale=scale).transpose(
            1, 2
        )
    logits = (query * (scale or query.shape[3] ** -0.5)) @ key.transpose(2, 3)
    if mask is not None:
        logits += torch.where(mask, 0, -1e30).to(logits.dtype)
    return (logits.softmax(dim=3) @ value).transpose(1, 2)


def use_faster_attention(transformer: Any) -> None:
    """For one of transformers' own models."""
    # Imported late, as it takes seconds and every `spacy.blank` loads this module.
    from transformers import AttentionInterface, AttentionMaskInterface

    AttentionInterface.register(NAME, partial(_attend_if_plain, AttentionInterface()["sdpa"]))
    AttentionMaskInterface.register(NAME, AttentionMaskInterface()["sdpa"])
    if transformer.config._attn_implementation == "sdpa":
        transformer.set_attn_implementation(NAME)


def _attend_if_plain(
    stock: Callable[..., Any],
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor | None,
    **options: Any,
) -> tuple[Tensor, None]:
    is_causal = options.get("is_causal") or getattr(module, "is_causal", True)
    if key.shape != query.shape or is_causal or options.get("position_bias") is not None:
        return stock(module, query, key, value, mask, **options)
    return attend(query, key, value, mask, options.get("scaling")).contiguous(), None
