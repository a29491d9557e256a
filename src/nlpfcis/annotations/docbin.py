"""spaCy's DocBin as a corpus format. A large one is a folder of shards."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import srsly
from spacy.attrs import IDS
from spacy.tokens import Doc, DocBin
from spacy.tokens._serialize import ALL_ATTRS
from spacy.vocab import Vocab

from ..corpus.errors import damage_reported
from ..corpus.record import Record
from ..corpus.source import Source
from ..corpus.tables.coded import Batch
from ..corpus.target import Target
from .layers import mark_given
from .records import to_doc, to_record
from .shard import Shard
from .store import recall, remember

DROPS = ()
SHARD_TOKENS = 1_500_000
_DOC_ATTRS = [name for name in ALL_ATTRS if name != "SPACY"]
# A Record has no norms, and a bare vocabulary would give wrong ones.
_RECORD_ATTRS = [name for name in _DOC_ATTRS if name != "NORM"]


def read(source: Source) -> Iterator[Record]:
    return map(to_record, read_docs(source, Vocab()))


def read_docs(source: Source, vocab: Vocab) -> Iterator[Doc]:
    content = source.path.read_bytes()
    with damage_reported("DocBin", source.path):
        for number, doc in enumerate(from_bytes(content, vocab), 1):
            mark_given(doc)
            remember(doc, "id", recall(doc, "id") or f"{source.stem}-{number}")
            yield doc


def from_bytes(content: bytes, vocab: Vocab) -> Iterator[Doc]:
    stored = DocBin(store_user_data=True).from_bytes(content)
    for doc, table in zip(stored.get_docs(vocab), stored.tokens, strict=False):
        # spaCy makes a sentence of each tree, which is too many where the parse is partial.
        if IDS["SENT_START"] in stored.attrs and doc.has_annotation("DEP"):
            flags: Any = table.take([stored.attrs.index(IDS["SENT_START"])], axis=1)
            doc.from_array(["SENT_START"], flags)
        yield doc


def to_bytes(docs: Iterable[Doc], left_out: Counter[str]) -> bytes:
    (shard,) = _fill(docs, _DOC_ATTRS, left_out, math.inf)
    return shard.to_bytes()


def write(records: Iterable[Record | Batch], target: Target) -> None:
    def parts() -> Iterator[Doc | Batch]:
        # A bare vocabulary computes no lexical attributes, which a DocBin does not hold anyway.
        vocab = Vocab()
        for record in records:
            vocab = vocab if len(vocab) < 200_000 else Vocab()
            yield record if isinstance(record, Batch) else to_doc(record, vocab)

    _save(_fill(parts(), _RECORD_ATTRS, target.left_out, SHARD_TOKENS), target)


def write_docs(docs: Iterable[Doc], target: Target) -> None:
    _save(_fill(docs, _DOC_ATTRS, target.left_out, SHARD_TOKENS), target)


def _fill(
    items: Iterable[Doc | Batch], attrs: list[str], left_out: Counter[str], size: float
) -> Iterator[Shard]:
    shard = Shard(attrs)
    for item in items:
        if shard.size >= size:
            yield shard
            shard = Shard(attrs)
        if isinstance(item, Batch):
            shard.add_batch(item)
            continue
        try:
            user_data = srsly.msgpack_dumps(item.user_data) if item.user_data else None
        except TypeError:
            user_data = None
            left_out["values of custom extensions"] += len(item.user_data)
        shard.add_doc(item, user_data)
    yield shard


def _save(shards: Iterable[Shard], target: Target) -> None:
    contents = map(Shard.to_bytes, shards)
    first = list(islice(contents, 2))
    path = target.reserve(target.path, replacing=lambda file: file.match("shard-*.spacy"))
    if len(first) == 1:
        path.write_bytes(first[0])
        return
    path.mkdir()
    for number, content in enumerate(chain(first, contents)):
        (path / f"shard-{number:05}.spacy").write_bytes(content)
