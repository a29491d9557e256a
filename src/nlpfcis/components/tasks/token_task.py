"""Tasks that give each word a value."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example
from torch import Tensor

from ...annotations.tasks import Tasks
from ..base import Target
from ..text import Ints, Text, same_tokens
from .attributes import ATTRIBUTES
from .base import TaskPipe, words_of
from .networks import SPELLING

# Stands for a word that has no label. Torch's losses pass over it.
UNLABELLED = -100


class TokenTask(TaskPipe[Target, list[str]]):
    """A subclass turns a text's values into its target, and all words' scores into values."""

    # Words scored at once in prediction.
    CHUNK = 4096
    # Whether predictions go to `doc._.tasks` as well as to the attribute.
    KEEPS_COLUMN = False

    def encode_values(self, values: list[str], text: Text) -> Target:
        raise NotImplementedError

    def choose(self, texts: list[Text]) -> list[str]:
        """A value for each word of these texts, none of which is empty."""
        raise NotImplementedError

    def values(self, doc: Doc) -> list[str]:
        """The task's value for each word of a Doc, spelled as in the training files."""
        return self._read(Text(doc), prefer_column=False)

    def gold(self, example: Example) -> list[str]:
        """The reference's value for each word of the predicted Doc."""
        values = self._read(Text(example.reference), prefer_column=True)
        return values if same_tokens(example) else self.realign(values, _counterparts(example, "x2y"))

    def realign(self, values: list[str], sources: Ints) -> list[str]:
        """`values` in another tokenization, whose words have these counterparts, or -1."""
        return [values[source] if source >= 0 else "" for source in sources]

    def build(self, nlp: Any) -> None:
        self.require_labels(
            f"the attribute {self.attribute}" if self.attribute else f"doc._.tasks[{self.name!r}]"
        )
        self.build_network(labels=len(self.labels))

    def target(self, example: Example, text: Text) -> Target | None:
        if self.applies_to(example.predicted) and any(values := self.gold(example)):
            return self.encode_values(values, text)
        return None

    def is_needed(self, doc: Doc) -> bool:
        if not self.applies_to(doc) or not len(text := Text(doc)):
            return False
        if self.attribute:
            return ATTRIBUTES[self.attribute].is_missing(text)
        return not all(self._read(text, prefer_column=True))

    def decode(self, texts: list[Text]) -> list[list[str]]:
        values = self.choose(texts) if texts else []
        return [values[start:end] for start, end in pairwise(accumulate(map(len, texts), initial=0))]

    def annotate(self, doc: Doc, prediction: list[str]) -> None:
        text = Text(doc)
        if self.attribute:
            ATTRIBUTES[self.attribute].write(text, prediction)
            if not self.KEEPS_COLUMN:
                return
        column = Tasks(doc).get(self.name) or [""] * len(doc)
        for token, value in zip(text.tokens.tolist(), prediction, strict=True):
            column[token] = column[token] or value
        Tasks(doc)[self.name] = column

    def compare(self, example: Example) -> tuple[Sequence[str], Sequence[str]] | None:
        gold = self._read(Text(example.reference), prefer_column=True)
        found = self._read(Text(example.predicted), prefer_column=False)
        if not same_tokens(example):
            found = self.realign(found, _counterparts(example, "y2x"))
        return (gold, found) if any(gold) else None

    def inputs(self, texts: list[Text]) -> tuple[Tensor, Tensor]:
        """All words' vectors and spelling: (words, width) and (words, features)."""
        return next(self.vectors(texts)), self._spelling(texts)

    def chunks(self, texts: list[Text], starts: Sequence[int] = ()) -> Iterator[Any]:
        """The network's output for the words from each start to the next, or for `CHUNK` at a time."""
        spelling = self._spelling(texts)
        starts = starts or range(0, len(spelling), self.CHUNK)
        return map(self.network, self.vectors(texts, starts), spelling.tensor_split(list(starts[1:])))

    def indices(self, labels: Sequence[str]) -> Ints:
        """Each label's place, or UNLABELLED for ""."""
        indices = np.full(len(labels), UNLABELLED)
        indices[[bool(label) for label in labels]] = self.label_indices(filter(None, labels))
        return indices

    def _spelling(self, texts: list[Text]) -> Tensor:
        return self.tensor(
            np.concatenate([text.doc.to_array(SPELLING)[text.tokens] for text in texts]).view(np.int64)
        )

    def _read(self, text: Text, *, prefer_column: bool) -> list[str]:
        """A dataset file's labels are in a column even where predictions go to an attribute."""
        attribute = ATTRIBUTES.get(self.attribute or "")
        is_in_column = prefer_column or self.KEEPS_COLUMN or not attribute
        column = Tasks(text.doc).get(self.name) if is_in_column else None
        if not isinstance(column, list):
            return attribute.read(text) if attribute else [""] * len(text)
        values = [column[token] for token in text.tokens.tolist()]
        return list(map(attribute.clean, values, words_of(text))) if attribute else values


def _counterparts(example: Example, direction: Any) -> Ints:
    """For each word of one Doc, the word of the other that has the same text, or -1."""
    docs = (example.predicted, example.reference)
    own, other = map(Text, docs if direction == "x2y" else docs[::-1])
    aligned = getattr(example.alignment, direction)
    places = {token: place for place, token in enumerate(other.tokens.tolist())}
    counterparts = np.full(len(own), -1)
    for place, token in enumerate(own.tokens.tolist()):
        found = aligned[token].tolist()
        if len(found) == 1 and len(other.doc[found[0]]) == len(own.doc[token]):
            counterparts[place] = places.get(found[0], -1)
    return counterparts
