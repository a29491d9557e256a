"""The `string2string` component: a string for each word, such as its lemma, made by an edit script."""

import json
from collections.abc import Iterable

import numpy as np
import torch
from spacy.training import Example
from torch import Tensor
from torch.nn.functional import cross_entropy

from ..text import Ints, Text
from .base import task, words_of
from .edit_scripts import COPY, Script, ScriptIndex, derive
from .metrics import LABEL_METRICS
from .token_task import UNLABELLED, TokenTask


@task("string2string", "nlpfcis.TokenClassifier.v1")
class String2String(TokenTask[Ints]):
    """Its labels are the scripts, as JSON. For each word it chooses among those that fit."""

    METRICS = LABEL_METRICS
    ATTRIBUTES = ("lemma",)
    _indexed: tuple[list[str], ScriptIndex] | None = None

    def learn_labels(self, examples: Iterable[Example]) -> None:
        scripts = {
            derive(word, value)
            for example in examples
            for word, value in zip(words_of(Text(example.predicted)), self.gold(example), strict=True)
            if value
        }
        for script in sorted(scripts | {COPY}) if scripts else ():
            self.add_label(json.dumps(script, ensure_ascii=False))
        self._indexed = None

    def encode_values(self, values: list[str], text: Text) -> Ints:
        places = self._index().places
        scripts = (value and derive(word, value) for word, value in zip(words_of(text), values, strict=True))
        return np.array([places.get(script, UNLABELLED) if script else UNLABELLED for script in scripts])

    def loss(self, texts: list[Text], targets: list[Ints]) -> Tensor:
        words = [word for text in texts for word in words_of(text)]
        logits = self._only_fitting(self.network(*self.inputs(texts)), words)
        return cross_entropy(logits, self.tensor(np.concatenate(targets)), reduction="sum")

    def choose(self, texts: list[Text]) -> list[str]:
        words = [word for text in texts for word in words_of(text)]
        best: list[int] = []
        for logits in self.chunks(texts):
            own = words[len(best) : len(best) + len(logits)]
            best += self._only_fitting(logits, own).argmax(dim=1).tolist()
        scripts = self._index().scripts
        return [scripts[place].apply(word) for place, word in zip(best, words, strict=True)]

    def _only_fitting(self, logits: Tensor, words: list[str]) -> Tensor:
        return logits.masked_fill(self.tensor(~self._index().fitting(words)), -torch.inf)

    def _index(self) -> ScriptIndex:
        # Loading a pipeline replaces the list of labels.
        labels = self.cfg["labels"]
        if self._indexed is None or self._indexed[0] is not labels:
            self._indexed = labels, ScriptIndex([Script(*json.loads(label)) for label in labels])
        return self._indexed[1]
