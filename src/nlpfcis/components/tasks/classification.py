"""The `classification` and `regression` components: a label or a number for a text or a pair."""

from collections.abc import Iterable
from statistics import fmean, pstdev
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from torch import Tensor
from torch.nn.functional import cross_entropy

from ..base import SCORE_DIGITS
from ..text import Text
from .base import task
from .metrics import LABEL_METRICS, pearson
from .text_task import PooledTask


@task("classification", "nlpfcis.TextClassifier.v1", attribute="cats")
class Classification(PooledTask[int, Any]):
    """Unlike spaCy's `textcat`, it reads pairs, and learns nothing from a text that has no label."""

    METRICS = LABEL_METRICS
    ATTRIBUTES = ("cats",)

    def gold(self, example: Example) -> str:
        label, cats = super().gold(example), example.reference.cats
        if label == "" and self.attribute and self.applies_to(example.predicted) and any(cats.values()):
            return max(cats, key=cats.__getitem__)
        return str(label)

    def learn_labels(self, examples: Iterable[Example]) -> None:
        for label in sorted(set(map(self.gold, examples))):
            self.add_label(label)

    def build(self, nlp: Language | None) -> None:
        self.require_labels(f"doc.cats or doc._.tasks[{self.name!r}]")
        self.build_network(labels=len(self.labels))

    def target(self, example: Example, text: Text) -> int | None:
        return int(self.label_indices([label])[0]) if (label := self.gold(example)) else None

    def loss(self, texts: list[Text], targets: list[int]) -> Tensor:
        return cross_entropy(self.logits(texts), self.tensor(targets), reduction="sum")

    def decode(self, texts: list[Text]) -> list[dict[str, float]]:
        rows = self.logits(texts).softmax(dim=1).tolist() if texts else []
        return [dict(zip(self.labels, row, strict=True)) for row in rows]

    def annotate(self, doc: Doc, prediction: dict[str, float]) -> None:
        super().annotate(doc, max(prediction, key=prediction.__getitem__))
        if self.attribute and not doc.cats.keys() & prediction.keys():
            doc.cats |= {label: round(score, SCORE_DIGITS) for label, score in prediction.items()}


@task("regression", "nlpfcis.TextClassifier.v1")
class Regression(PooledTask[float, float]):
    """The network predicts standard scores, so the numbers' unit does not matter."""

    METRICS = {"pearson": pearson}  # noqa: RUF012

    def learn_labels(self, examples: Iterable[Example]) -> None:
        if not (numbers := [float(self.gold(example)) for example in examples]):
            raise ValueError(f"{self.name!r} needs examples with a number in doc._.tasks[{self.name!r}].")
        self.cfg.setdefault("mean", fmean(numbers))
        self.cfg.setdefault("deviation", pstdev(numbers) or 1.0)

    def build(self, nlp: Language | None) -> None:
        self.build_network(labels=1)

    def target(self, example: Example, text: Text) -> float | None:
        number = self.gold(example)
        return None if number == "" else (float(number) - self.cfg["mean"]) / self.cfg["deviation"]

    def loss(self, texts: list[Text], targets: list[float]) -> Tensor:
        return (self.logits(texts)[:, 0] - self.tensor(targets)).square().sum()

    def decode(self, texts: list[Text]) -> list[float]:
        scores = self.logits(texts)[:, 0].tolist() if texts else []
        return [self.cfg["mean"] + round(score, SCORE_DIGITS) * self.cfg["deviation"] for score in scores]

    def value(self, doc: Doc) -> str:
        return f"{float(number):.8g}" if (number := super().value(doc)) else ""
