"""Running the transformer on several padded batches at once."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .attention import is_bert_like


class Pass(NamedTuple):
    """Sequences of like length: (sequences, padded) each. `segments` is 1 in the second text of a pair."""

    ids: Tensor
    mask: Tensor
    segments: Tensor


def first_position(transformer: Any) -> int:
    """RoBERTa's positions begin after its padding index."""
    return getattr(getattr(transformer, "embeddings", None), "padding_idx", -1) + 1


def run_passes(transformer: Any, passes: Sequence[Pass]) -> list[Tensor]:
    """Returns (sequences, padded, width) for each.

    Only attention needs to know where a sequence ends. So the passes go through the rest as one row, and
    short sentences of many lengths cost one call to each layer.
    """
    if not is_bert_like(transformer):
        return [_run_alone(transformer, own) for own in passes]
    start, device = first_position(transformer), passes[0].ids.device
    positions = [torch.arange(own.ids.shape[1], device=device).expand_as(own.ids) + start for own in passes]
    ids, masks, segments = zip(*passes, strict=True)
    hidden = transformer(
        input_ids=_in_one_row(ids),
        token_type_ids=_in_one_row(segments),
        position_ids=_in_one_row(positions),
        # A mask with four axes is taken as it is. `masks` are used in its place.
        attention_mask=_in_one_row(masks)[:, None, None],
        masks=masks,
    ).last_hidden_state[0]
    parts = hidden.split([own.numel() for own in ids])
    return [part.unflatten(0, own.shape) for part, own in zip(parts, ids, strict=True)]


def _run_alone(transformer: Any, own: Pass) -> Tensor:
    # Not every model has segments.
    extra = {"token_type_ids": own.segments} if own.segments.any() else {}
    return transformer(input_ids=own.ids, attention_mask=own.mask, **extra).last_hidden_state


def _in_one_row(tensors: Sequence[Tensor]) -> Tensor:
    return torch.cat([tensor.flatten() for tensor in tensors])[None]
