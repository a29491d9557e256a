"""Running a pipeline over documents without losing what they came with."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from spacy.language import Language
from spacy.tokens import Doc

from ..annotations import clear_layers, get_mentions, is_given, set_mentions
from ..corpus.errors import CorpusError, warn
from ..corpus.record import Mention

# spaCy's own components overwrite these. Each group is kept or replaced as one.
_TOKEN_LAYERS: tuple[Any, ...] = (["LEMMA"], ["POS"], ["TAG"], ["MORPH"], ["DEP", "HEAD"], ["SENT_START"])


def load_pipeline(name: str, encoder: str | None) -> Language:
    overrides = {"components.encoder.model.name": encoder} if encoder else {}
    try:
        return spacy.load(Path(name) if Path(name, "config.cfg").is_file() else name, config=overrides)
    except (OSError, ValueError) as error:
        raise CorpusError(f"Cannot load the pipeline {name!r}. {str(error).strip()}") from None


def annotate(nlp: Language, docs: Iterable[Doc], path: Path, *, overwrite: bool) -> Iterator[Doc]:
    """Add the missing layers. With `overwrite`, mentions, entities and relations count as missing."""

    def prepared() -> Iterator[tuple[Doc, "_Brought"]]:
        for doc in docs:
            if overwrite:
                clear_layers(doc)
            yield doc, _Brought(doc)

    given = 0
    for doc, brought in nlp.pipe(prepared(), as_tuples=True):
        brought.restore(doc)
        given += is_given(doc, "mentions")
        yield doc
    if given:
        warn(
            path,
            f"kept the input's mentions in {given:,} of its documents. --overwrite predicts them afresh.",
        )


class _Brought:
    """The layers that a Doc had before the pipeline ran."""

    def __init__(self, doc: Doc) -> None:
        self._length = len(doc)
        self._columns: list[tuple[Any, Any]] = [
            (attrs, doc.to_array(attrs)) for attrs in _TOKEN_LAYERS if doc.has_annotation(attrs[0])
        ]
        self._mentions = {m[:3] for m in get_mentions(doc) or ()} if is_given(doc, "mentions") else None
        self._flat = [Mention(span.start, span.end, span.label_) for span in doc.ents]

    def restore(self, doc: Doc) -> None:
        if len(doc) != self._length:
            raise CorpusError("This pipeline merges or splits tokens, so the input's rows cannot be kept.")
        for attrs, values in self._columns:
            if not np.array_equal(doc.to_array(attrs), values):
                doc.from_array(attrs, values)
        if self._mentions is not None:
            set_mentions(
                doc, [m for m in get_mentions(doc) or () if m[:3] in self._mentions], flat=self._flat
            )
