"""Running a pipeline over documents without losing what they came with."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ..annotations import clear_layers, get_mentions, is_given, set_mentions
from ..annotations.tasks import Membership, set_membership
from ..corpus.dictionary import dictionary_files
from ..corpus.errors import CorpusError
from ..corpus.record import Mention
from .loading import load_pipeline
from .selection import Selection
from .settings import Settings
from .terms import Terms

# spaCy's own components overwrite these. Each group is kept or replaced as one.
_TOKEN_LAYERS: tuple[Any, ...] = (["LEMMA"], ["POS"], ["TAG"], ["MORPH"], ["DEP", "HEAD"], ["SENT_START"])


class Annotator:
    """Adds the missing layers. With `overwrite`, mentions, entities and relations count as missing."""

    def __init__(self, settings: Settings) -> None:
        self._overwrite = settings.overwrite
        self._membership = settings.membership
        self.nlp = load_pipeline(
            settings.model or "blank:en",
            settings.encoder,
            precision=settings.precision,
            gpu_id=settings.gpu_id,
        )
        self._terms = _add_dictionaries(self.nlp, list(dictionary_files(settings.dictionaries)))
        more = self._terms.labels if self._terms else ()
        self._selection = Selection(self.nlp, settings.labels, settings.min_score, more)

    def __call__(self, docs: Iterable[Doc]) -> Iterator[Doc]:
        for doc, brought in self.nlp.pipe(map(self._prepare, docs), as_tuples=True):
            brought.restore(doc)
            self._selection.apply(doc, brought.mentions)
            yield doc

    def _prepare(self, doc: Doc) -> tuple[Doc, "_Brought"]:
        if self._overwrite:
            clear_layers(doc)
        if self._membership:
            set_membership(doc, Membership(*self._membership))
        brought = _Brought(doc)
        if self._terms:
            self._terms.mark(doc)
        return doc, brought


def _add_dictionaries(nlp: Language, paths: Sequence[Path]) -> Terms | None:
    """Components that were trained with dictionaries weigh the terms. Without one, every match is marked."""
    takers: list[Any] = [pipe for _, pipe in nlp.pipeline if getattr(pipe, "dictionaries", None)]
    for pipe, path in product(takers, paths):
        try:
            pipe.add_dictionary(path)
        except ValueError as error:
            raise CorpusError(str(error)) from None
    return Terms(paths) if paths and not takers else None


class _Brought:
    """The layers that a Doc had before the pipeline ran."""

    def __init__(self, doc: Doc) -> None:
        self._length = len(doc)
        self._columns: list[tuple[Any, Any]] = [
            (attrs, doc.to_array(attrs)) for attrs in _TOKEN_LAYERS if doc.has_annotation(attrs[0])
        ]
        self.mentions = {mention[:3] for mention in get_mentions(doc) or ()}
        self._is_complete = is_given(doc, "mentions")
        self._flat = [Mention(span.start, span.end, span.label_) for span in doc.ents]

    def restore(self, doc: Doc) -> None:
        if len(doc) != self._length:
            raise CorpusError("This pipeline merges or splits tokens, so the input's rows cannot be kept.")
        for attrs, values in self._columns:
            if not np.array_equal(doc.to_array(attrs), values):
                doc.from_array(attrs, values)
        if self._is_complete:
            set_mentions(doc, [m for m in get_mentions(doc) or () if m[:3] in self.mentions], flat=self._flat)
