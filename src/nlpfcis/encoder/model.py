"""The encoder as a thinc model: a `tok2vec` layer like any other."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import torch
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model, Optimizer, torch2xp, xp2torch
from thinc.types import Floats2d
from torch import Tensor

from ..annotations import sentence_starts
from ..layers.dropout import set_dropout
from . import pretrained
from .listeners import Tok2Vec, replace_listener, replace_listener_config
from .network import EncoderNetwork
from .precision import Precision
from .shim import NetworkShim


@registry.architectures("nlpfcis.Encoder.v1")
def build_encoder(
    name: str = "sentence-transformers/all-MiniLM-L6-v2",
    window: int = 256,
    overlap: int = 32,
    by_sentence: bool = False,
    rank: int = 32,
    precision: Precision = "auto",
) -> Tok2Vec:
    """A pretrained transformer that gives one vector a token.

    name: a model on the hub, or a folder.
    window, overlap: in wordpieces.
    by_sentence: encode each sentence alone, for heads that were trained on single sentences.
    rank: of the adapters on every linear layer; 0 trains all of the transformer instead.
    """
    network = partial(EncoderNetwork, window=window, overlap=overlap, rank=rank, precision=precision)
    return Model(
        "nlpfcis-encoder",
        _forward,
        init=_initialize,
        dims={"nO": None},
        shims=[EncoderShim(name, network, adapted=rank > 0)],
        attrs={
            "dropout_rate": 0.0,
            "by_sentence": by_sentence,
            "replace_listener": replace_listener,
            "replace_listener_cfg": replace_listener_config,
        },
    )


class EncoderShim(NetworkShim):
    """Saves adapters with a fingerprint of their base, and a fully trained transformer whole."""

    is_encoder = True

    def __init__(self, name: str, network: Callable[..., EncoderNetwork], *, adapted: bool) -> None:
        super().__init__(network)
        self.name = name
        self.adapted = adapted

    def build(self, **settings: Any) -> None:
        if "base" in settings:
            base = pretrained.rebuild(settings["base"])
        else:
            base = (pretrained.fetch_again if settings else pretrained.fetch)(self.name)
        if self.adapted:
            fingerprint = pretrained.fingerprint(base.model)
            if settings.setdefault("fingerprint", fingerprint) != fingerprint:
                raise ValueError(
                    f"The weights of the encoder {base.model.config.name_or_path!r} differ from those that "
                    "this pipeline was trained on, so its adapters do not fit. Use the one in its config.cfg."
                )
        else:
            settings["base"] = pretrained.describe(base)
        super().build(base=base)
        self.cfg = settings

    def weights(self) -> dict[str, Tensor]:
        return {name: weights for name, weights in self.network.named_parameters() if weights.requires_grad}

    def finish_update(self, optimizer: Optimizer) -> None:
        super().finish_update(optimizer)
        self.network.weights_changed()


def prepared(model: Any, is_train: bool) -> EncoderNetwork:
    """The model's network, in the mode for training or for inference."""
    network = model.shims[0].network
    if network.training != is_train:
        network.train(is_train)
    if is_train:
        set_dropout(network, model.attrs["dropout_rate"])
    return network


def _initialize(model: Any, X: list[Doc] | None = None, Y: Any = None) -> None:
    shim = model.shims[0]
    if not shim.is_built:
        shim.build()
    model.set_dim("nO", shim.network.width)


def _forward(model: Any, docs: list[Doc], is_train: bool) -> tuple[list[Floats2d], Callable]:
    network = prepared(model, is_train)
    texts = [[token.text for token in doc] for doc in docs]
    if model.attrs["by_sentence"]:
        bounds = ([*(sentence_starts(doc) or [0]), len(doc)] for doc in docs)
        texts = [words[a:b] for words, own in zip(texts, bounds, strict=True) for a, b in pairwise(own)]
    with torch.set_grad_enabled(is_train):
        vectors = network(texts)

    def backprop(gradients: list[Floats2d]) -> list[Doc]:
        if len(vectors):
            vectors.backward(torch.cat([xp2torch(gradient) for gradient in gradients if len(gradient)]))
        return docs

    parts = vectors.detach().split([len(doc) for doc in docs])
    return [torch2xp(part, ops=model.ops) for part in parts], backprop  # type: ignore[misc]
