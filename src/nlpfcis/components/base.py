"""The torch plumbing that every trainable component shares."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

import numpy as np
import torch
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate, torch2xp, xp2torch
from thinc.types import Floats2d
from torch import Tensor, nn

from ..corpus.grouping import fill
from ..encoder.cpu import side_by_side
from ..encoder.listeners import Tok2Vec
from ..encoder.network import EncoderNetwork
from ..encoder.pipe import borrow
from ..encoder.precision import Precision, autocast
from ..encoder.shim import NetworkShim, initialize_child, run_child
from ..layers.dropout import set_dropout
from .text import Ints, Text

Target = TypeVar("Target")
Prediction = TypeVar("Prediction")
Chunk = TypeVar("Chunk")
Result = TypeVar("Result")
Scorer = Callable[..., dict[str, Any]]

# Further digits are noise.
SCORE_DIGITS = 4
# A component added with no config gets a small network of its own, as spaCy's do.
DEFAULT_TOK2VEC = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    "pretrained_vectors": None,
    "width": 96,
    "depth": 4,
    "embed_size": 2000,
    "window_size": 1,
    "maxout_pieces": 3,
    "subword_features": True,
}


class HeadShim(NetworkShim):
    def __init__(self, build: Callable[..., nn.Module], precision: Precision) -> None:
        super().__init__(build)
        self.precision = precision

    def discard(self) -> None:
        self._model = None


def with_network(
    name: str, tok2vec: Tok2Vec, network: Callable[..., nn.Module], precision: Precision
) -> Tok2Vec:
    """A model that gives `tok2vec`'s vectors, and holds the network that its component runs on them."""
    return Model(
        name,
        run_child,
        init=initialize_child,
        layers=[tok2vec],
        refs={"tok2vec": tok2vec},
        shims=[HeadShim(network, precision)],
        attrs={"dropout_rate": 0.0},
    )


