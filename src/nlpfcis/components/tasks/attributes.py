"""spaCy's token attributes as columns: a string for each word, and "" where there is none."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from spacy.parts_of_speech import IDS as POS_IDS

from ...annotations import add_mentions, get_mentions, is_given, sentence_starts
from ...corpus.formats.conllu_fields import COLUMNS
from ...corpus.record import flatten
from ...corpus.tags import from_tags, to_tags
from ..text import Text

_MORPH = next(column for column in COLUMNS if column.name == "morphs")


class Attribute:
    def __init__(self, name: str) -> None:
        self.name: Any = name

    def clean(self, value: str, word: str) -> str:
        """A file's value as `read` would give it."""
        return "" if value == "_" != word else value

    def is_missing(self, text: Text) -> bool:
        return not text.doc.to_array(self.name)[text.tokens].all()

    def read(self, text: Text) -> list[str]:
        strings = text.doc.vocab.strings
        return [strings[code] for code in text.doc.to_array(self.name)[text.tokens].tolist()]

    def write(self, text: Text, values: list[str]) -> None:
        """A token that has a value keeps it."""
        present = text.doc.to_array(self.name)
        codes = self._for_whitespace(text)
        codes[text.tokens] = np.fromiter(map(self._coder(text), values), np.uint64, len(values))
        merged: Any = np.where(present, present, codes)
        text.doc.from_array([self.name], merged)

    def _coder(self, text: Text) -> Callable[[str], int]:
        return text.doc.vocab.strings.add

    def _for_whitespace(self, text: Text) -> Any:
        return np.full(len(text.doc), self._coder(text)("_SP"), dtype=np.uint64)


class Pos(Attribute):
    def clean(self, value: str, word: str) -> str:
        return "" if value == "_" else value

    def _coder(self, text: Text) -> Callable[[str], int]:
        return lambda value: POS_IDS["SPACE" if value == "_SP" else value]


class Lemma(Attribute):
    def _for_whitespace(self, text: Text) -> Any:
        return text.doc.to_array("ORTH")


class Morph(Attribute):
    """`_` says that a word has no features."""

    def clean(self, value: str, word: str) -> str:
        return _in_order(value)

    def read(self, text: Text) -> list[str]:
        return list(map(_in_order, super().read(text)))

    def _coder(self, text: Text) -> Callable[[str], int]:
        return lru_cache(lambda value: text.doc.vocab.morphology.add("_" if value == "_SP" else value))


class Arcs(Attribute):
    """`head:label`, where heads count the Doc's words from 1 and the root's is 0."""

    def clean(self, value: str, word: str) -> str:
        return "0:ROOT" if value == "0:root" else value

    def is_missing(self, text: Text) -> bool:
        return not text.doc.has_annotation("DEP")

    def read(self, text: Text) -> list[str]:
        steps = text.doc.to_array("HEAD").astype(np.int64)[text.tokens]
        heads = np.where(
            steps, np.searchsorted(text.tokens, text.tokens + steps).clip(max=len(text) - 1) + 1, 0
        )
        pairs = zip(heads.tolist(), super().read(text), strict=True)
        return [self.clean(f"{head}:{label}", "") if label else "" for head, label in pairs]

    def write(self, text: Text, values: list[str]) -> None:
        doc, words = text.doc, text.tokens
        numbers, labels = zip(*(value.split(":", 1) for value in values), strict=True)
        places = np.arange(len(doc))
        heads, deps = places.copy(), np.full(len(doc), doc.vocab.strings.add("dep"), dtype=np.uint64)
        if len(words) < len(doc):
            # Whitespace hangs from the word before it, or from the next if it opens a sentence.
            starts = np.array(sentence_starts(doc) or [0])
            following = np.searchsorted(words, places)
            before, after = words[(following - 1).clip(min=0)], words[following.clip(max=len(words) - 1)]
            heads = np.where(
                before >= starts[np.searchsorted(starts, places, side="right") - 1], before, after
            )
        chosen = np.array(list(map(int, numbers)))
        heads[words] = np.where(chosen, words[chosen - 1], words)
        deps[words] = np.fromiter(map(doc.vocab.strings.add, labels), np.uint64, len(labels))
        columns: Any = np.stack([(heads - places).astype(np.uint64), deps], axis=1)
        doc.from_array(["HEAD", "DEP"], columns)


class Entities(Attribute):
    """BIO tags. Predicted mentions join those that the Doc has."""

    def is_missing(self, text: Text) -> bool:
        return not is_given(text.doc, "mentions")

    def read(self, text: Text) -> list[str]:
        if (mentions := get_mentions(text.doc)) is None:
            return [""] * len(text)
        spans = text.word_spans(mentions).tolist()
        return to_tags(flatten(m.at(*span) for m, span in zip(mentions, spans, strict=True)), len(text))

    def write(self, text: Text, values: list[str]) -> None:
        if is_given(text.doc, "mentions"):
            return
        words = text.tokens.tolist()
        add_mentions(text.doc, (m.at(words[m.start], words[m.end - 1] + 1) for m in from_tags(values)))


@lru_cache(maxsize=10_000)
def _in_order(features: str) -> str:
    return features and _MORPH.format(features)


ATTRIBUTES: dict[str, Attribute] = {
    "pos": Pos("POS"),
    "tag": Attribute("TAG"),
    "lemma": Lemma("LEMMA"),
    "morph": Morph("MORPH"),
    "dep": Arcs("DEP"),
    "ents": Entities("ENT_IOB"),
}
