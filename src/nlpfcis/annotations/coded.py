"""The documents of a coded table as spaCy's token attributes, with each distinct string hashed once."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.strings import StringStore
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..corpus.tables.coded import Batch, Coded, Document
from .records import numbering
from .store import remember

ATTRS: list[Any] = ["ORTH", "LEMMA", "POS", "TAG", "SENT_START"]


def token_table(batch: Batch, strings: StringStore) -> np.ndarray:
    """Returns (rows, ATTRS)."""

    def hashes(column: Coded) -> np.ndarray:
        return np.array(list(map(strings.add, column.values)), dtype=np.uint64).take(column.codes)

    table = np.zeros((len(batch.starts_sentence), len(ATTRS)), dtype=np.uint64)
    table[:, 0], table[:, 1] = hashes(batch.tokens), hashes(batch.lemmas)
    upos = np.array([POS_IDS.get(value, 0) for value in batch.pos.values], dtype=np.uint64)
    tags = None if all(document.has_upos for document in batch.documents) else hashes(batch.pos)
    table[:, 2] = upos.take(batch.pos.codes)
    for document in batch.documents:
        if tags is not None and not document.has_upos:
            table[document.rows, 2], table[document.rows, 3] = 0, tags[document.rows]
    table[:, 4] = np.where(batch.starts_sentence, 1, -1).view(np.uint64)
    return table


def stored(batch: Batch, document: Document) -> dict[str, Any]:
    """What the document's Doc remembers of its source."""
    own: dict[str, Any] = {"id": document.id} | ({} if document.has_upos else {"tags_in_pos": True})
    if document.sids or document.tids:
        flags = batch.starts_sentence[document.rows]
        own["numbering"] = numbering(len(flags), np.flatnonzero(flags).tolist(), document.sids, document.tids)
    return own


def to_docs(batch: Batch, vocab: Vocab) -> Iterator[Doc]:
    words = np.array(batch.tokens.values, dtype=object)
    table: Any = token_table(batch, vocab.strings)[:, 1:]
    for document in batch.documents:
        doc = Doc(vocab, words=words.take(batch.tokens.codes[document.rows]).tolist())
        doc.from_array(ATTRS[1:], table[document.rows])
        for key, value in stored(batch, document).items():
            remember(doc, key, value)
        yield doc
