"""What a transformer is given to read."""

from typing import Any, NamedTuple

from torch import Tensor


class Pass(NamedTuple):
    """Sequences of like length: (sequences, padded) each.

    `segments` is 1 in the second text of a pair. `mask` is None if no sequence is padded.
    """

    ids: Tensor
    segments: Tensor
    mask: Tensor | None


def first_position(transformer: Any) -> int:
    """RoBERTa's positions begin after its padding index."""
    return getattr(getattr(transformer, "embeddings", None), "padding_idx", -1) + 1
