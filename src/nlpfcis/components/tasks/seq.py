"""The `seq` component: a label for each word."""

from collections.abc import Iterable

import numpy as np
from spacy.training import Example
from torch import Tensor
from torch.nn.functional import cross_entropy

from ...corpus.record import UPOS
from ..text import Ints, Text
from .base import task
from .metrics import LABEL_METRICS, span_f1
from .token_task import TokenTask


@task("seq", "nlpfcis.TokenClassifier.v1")
class Seq(TokenTask[Ints]):
    METRICS = LABEL_METRICS | {"span_f1": span_f1}
    ATTRIBUTES = ("pos", "tag", "morph", "lemma")

    def learn_labels(self, examples: Iterable[Example]) -> None:
        for label in sorted({value for example in examples for value in self.gold(example)} - {""}):
            self.add_label(label)

    def add_label(self, label: str) -> int:
        if self.attribute == "pos" and label not in UPOS:
            raise ValueError(
                f'{label!r} is no UPOS tag. For other tags, give {self.name!r} the attribute "tag".'
            )
        return super().add_label(label)

    def encode_values(self, values: list[str], text: Text) -> Ints:
        return self.indices(values)

    def loss(self, texts: list[Text], targets: list[Ints]) -> Tensor:
        logits = self.network(*self.inputs(texts))
        return cross_entropy(logits, self.tensor(np.concatenate(targets)), reduction="sum")

    def choose(self, texts: list[Text]) -> list[str]:
        labels = self.labels
        return [labels[index] for logits in self.chunks(texts) for index in logits.argmax(dim=1).tolist()]
