"""The `multiseq` component: any number of labels for each word."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language
from spacy.training import Example
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from ...encoder.listeners import Tok2Vec
from ..text import Text
from .base import task
from .metrics import SEPARATOR, multi_accuracy, multi_macro_f1, multi_micro_f1, span_f1, split_labels
from .token_task import TokenTask

# (words, labels): 1 or 0, and NaN for a word that is not annotated.
Truth = NDArray[np.float32]


@task("multiseq", "nlpfcis.TokenClassifier.v1", threshold=0.5)
class MultiSeq(TokenTask[Truth]):
    """A word's labels are joined by `|`. One without any has `O` or `_`, as in the training data."""

    METRICS = {  # noqa: RUF012
        "multi_span_f1": span_f1,
        "acc": multi_accuracy,
        "micro_f1": multi_micro_f1,
        "macro_f1": multi_macro_f1,
    }
    ATTRIBUTES = ("morph",)

    def __init__(
        self,
        nlp: Language,
        name: str,
        model: Tok2Vec,
        attribute: str | None,
        metric: str | None,
        loss_weight: float,
        threshold: float,
    ) -> None:
        super().__init__(nlp, name, model, attribute, metric, loss_weight)
        self.threshold = threshold

    def learn_labels(self, examples: Iterable[Example]) -> None:
        values = {value for example in examples for value in self.gold(example)}
        for label in sorted({label for value in values for label in split_labels(value)}):
            self.add_label(label)
        self.cfg.setdefault("none", "_" if "_" in values or self.attribute else "O")

    def build(self, nlp: Language | None) -> None:
        super().build(nlp)
        # Most labels are absent from most words.
        nn.init.constant_(self.network.output.bias, -np.log(len(self.labels)))

    def encode_values(self, values: list[str], text: Text) -> Truth:
        labels = list(map(split_labels, values))
        truth = np.zeros((len(values), len(self.labels)), dtype=np.float32)
        rows = np.repeat(np.arange(len(values)), list(map(len, labels)))
        truth[rows, self.label_indices(label for own in labels for label in own)] = 1
        truth[[not value for value in values]] = np.nan
        return truth

    def loss(self, texts: list[Text], targets: list[Truth]) -> Tensor:
        truth = self.tensor(np.concatenate(targets))
        logits = self.network(*self.inputs(texts))
        return binary_cross_entropy_with_logits(logits, truth.nan_to_num(), truth.isfinite(), reduction="sum")

    def choose(self, texts: list[Text]) -> list[str]:
        labels = np.array(self.labels, dtype=object)
        values = []
        for logits in self.chunks(texts):
            probabilities = logits.sigmoid().cpu().numpy()
            chosen = probabilities > self.threshold
            if self.attribute:
                chosen &= self._likeliest_of_each_feature(probabilities)
            values += [SEPARATOR.join(labels[own]) or self.cfg["none"] for own in chosen]
        return values

    def _likeliest_of_each_feature(self, probabilities: Truth) -> NDArray[np.bool_]:
        """A word cannot be both Number=Sing and Number=Plur."""
        features = np.array([label.partition("=")[0] for label in self.labels])
        best = np.zeros(probabilities.shape, dtype=bool)
        for feature in set(features):
            own = np.flatnonzero(features == feature)
            best[np.arange(len(best)), own[probabilities[:, own].argmax(axis=1)]] = True
        return best
