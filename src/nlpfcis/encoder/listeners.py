"""The layers through which components read the shared encoder."""

from collections.abc import Callable
from typing import Any

from spacy.tokens import Doc
from spacy.util import registry
from spacy_transformers.data_classes import TransformerData, WordpieceBatch
from spacy_transformers.layers import TransformerListener, trfs2arrays
from thinc.api import Model, chain, get_array_module
from thinc.types import Floats2d, Ragged
from transformers.utils.generic import ModelOutput

from .shim import initialize_child, run_child

Tok2Vec = Model[list[Doc], list[Floats2d]]
Forward = Callable[[Any, list[Doc], bool], tuple[Any, Callable]]


class EncoderListener(TransformerListener):
    """Hands on the encoder's vectors as they are. The stock listener works too, but copies them thrice."""

    def __init__(self, upstream: str, grad_factor: float) -> None:
        super().__init__(upstream)
        self.attrs["grad_factor"] = grad_factor
        self._func: Forward = _unconnected


@registry.architectures("nlpfcis.EncoderListener.v1")
def build_listener(upstream: str = "*", grad_factor: float = 1.0) -> Tok2Vec:
    """grad_factor: how much this component's gradient counts in the encoder."""
    return EncoderListener(upstream, grad_factor)


def connect(listener: TransformerListener, encoder: Any) -> None:
    """Make a listener ask the encoder for its vectors. Left alone, it would look on the Doc or use zeros."""
    listener._func = encoder.serve if isinstance(listener, EncoderListener) else _StockForward(encoder.serve)
    listener.encoder = encoder


@registry.architectures("nlpfcis.EncoderTok2Vec.v1")
def build_tok2vec(encoder: Tok2Vec, pooling: Model[Ragged, Floats2d], grad_factor: float = 1.0) -> Tok2Vec:
    """What `replace_listeners` leaves in the place of a stock listener."""
    return chain(_for_stock_listener(encoder), trfs2arrays(pooling, grad_factor))


def replace_listener(encoder: Tok2Vec, listener: TransformerListener, _pipe: object) -> Model:
    return encoder if isinstance(listener, EncoderListener) else _for_stock_listener(encoder)


def replace_listener_config(encoder: dict[str, Any], listener: dict[str, Any]) -> dict[str, Any]:
    if "pooling" not in listener:
        return encoder
    kept: dict[str, Any] = {key: listener[key] for key in ("pooling", "grad_factor") if key in listener}
    return {"@architectures": "nlpfcis.EncoderTok2Vec.v1", "encoder": encoder, **kept}


class _StockForward:
    """Dresses token vectors as spacy-transformers' data, with one piece a token."""

    def __init__(self, forward: Forward) -> None:
        self.forward = forward

    def __call__(self, model: Any, docs: list[Doc], is_train: bool) -> tuple[list[TransformerData], Callable]:
        vectors, backprop = self.forward(model, docs, is_train)

        def undress(gradients: list[TransformerData]) -> list[Doc]:
            # Empty documents have no entry among the gradients.
            rest = (gradient.model_output["last_hidden_state"][0] for gradient in gradients)
            return backprop([next(rest) if len(rows) else rows for rows in vectors])

        return list(map(_transformer_data, vectors)), undress


def _transformer_data(vectors: Floats2d) -> TransformerData:
    if not len(vectors):
        return TransformerData.empty()
    xp = get_array_module(vectors)
    align = Ragged(xp.arange(len(vectors), dtype="i"), xp.ones(len(vectors), dtype="i"))
    output = ModelOutput(last_hidden_state=vectors.reshape((1, *vectors.shape)))
    return TransformerData(WordpieceBatch.empty(), output, align)


def _for_stock_listener(encoder: Tok2Vec) -> Model:
    return Model(
        "nlpfcis-transformer-data", _StockForward(run_child), init=initialize_child, layers=[encoder]
    )


def _unconnected(model: Model, docs: list[Doc], is_train: bool) -> tuple[Any, Callable]:
    raise ValueError(
        "This component listens to an `encoder` component, but none comes before it in the pipeline. "
        'Add it, as with nlp.add_pipe("encoder", source=..., first=True).'
    )
