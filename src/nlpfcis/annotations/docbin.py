"""spaCy's DocBin as a corpus format. A large one is a folder of shards."""

import zlib
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import srsly
from spacy.attrs import IDS, SPACY
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..corpus.errors import CorpusError
from ..corpus.record import Record
from ..corpus.source import Source
from ..corpus.target import Target
from .layers import mark_given
from .records import ATTRIBUTES, to_doc, to_record
from .store import recall, remember

DROPS = ()
SHARD_TOKENS = 1_500_000
# What a Doc costs beyond its tokens, in tokens.
_DOC_COST = 20
_STRINGS = {
    IDS[name] for name in ("ORTH", "NORM", "LEMMA", "TAG", "MORPH", "DEP", "ENT_TYPE", "ENT_KB_ID", "ENT_ID")
}


def read(source: Source) -> Iterator[Record]:
    return map(to_record, read_docs(source, Vocab()))


def read_docs(source: Source, vocab: Vocab) -> Iterator[Doc]:
    try:
        stored = DocBin(store_user_data=True).from_disk(source.path)
        for number, (doc, table) in enumerate(zip(stored.get_docs(vocab), stored.tokens, strict=False), 1):
            # spaCy makes a sentence of each tree, which is too many where the parse is partial.
            if IDS["SENT_START"] in stored.attrs and doc.has_annotation("DEP"):
                flags: Any = table.take([stored.attrs.index(IDS["SENT_START"])], axis=1)
                doc.from_array(["SENT_START"], flags)
            mark_given(doc)
            remember(doc, "id", recall(doc, "id") or f"{source.stem}-{number}")
            yield doc
    except (LookupError, TypeError, ValueError) as error:
        raise CorpusError(f"this is not a DocBin, or it is damaged: {error}", source.path) from None


def write(records: Iterable[Record], target: Target) -> None:
    def docs() -> Iterator[Doc]:
        # A bare vocabulary computes no lexical attributes, which a DocBin does not hold anyway.
        vocab = Vocab()
        for record in records:
            vocab = vocab if len(vocab) < 200_000 else Vocab()
            yield to_doc(record, vocab)

    write_docs(
        docs(), target, attrs=[*ATTRIBUTES.values(), "HEAD", "SENT_START", "ENT_IOB", "ENT_TYPE", "ENT_ID"]
    )


def write_docs(docs: Iterable[Doc], target: Target, attrs: list[str] | None = None) -> None:
    shards = _shards(docs, target, DocBin(attrs).attrs if attrs else DocBin().attrs)
    first = list(islice(shards, 2))
    if len(first) == 1:
        target.reserve(target.path, replacing=_is_shard).write_bytes(first[0])
        return
    folder = target.reserve(target.path, replacing=_is_shard)
    folder.mkdir()
    for number, shard in enumerate(chain(first, shards)):
        (folder / f"shard-{number:05}.spacy").write_bytes(shard)


def _is_shard(path: Path) -> bool:
    return path.match("shard-*.spacy")


def _shards(docs: Iterable[Doc], target: Target, attrs: list[int]) -> Iterator[bytes]:
    shard = _Shard(attrs)
    for doc in docs:
        if shard.size >= SHARD_TOKENS:
            yield shard.to_bytes()
            shard = _Shard(attrs)
        try:
            user_data = srsly.msgpack_dumps(doc.user_data) if doc.user_data else None
        except TypeError:
            user_data = None
            target.left_out["values of custom extensions"] += len(doc.user_data)
        shard.add(doc, user_data)
    yield shard.to_bytes()


class _Shard:
    """A DocBin that looks up each distinct string once, where spaCy's looks up nine for every token."""

    def __init__(self, attrs: list[int]) -> None:
        self.attrs = attrs
        self.size = 0
        self._arrays: list[np.ndarray] = []
        self._strings: set[str] = set()
        self._vocab: Vocab | None = None
        self._unresolved = 0
        self._fields: dict[str, list] = {"cats": [], "flags": [], "span_groups": [], "user_data": []}

    def add(self, doc: Doc, user_data: bytes | None) -> None:
        if doc.vocab is not self._vocab:
            self._resolve_strings()
            self._vocab = doc.vocab
        self._arrays.append(doc.to_array([*self.attrs, SPACY]).reshape(len(doc), len(self.attrs) + 1))
        # Inside a memory zone, a Doc's strings last no longer than it does.
        if doc.vocab.in_memory_zone:  # type: ignore[attr-defined]
            self._resolve_strings()
        values = (doc.cats, {"has_unknown_spaces": doc.has_unknown_spaces}, doc.spans.to_bytes(), user_data)
        for field, value in zip(self._fields.values(), values, strict=True):
            field.append(value)
        for span in chain.from_iterable(doc.spans.values()):
            self._strings.update((span.label_, span.id_, span.kb_id_))
        self.size += len(doc) + _DOC_COST

    def to_bytes(self) -> bytes:
        self._resolve_strings()
        table = np.concatenate([np.zeros((0, len(self.attrs) + 1), np.uint64), *self._arrays])
        # spaCy cannot read a table of one column.
        used = [index for index in range(len(self.attrs)) if index < 2 or table[:, index].any()]
        used += [self.attrs.index(IDS["HEAD"])] * (self.attrs.index(IDS["DEP"]) in used)
        used = sorted(set(used))
        message = {
            "version": DocBin().version,
            "attrs": [self.attrs[index] for index in used],
            "tokens": table.take(used, axis=1).tobytes(),
            "spaces": table[:, -1].astype(bool).tobytes(),
            "lengths": np.array([len(array) for array in self._arrays], dtype=np.int32).tobytes(),
            "strings": sorted(self._strings),
            **self._fields,
        }
        return zlib.compress(srsly.msgpack_dumps(message), level=1)

    def _resolve_strings(self) -> None:
        if self._vocab is not None and (arrays := self._arrays[self._unresolved :]):
            columns = [index for index, attr in enumerate(self.attrs) if attr in _STRINGS]
            table = np.concatenate(arrays)
            for column in (table[:, index] for index in columns):
                if column.any():
                    self._strings.update(map(self._vocab.strings.__getitem__, np.unique(column).tolist()))
        self._unresolved = len(self._arrays)
