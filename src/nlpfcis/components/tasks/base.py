"""What every task shares: which Docs it applies to, dataset embeddings, and scores."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from statistics import fmean
from typing import Any, ClassVar, TypeVar

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from torch import Tensor

from ...annotations.tasks import get_membership
from ...encoder.listeners import EncoderListener, Tok2Vec
from ..base import DEFAULT_TOK2VEC, Prediction, Target, TorchPipe
from ..text import Ints, Text, Words, type_indices
from .metrics import Metric, canonical

Pipe = TypeVar("Pipe", bound="type[TaskPipe]")
# Each task type's component, by the name of its factory.
TASKS: dict[str, "type[TaskPipe]"] = {}


def task(name: str, architecture: str, **settings: Any) -> Callable[[Pipe], Pipe]:
    """Register a component as a factory and as a task type."""
    model = {"@architectures": architecture, "tok2vec": DEFAULT_TOK2VEC}
    defaults = {"model": model, "attribute": None, "metric": None, "loss_weight": 1.0, **settings}

    def register(pipe: Pipe) -> Pipe:
        pipe.ARCHITECTURE = architecture
        TASKS[name] = pipe
        Language.factory(name, default_config=defaults, func=pipe)
        return pipe

    return register


class TaskPipe(TorchPipe[Target, Prediction]):
    """A component whose name is that of its task. It leaves alone the Docs of datasets without that task."""

    ARCHITECTURE: ClassVar[str]
    # The first is the default.
    METRICS: ClassVar[dict[str, Metric]]
    # Where in spaCy's own annotations the task may live. Otherwise it lives in `doc._.tasks`.
    ATTRIBUTES: ClassVar[Sequence[str]] = ()

    def __init__(
        self,
        nlp: Language,
        name: str,
        model: Tok2Vec,
        attribute: str | None,
        metric: str | None,
        loss_weight: float,
    ) -> None:
        super().__init__(nlp.vocab, model, name, loss_weight=loss_weight, scorer=None)
        if attribute is not None and attribute not in self.ATTRIBUTES:
            choices = ", ".join([*self.ATTRIBUTES, "null"])
            raise ValueError(f"The attribute of {name!r} cannot be {attribute!r}. Choose from {choices}.")
        self.attribute = attribute
        self.metric = self.choose_metric(metric)
        self.cfg["embeddings"] = []

    @classmethod
    def choose_metric(cls, name: str | None) -> str:
        metric = canonical(name) if name else next(iter(cls.METRICS))
        if metric not in cls.METRICS:
            raise ValueError(f"the metric {name!r} does not fit. Choose from {', '.join(cls.METRICS)}.")
        return metric

    @classmethod
    def score_weights(cls, name: str, metric: str) -> dict[str, float | None]:
        """The scores to show in training, and how much each counts in choosing the best model."""
        return {f"{name}_{metric}": 1.0}

    def learn_labels(self, examples: Iterable[Example]) -> None:
        raise NotImplementedError

    def compare(self, example: Example) -> tuple[Sequence[Any], Sequence[Any]] | None:
        """The right values and the predicted ones, or None if the example has none."""
        raise NotImplementedError

    def applies_to(self, doc: Doc) -> bool:
        membership = get_membership(doc)
        return membership is None or self.name in membership.tasks

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: Sequence[str] | None = None,
    ) -> None:
        super().initialize(get_examples, nlp=nlp, labels=labels)
        # A factory cannot declare them, since they have the component's name in them.
        weights = nlp.config["training"]["score_weights"] if nlp else {}
        if not any(key.startswith(f"{self.name}_") for key in weights):
            weights.update(self.score_weights(self.name, self.metric))

    def survey(self, examples: Iterable[Example]) -> None:
        own = [example for example in examples if self.applies_to(example.predicted)]
        found = {name for example in own for name in _embeddings(example.predicted)}
        self.cfg["embeddings"] += sorted(found.difference(self.cfg["embeddings"]))
        self.learn_labels(own)

    def build_network(self, **sizes: Any) -> None:
        super().build_network(datasets=len(self.cfg["embeddings"]), **sizes)

    def update(self, examples: Iterable[Example], **settings: Any) -> dict[str, float]:
        # Our encoder does no work for a batch that nobody asks for. Other listeners must see every batch.
        if isinstance(self.model.get_ref("tok2vec"), EncoderListener):
            examples = [example for example in examples if self.applies_to(example.predicted)]
        return super().update(examples, **settings)

    def vectors(self, texts: list[Text], starts: Iterable[int] = (0,)) -> Iterator[Tensor]:
        """The words' vectors with their datasets' embeddings, from each start to the next: (words, width)."""
        words = Words(texts)
        rows = np.concatenate(list(map(self.dataset_rows, texts))) if self.cfg["embeddings"] else None
        for start, end in pairwise([*starts, len(words)]):
            vectors = words.vectors(start, end)
            yield vectors if rows is None else self.network.datasets(vectors, self.tensor(rows[start:end]))

    def dataset_rows(self, text: Text) -> Ints:
        """Each word's row among the dataset embeddings."""
        rows = type_indices(_embeddings(text.doc) or [""], self.cfg["embeddings"])
        return np.broadcast_to(rows, len(text.doc))[text.tokens]

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        """Each metric's mean over the datasets, so that a small one counts as much as a large one."""
        datasets = defaultdict(list)
        for example in examples:
            if self.applies_to(example.predicted) and (pair := self.compare(example)):
                membership = get_membership(example.predicted)
                datasets[membership.dataset if membership else ""].append(pair)
        each = {
            dataset: {name: metric(pairs) for name, metric in self.METRICS.items()}
            for dataset, pairs in datasets.items()
        }
        scores: dict[str, Any] = {
            f"{self.name}_{name}": fmean(own[name] for own in each.values()) if each else None
            for name in self.METRICS
        }
        return scores | ({f"{self.name}_per_dataset": each} if len(each) > 1 else {})


def words_of(text: Text) -> list[str]:
    strings = text.doc.vocab.strings
    return [strings[code] for code in text.doc.to_array("ORTH")[text.tokens].tolist()]


def _embeddings(doc: Doc) -> Sequence[str]:
    """No id, one for the whole Doc, or one for each token."""
    membership = get_membership(doc)
    ids = membership.embedding if membership else None
    return [ids] if isinstance(ids, str) else ids or []
