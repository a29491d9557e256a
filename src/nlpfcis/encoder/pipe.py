"""The `encoder` component: one encoding of each document, shared by all that listen."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from spacy.vocab import Vocab
from spacy_transformers import Transformer
from spacy_transformers.layers import TransformerListener
from thinc.api import Optimizer, set_dropout_rate
from thinc.types import Floats2d

from .cache import VectorCache
from .listeners import Tok2Vec, connect
from .model import EncoderShim, prepared
from .network import EncoderNetwork


@Language.factory("encoder", default_config={"model": {"@architectures": "nlpfcis.Encoder.v1"}})
def make_encoder(nlp: Language, name: str, model: Tok2Vec) -> "Encoder":
    return Encoder(nlp.vocab, model, name=name)


def borrow(tok2vec: Tok2Vec, docs: list[Doc], *, is_train: bool) -> AbstractContextManager[EncoderNetwork]:
    """The network of the encoder that a `tok2vec` layer listens to or holds."""
    for layer in tok2vec.walk():
        if encoder := getattr(layer, "encoder", None):
            return encoder.lend(layer, docs, is_train)
        if any(isinstance(shim, EncoderShim) for shim in layer.shims):
            return nullcontext(prepared(layer, is_train))
    raise ValueError(
        "This component gives the transformer an input of its own, so its tok2vec must be nlpfcis.Encoder.v1 "
        "or listen to an `encoder` component."
    )


@dataclass
class _Batch:
    """A training step that waits for its listeners' gradients. Its forward pass waits for one to ask."""

    vectors: dict[Doc, Any]
    backprop: Callable[[list[Floats2d]], Any] | None = None
    gradients: dict[Doc, Any] = field(default_factory=dict)
    answered: set[int] = field(default_factory=set)
    # Set when the step was asked for before the listeners had run.
    optimizer: Optimizer | None = None


class Encoder(Transformer):
    """Encodes documents when a listener first asks, and trains on all listeners' gradients at once."""

    def __init__(self, vocab: Vocab, model: Tok2Vec, *, name: str = "encoder") -> None:
        super().__init__(vocab, model, name=name)
        self.cfg: dict[str, Any] = {}
        self._cache = VectorCache()
        self._batch: _Batch | None = None

    def add_listener(self, listener: TransformerListener, component_name: str) -> None:
        super().add_listener(listener, component_name)
        connect(listener, self)

    def __call__(self, doc: Doc) -> Doc:
        self._cache.discard([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        return map(self, stream)

    def predict(self, docs: Iterable[Doc]) -> list[Floats2d]:
        """A (tokens, width) array for each Doc."""
        self._settle()
        return self.model.predict(list(docs))

    def set_annotations(self, docs: Iterable[Doc], predictions: list[Floats2d]) -> None:
        """The encoder leaves nothing on a Doc."""

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        validate_examples(examples, "Encoder.update")
        self._settle()
        set_dropout_rate(self.model, drop)
        self._batch = _Batch(dict.fromkeys(example.predicted for example in examples), optimizer=sgd or None)
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        if self._batch is None:
            self._step(sgd)
            return
        self._batch.optimizer = sgd
        # `spacy train` calls this after the listeners have run, and `nlp.update` before.
        if self._batch.answered:
            self._settle()

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        self._settle()
        return super().to_bytes(exclude=exclude)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self._settle()
        super().to_disk(path, exclude=exclude)

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self._batch, self._cache = None, VectorCache()
        return super().from_bytes(bytes_data, exclude=exclude)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        self._batch, self._cache = None, VectorCache()
        super().from_disk(path, exclude=exclude)
        return self

    def serve(self, listener: TransformerListener, docs: list[Doc], is_train: bool) -> tuple[Any, Callable]:
        """A listener's forward pass."""
        if batch := self._batch_of(docs):
            if batch.backprop is None:
                vectors, batch.backprop = self.model.begin_update(list(batch.vectors))
                batch.vectors = dict(zip(batch.vectors, vectors, strict=True))
            return [batch.vectors[doc] for doc in docs], partial(self._collect, batch, listener, docs)
        # Inference, or training with a frozen encoder.
        vectors = self._cache.get(docs, self.predict)
        if self.listeners[-1:] == [listener]:
            self._cache.discard(docs)
        return vectors, lambda gradients: docs

    @contextmanager
    def lend(
        self, listener: TransformerListener, docs: list[Doc], is_train: bool
    ) -> Iterator[EncoderNetwork]:
        """The network, for a listener that gives it its own input and sends its gradient by autograd."""
        if (batch := self._batch_of(docs)) is None:
            self._settle()
        yield prepared(self.model, is_train=batch is not None)
        if batch is not None and is_train:
            self._collect(batch, listener, [], [])

    def _batch_of(self, docs: list[Doc]) -> _Batch | None:
        batch = self._batch
        return batch if batch is not None and all(doc in batch.vectors for doc in docs) else None

    def _collect(
        self, batch: _Batch, listener: TransformerListener, docs: list[Doc], gradients: list[Floats2d]
    ) -> list[Doc]:
        factor = listener.attrs.get("grad_factor", 1.0)
        for doc, gradient in zip(docs, gradients, strict=True):
            if len(doc) and factor:
                batch.gradients[doc] = batch.gradients.get(doc, 0) + factor * gradient
        batch.answered.add(listener.id)
        if batch.optimizer is not None and len(batch.answered) == len(self.listeners):
            self._settle()
        return docs

    def _settle(self) -> None:
        """Run the waiting backward pass and step.

        A listener without labels never answers, so whatever reads the weights next calls this too.
        """
        batch, self._batch = self._batch, None
        if batch is None:
            return
        if batch.gradients and batch.backprop:
            batch.backprop([batch.gradients.get(doc, 0 * vectors) for doc, vectors in batch.vectors.items()])
        if batch.optimizer is not None:
            self._step(batch.optimizer)

    def _step(self, optimizer: Optimizer) -> None:
        self.model.finish_update(optimizer)
        self._cache.clear()