class TorchPipe(TrainablePipe, Generic[Target, Prediction]):
    """A component supplies its labels, targets, loss and decoding. This does the rest."""

    # `nlp.pipe` counts documents, whatever their length. This bounds the vectors held at once.
    BATCH_TOKENS = 20_000
    # If not, Texts come without vectors, and `loss` and `decode` call `self.encoder` with their own input.
    shares_encoding = True
    encoder: EncoderNetwork

    def __init__(
        self, vocab: Vocab, model: Tok2Vec, name: str, *, loss_weight: float, scorer: Scorer | None
    ) -> None:
        self.vocab = vocab
        self.model = model
        self.name = name
        self.cfg: dict[str, Any] = {"labels": []}
        self.loss_weight = loss_weight
        self.scorer = scorer

    def survey(self, examples: Iterable[Example]) -> None:
        """Learn from the training data what the network's shape depends on, such as the labels.

        It adds to what `self.cfg` holds, and keeps the order, since `extend` calls it on a trained component.
        """
        raise NotImplementedError

    def build(self, nlp: Language | None) -> None:
        """Call `build_network`, and set any weights that do not start at random."""
        raise NotImplementedError

    def target(self, example: Example, text: Text) -> Target | None:
        """What the network should predict, or None if the example does not say."""
        raise NotImplementedError

    def loss(self, texts: list[Text], targets: list[Target]) -> Tensor:
        """The sum of the losses of all decisions."""
        raise NotImplementedError

    def is_needed(self, doc: Doc) -> bool:
        """Whether the Doc lacks what this component adds."""
        raise NotImplementedError

    def decode(self, texts: list[Text]) -> list[Prediction]:
        raise NotImplementedError

    def annotate(self, doc: Doc, prediction: Prediction) -> None:
        raise NotImplementedError

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg["labels"])

    @property
    def label_data(self) -> list[str]:
        return list(self.labels)

    @property
    def network(self) -> Any:
        return self._shim.network

    def add_label(self, label: str) -> int:
        if not isinstance(label, str):
            raise ValueError(f"A label must be a string, not {label!r}.")
        if label in self.cfg["labels"]:
            return 0
        if self._shim.is_built:
            raise ValueError(f"Cannot add the label {label!r} to {self.name!r} once it is initialized.")
        self.cfg["labels"].append(label)
        self.vocab.strings.add(label)
        return 1

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: Sequence[str] | None = None,
    ) -> None:
        validate_get_examples(get_examples, f"{type(self).__name__}.initialize")
        self._shim.discard()
        for label in labels or ():
            self.add_label(label)
        self.survey(get_examples())
        self.model.initialize(X=self._sample())
        self.build(nlp)

    def extend(self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None) -> None:
        """Make room in a trained component for the examples' new labels. What it has learned is kept."""
        trained = self.network.state_dict()
        self._shim.discard()
        self.survey(get_examples())
        self.build(nlp)
        self.keep_weights(trained)

    def keep_weights(self, trained: dict[str, Tensor]) -> None:
        """Put the old weights in the widened network, where new labels come last."""
        for name, weights in self.network.state_dict().items():
            if name in trained:
                kept = tuple(
                    slice(min(sizes)) for sizes in zip(weights.shape, trained[name].shape, strict=True)
                )
                weights[kept] = trained[name][kept]

    def build_network(self, **sizes: Any) -> None:
        self._shim.build(width=self.model.predict(self._sample())[0].shape[1], **sizes)

    def require_labels(self, source: str) -> None:
        if not self.labels:
            raise ValueError(
                f"{self.name!r} has no labels. Call add_label, or train on examples with {source}."
            )

    def label_indices(self, labels: Iterable[str]) -> Ints:
        indices = {label: index for index, label in enumerate(self.labels)}
        try:
            return np.array([indices[label] for label in labels], dtype=np.int64)
        except KeyError as error:
            raise ValueError(f"{self.name!r} was initialized without the label {error}.") from None

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in fill(((doc, len(doc)) for doc in stream), self.BATCH_TOKENS, batch_size):
            yield from super().pipe(docs, batch_size=batch_size)

    def predict(self, docs: Iterable[Doc]) -> list[Prediction | None]:
        """A prediction for each Doc, or None for one that needs none."""
        docs = list(docs)
        network = self.network
        needed = [doc for doc in docs if self.is_needed(doc)]
        filled = [doc for doc in needed if len(doc) and self.shares_encoding]
        vectors = dict(zip(filled, self.model.predict(filled) if filled else [], strict=True))
        if any(not rows[:1].any() and not rows.any() for rows in vectors.values()):
            raise ValueError(
                f"{self.name!r} got no token vectors. Is the component that it listens to disabled?"
            )
        texts = [Text(doc, xp2torch(vectors[doc]) if doc in vectors else None) for doc in needed]
        if network.training:
            network.eval()
        with (
            self._encoder_for(needed, is_train=False),
            torch.inference_mode(),
            self._autocast(is_train=False),
        ):
            predictions = dict(zip(needed, self.decode(texts), strict=True))
        return [predictions.get(doc) for doc in docs]

    def set_annotations(self, docs: Iterable[Doc], scores: list[Prediction | None]) -> None:
        for doc, prediction in zip(docs, scores, strict=True):
            if prediction is not None:
                self.annotate(doc, prediction)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        examples = list(examples)
        if self.shares_encoding:
            return super().update(examples, drop=drop, sgd=sgd, losses=losses)
        losses = {} if losses is None else losses
        set_dropout_rate(self.model, drop)
        with self._encoder_for([example.predicted for example in examples], is_train=True):
            losses[self.name] = losses.get(self.name, 0.0) + self._learn(examples, [None] * len(examples))
        if sgd:
            self.finish_update(sgd)
        return losses

    def get_loss(self, examples: Iterable[Example], scores: list[Floats2d]) -> tuple[float, list[Floats2d]]:
        """The loss, and its gradient with respect to `scores`, the token vectors.

        It is zero where there are no labels, not absent: the stock transformer waits for every listener.
        """
        leaves = [xp2torch(rows, requires_grad=True) for rows in scores]
        loss = self._learn(list(examples), leaves)
        gradients: list[Any] = [
            torch2xp(torch.zeros_like(leaf) if leaf.grad is None else leaf.grad, ops=self.model.ops)
            for leaf in leaves
        ]
        return loss, gradients

    def tensor(self, values: Any) -> Tensor:
        """`values` on the network's device."""
        return torch.as_tensor(values, device=self._shim.device)

    def map_chunks(self, run: Callable[[Chunk], Result], chunks: Iterable[Chunk]) -> Iterator[Result]:
        """`map`. When annotating on a CPU, each thread takes a chunk, so `run` must be thread-safe."""
        if not torch.is_inference_mode_enabled() or self._shim.device.type != "cpu":
            return map(run, chunks)
        # The mode is thread-local.
        return side_by_side(torch.inference_mode()(run), chunks)

    @property
    def _shim(self) -> Any:
        return self.model.shims[0]

    def _learn(self, examples: list[Example], vectors: Sequence[Tensor | None]) -> float:
        texts, targets = [], []
        for example, rows in zip(examples, vectors, strict=True):
            text = Text(example.predicted, rows)
            if len(text) and (target := self.target(example, text)) is not None:
                texts.append(text)
                targets.append(target)
        if not texts:
            return 0.0
        set_dropout(self.network.train(), self.model.attrs["dropout_rate"])
        with self._autocast(is_train=True):
            loss = self.loss(texts, targets) * self.loss_weight / len(examples)
        if loss.requires_grad:
            loss.backward()
        return loss.item()

    @contextmanager
    def _encoder_for(self, docs: list[Doc], *, is_train: bool) -> Iterator[None]:
        if self.shares_encoding:
            yield
            return
        with borrow(self.model, docs, is_train=is_train) as self.encoder, torch.set_grad_enabled(is_train):
            yield

    def _sample(self) -> list[Doc]:
        return [Doc(self.vocab, words=["sample"])]

    def _autocast(self, *, is_train: bool) -> torch.autocast:
        device = self._shim.device
        # On a CPU each new shape in bf16 is compiled and kept, which costs a head more than it gains.
        return autocast("fp32" if device.type == "cpu" and not is_train else self._shim.precision, device)
