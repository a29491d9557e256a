"""BERT and RoBERTa (Devlin et al., 2019; Liu et al., 2019), for sequences laid end to end.

Only attention needs to know where a sequence ends, so texts of many lengths cost one call to each layer.
Loading this also spares the second that it takes to import transformers' models. The weights have the names
that they have there.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from ..layers.dropout import Dropout
from ..layers.shapes import round_up
from .attention import attend
from .passes import Pass, first_position

ROLES = ("query", "key", "value")


def is_bert(config: Any) -> bool:
    return (
        config.model_type in ("bert", "roberta", "xlm-roberta")
        and config.hidden_act == "gelu"
        and getattr(config, "position_embedding_type", "absolute") == "absolute"
        and not config.hidden_size % config.num_attention_heads
        and not config.is_decoder
        and not getattr(config, "quantization_config", None)
    )


class Bert(nn.Module):
    def __init__(self, config: Any) -> None:
        """The weights have no values until they are loaded."""
        super().__init__()
        self.config = config
        with torch.device("meta"):
            self.embeddings = Embeddings(config)
            layers = nn.ModuleList(Layer(config) for _ in range(config.num_hidden_layers))
        self.encoder = nn.ModuleDict({"layer": layers})

    @property
    def layers(self) -> Any:
        return self.encoder["layer"]

    @property
    def device(self) -> torch.device:
        return self.embeddings.word_embeddings.weight.device

    def get_input_embeddings(self) -> nn.Embedding:
        return self.embeddings.word_embeddings

    def forward(self, passes: Sequence[Pass]) -> list[Tensor]:
        """Returns (sequences, padded, width) for each."""
        first = first_position(self)
        columns = [
            (
                own.ids,
                own.segments,
                torch.arange(own.ids.shape[1], device=self.device).expand_as(own.ids) + first,
            )
            for own in passes
        ]
        inputs = torch.cat([torch.stack(own).flatten(1) for own in columns], dim=1)
        filler = round_up(inputs.shape[1], bits=5, unit=4) - inputs.shape[1]
        hidden = self.embeddings(*nn.functional.pad(inputs, (0, filler)))
        for layer in self.layers:
            hidden = layer(hidden, passes)
        return _by_pass(hidden, passes)[0]

    def fuse_projections(self) -> None:
        """Make queries, keys and values in one product, whose input is quantized once."""
        for layer in self.layers:
            projections = layer.attention["self"]
            parts = [projections.pop(name) for name in ROLES]
            projections["fused"] = fused = parts[0]
            fused.weight.data = torch.cat([part.weight for part in parts])
            fused.bias.data = torch.cat([part.bias for part in parts])


class Embeddings(nn.Module):
    def __init__(self, config: Any) -> None:
        super().__init__()

        def table(rows: int, padding: int | None = None) -> nn.Embedding:
            empty = torch.empty(rows, config.hidden_size)
            return nn.Embedding.from_pretrained(empty, freeze=False, padding_idx=padding)

        # Positions begin after it: see `first_position`.
        self.padding_idx = -1 if config.model_type == "bert" else config.pad_token_id
        self.word_embeddings = table(config.vocab_size, config.pad_token_id)
        self.position_embeddings = table(config.max_position_embeddings)
        self.token_type_embeddings = table(config.type_vocab_size)
        self.LayerNorm = nn.LayerNorm(config.hidden_size, config.layer_norm_eps)
        self.dropout = Dropout()

    def forward(self, ids: Tensor, segments: Tensor, positions: Tensor) -> Tensor:
        """(n,) each. Returns (n, width)."""
        total = self.word_embeddings(ids) + self.token_type_embeddings(segments)
        return self.dropout(self.LayerNorm(total + self.position_embeddings(positions)))


class Layer(nn.Module):
    def __init__(self, config: Any) -> None:
        super().__init__()
        width, inner = config.hidden_size, config.intermediate_size
        self.heads = config.num_attention_heads
        projections = nn.ModuleDict({name: nn.Linear(width, width) for name in ROLES})
        self.attention: Any = nn.ModuleDict({"self": projections, "output": Residual(width, config)})
        self.intermediate = nn.ModuleDict({"dense": nn.Linear(width, inner)})
        self.output = Residual(inner, config)

    def forward(self, hidden: Tensor, passes: Sequence[Pass]) -> Tensor:
        """hidden: (n, width), the passes' pieces and then filler. Returns the same shape."""
        hidden = self.attention["output"](self._attend(hidden, passes), hidden)
        inner = self.intermediate["dense"](hidden)
        return self.output(
            nn.functional.gelu(inner) if inner.requires_grad else torch.ops.aten.gelu_(inner), hidden
        )

    def _attend(self, hidden: Tensor, passes: Sequence[Pass]) -> Tensor:
        projections = self.attention["self"]
        if "fused" in projections:
            roles = projections["fused"](hidden).chunk(3, dim=1)
        else:
            roles = [projections[name](hidden) for name in ROLES]
        (queries, filler), (keys, _), (values, _) = (
            _by_pass(rows.unflatten(1, (self.heads, -1)), passes) for rows in roles
        )
        outputs = []
        for own, *parts in zip(passes, queries, keys, values, strict=True):
            mask = None if own.mask is None else own.mask[:, None, None]
            query, key, value = (part.transpose(1, 2) for part in parts)
            outputs.append(attend(query, key, value, mask).flatten(end_dim=1))
        # Nothing reads the filler's rows, so its queries can stand for its outputs.
        return torch.cat([*outputs, filler]).flatten(1)


class Residual(nn.Module):
    def __init__(self, inputs: int, config: Any) -> None:
        super().__init__()
        self.dense = nn.Linear(inputs, config.hidden_size)
        self.dropout = Dropout()
        self.LayerNorm = nn.LayerNorm(config.hidden_size, config.layer_norm_eps)

    def forward(self, update: Tensor, hidden: Tensor) -> Tensor:
        """update: (n, inputs); hidden: (n, width). Returns (n, width)."""
        return self.LayerNorm(self.dropout(self.dense(update)) + hidden)


def run_passes(transformer: Any, passes: Sequence[Pass]) -> list[Tensor]:
    """For this BERT or one of transformers' models. Returns (sequences, padded, width) for each."""
    if isinstance(transformer, Bert):
        return transformer(passes)
    outputs = []
    for ids, segments, mask in passes:
        # Not every model has segments.
        extra = {"token_type_ids": segments} if segments.any() else {}
        outputs.append(transformer(input_ids=ids, attention_mask=mask, **extra).last_hidden_state)
    return outputs


def _by_pass(rows: Tensor, passes: Sequence[Pass]) -> tuple[list[Tensor], Tensor]:
    """rows: (n, ...). Returns (sequences, padded, ...) for each pass, and the filler that is left over."""
    sizes = [own.ids.numel() for own in passes]
    *parts, filler = rows.split([*sizes, len(rows) - sum(sizes)])
    return [part.unflatten(0, own.ids.shape) for part, own in zip(parts, passes, strict=True)], filler
