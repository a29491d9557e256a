"""Attention that takes the faster of torch's two ways."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

NAME = "nlpfcis"
# Their attention layers are known to count heads from the width of the projections.
_BERT_LIKE = ("bert", "roberta", "xlm-roberta")


def use_faster_attention(transformer: Any) -> None:
    # Imported late, as it takes seconds and every `spacy.blank` loads this module.
    from transformers import AttentionInterface, AttentionMaskInterface

    AttentionInterface.register(NAME, partial(_attend, AttentionInterface()["sdpa"]))
    AttentionMaskInterface.register(NAME, AttentionMaskInterface()["sdpa"])
    if transformer.config._attn_implementation == "sdpa":
        transformer.set_attn_implementation(NAME)


def is_bert_like(transformer: Any) -> bool:
    config = transformer.config
    return config.model_type in _BERT_LIKE and config._attn_implementation == NAME and not config.is_decoder


def fuse_projections(transformer: Any) -> None:
    """Make queries, keys and values in one product, whose input is quantized once. `_attend` parts them."""
    for layer in transformer.encoder.layer if is_bert_like(transformer) else ():
        attention = layer.attention.self
        parts = (attention.query, attention.key, attention.value)
        attention.query.weight.data = torch.cat([part.weight for part in parts])
        attention.query.bias.data = torch.cat([part.bias for part in parts])
        attention.key = attention.value = nn.Identity()


def _attend(
    fused: Callable[..., Any],
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor | None,
    masks: Sequence[Tensor] = (),
    **options: Any,
) -> tuple[Tensor, None]:
    """query, key, value: (batch, heads, n, width); mask: (batch, 1, n, n). Returns (batch, n, heads, width).

    masks: if the batch is one row of passes, the mask of each: (sequences, padded).
    """
    if isinstance(getattr(module, "key", None), nn.Identity):
        query, key, value = query.chunk(3, dim=1)
    attend = partial(_attend_within, fused, module, options)
    if not masks:
        return attend(query, key, value, mask), None
    sizes = [own.numel() for own in masks]
    outputs = []
    for own, *parts in zip(
        masks, *(rows[0].split(sizes, dim=1) for rows in (query, key, value)), strict=True
    ):
        queries, keys, values = (part.unflatten(1, own.shape).transpose(0, 1) for part in parts)
        outputs.append(attend(queries, keys, values, own[:, None, None]).flatten(end_dim=1))
    return (torch.cat(outputs) if outputs[1:] else outputs[0])[None], None


def _attend_within(
    fused: Callable[..., Any],
    module: nn.Module,
    options: dict[str, Any],
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor | None,
) -> Tensor:
    """In bf16 on a CPU, the fused kernel's backward pass takes two to four times as long as products."""
    is_plain = key.shape == query.shape and not getattr(module, "is_causal", True)
    if not (is_plain and module.training and query.is_cpu and query.dtype == torch.bfloat16):
        return fused(module, query, key, value, mask, **options)[0]
    logits = (query * (options.get("scaling") or query.shape[3] ** -0.5)) @ key.transpose(2, 3)
    if mask is not None:
        logits += torch.where(mask, 0, -1e30).to(logits.dtype)
    return (logits.softmax(dim=3) @ value).transpose(1, 2).contiguous()
