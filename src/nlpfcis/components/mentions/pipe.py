"""The base class of the components that find mentions."""

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from torch import Tensor

from ...annotations import add_mentions, get_mentions, is_given
from ...annotations.store import recall
from ...corpus.dictionary import Term, dictionary_files, read_terms
from ...corpus.record import Mention
from ...corpus.source import stem
from ...layers.features import Matches
from ..base import TorchPipe
from ..text import Ints, Text, annotated_tokens, gold_mentions, is_known
from .lexicon import MENTIONS, Lexicon, term_key
from .radicals import find_parts

SCORE_WEIGHTS = {"mentions_f": 1.0, "mentions_p": None, "mentions_r": None, "mentions_per_type": None}


class Answers(NamedTuple):
    """spans: (mentions, 2), in words; labels: (mentions,); known: (words, labels), where absence counts."""

    spans: Ints
    labels: Ints
    known: np.ndarray
    # The mentions as dictionary keys.
    keys: Collection[str]


class Stretch(NamedTuple):
    """Some of the words of one text of a batch."""

    text: int
    start: int
    end: int


class MentionPipe(TorchPipe[Answers, list[Mention]]):
    """Its network has a `radicals` and a `dictionaries` module, each of which may be None."""

    # A mention may be this many words long, or as long as the longest in training.
    USUAL_LENGTH = 16
    # The share of matches that training hides, so that the network can do without them.
    MATCH_DROPOUT = 0.1
    # Whether the training mentions become a dictionary even when there is no other.
    ALWAYS_MENTION_TERMS = False
    _cached_lexicon: Lexicon | None = None

    @property
    def dictionaries(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(channel["dictionary"] for channel in self._lexicon.channels))

    def add_dictionary(self, path: str | Path) -> None:
        """Add a file's terms to a trained component. See `add_terms`; the name is the file's."""
        self.add_terms(read_terms(path), stem(Path(path)))

    def add_terms(self, terms: Iterable[Term | str | tuple[str, str]], dictionary: str = "") -> None:
        """Add terms, or pairs of a term and its type, to a trained component. They count at once.

        Terms without a type join the `dictionary` of that name, or the only one that has no types.
        """
        terms = [terms] if isinstance(terms, str) else terms
        own = (Term(term) if isinstance(term, str) else Term(*term) for term in terms)
        self._lexicon.add(dictionary, own, new_channels=False)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: Sequence[str] | None = None,
        dictionaries: Sequence[str | Path] = (),
        mention_terms: bool | None = None,
    ) -> None:
        """dictionaries: term lists or folders of them. mention_terms: the training mentions are one more."""
        self.cfg["lexicon"] = {}
        self._learn_terms(get_examples, dictionaries, mention_terms)
        super().initialize(get_examples, nlp=nlp, labels=labels)

    def extend(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        dictionaries: Sequence[str | Path] = (),
    ) -> None:
        self._learn_terms(get_examples, dictionaries, MENTIONS in self.dictionaries or None)
        super().extend(get_examples, nlp=nlp)

    def survey(self, examples: Iterable[Example]) -> None:
        found: set[str] = set()
        longest, nested = self.cfg.get("max_length", self.USUAL_LENGTH), self.cfg.get("nested", 0)
        for example in examples:
            mentions = gold_mentions(example) or []
            found.update(mention.label for mention in mentions)
            longest = max([longest, *(mention.end - mention.start for mention in mentions)])
            nested += sum(one.end > other.start and one[:2] != other[:2] for one, other in pairwise(mentions))
        for label in sorted(found):
            self.add_label(label)
        self.cfg.update(max_length=longest, nested=nested)

    def build_network(self, **sizes: Any) -> None:
        self.require_labels('mentions in doc.spans["entities"] or doc.ents')
        super().build_network(channels=len(self._lexicon.channels), **sizes)

    def target(self, example: Example, text: Text) -> Answers | None:
        if (mentions := gold_mentions(example)) is None:
            return None
        known = annotated_tokens(example)[text.tokens, None] & is_known(self.labels, example.reference)
        labels = self.label_indices(mention.label for mention in mentions)
        keys = [term_key(term.text) for term in _terms(example.reference)] if self._lexicon.channels else []
        return Answers(text.word_spans(mentions), labels, known, keys)

    def is_needed(self, doc: Doc) -> bool:
        return not is_given(doc, "mentions")

    def annotate(self, doc: Doc, prediction: list[Mention]) -> None:
        add_mentions(doc, prediction)

    def read(
        self, texts: list[Text], stretches: list[Stretch], targets: list[Answers] | None = None
    ) -> tuple[Tensor, Matches | None]:
        """The stretches' vectors end to end, with their features added, and the matches among them."""
        vectors = torch.cat([texts[index].word_vectors(start, end) for index, start, end in stretches])
        radicals, dictionaries = self.network.radicals, self.network.dictionaries
        if radicals is None and dictionaries is None:
            return vectors, None
        words = [texts[index].words(start, end) for index, start, end in stretches]
        if radicals is not None:
            parts, places = find_parts([word for own in words for word in own])
            if len(places):
                vectors = vectors + radicals(self.tensor(parts), self.tensor(places), len(vectors))
        if dictionaries is None:
            return vectors, None
        matches = self._match(words, [targets[index].keys if targets else () for index, _, _ in stretches])
        return vectors + dictionaries(matches, len(vectors)), matches

    def _match(self, stretches: list[list[str]], answers: list[Collection[str]]) -> Matches:
        rows, offset = [], 0
        for words, keys in zip(stretches, answers, strict=True):
            rows.append(
                np.array(list(self._lexicon.find(words, keys))).reshape(-1, 4)
                + np.array([offset, offset, 0, 0])
            )
            offset += len(words)
        found = self.tensor(np.concatenate(rows))
        if self.network.training:
            found = found[torch.rand(len(found)) > self.MATCH_DROPOUT]
        return Matches(found[:, :2].long(), found[:, 2].long(), found[:, 3].float())

    def _learn_terms(
        self, get_examples: Callable[[], Iterable[Example]], paths: Sequence[str | Path], wanted: bool | None
    ) -> None:
        lexicon = self._lexicon
        for path in dictionary_files(paths):
            lexicon.add(stem(Path(path)), read_terms(path), new_channels=True)
        wanted = (self.ALWAYS_MENTION_TERMS or bool(paths)) if wanted is None else wanted
        if wanted or lexicon.channels:
            # A corpus may repeat a document, or cut it into pieces.
            documents: dict[object, set[Term]] = {}
            for example in get_examples():
                doc = example.reference
                documents.setdefault(recall(doc, "id") or hash(doc.text), set()).update(_terms(doc))
            lexicon.study(documents.values(), remember=wanted)

    @property
    def _lexicon(self) -> Lexicon:
        state = self.cfg.setdefault("lexicon", {})
        if self._cached_lexicon is None or self._cached_lexicon.state is not state:
            self._cached_lexicon = Lexicon(state)
        return self._cached_lexicon


def _terms(doc: Doc) -> list[Term]:
    return [Term(doc[start:end].text, label) for start, end, label, *_ in get_mentions(doc) or []]
