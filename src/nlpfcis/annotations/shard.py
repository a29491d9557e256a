"""The bytes of a DocBin. spaCy's own looks up nine strings for every token; this looks up each one once."""

import struct
from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np
from isal import isal_zlib
from spacy.attrs import IDS
from spacy.strings import StringStore
from spacy.tokens import Doc, DocBin
from srsly.msgpack import Packer

from ..corpus.tables.coded import Batch
from . import coded
from .store import STORE

_STRINGS = [
    IDS[name] for name in ("ORTH", "NORM", "LEMMA", "TAG", "MORPH", "DEP", "ENT_TYPE", "ENT_KB_ID", "ENT_ID")
]
# As in SpanGroup.to_bytes.
_SPAN = struct.Struct(">QQQllll")
# What a Doc costs beyond its tokens, in tokens.
_DOC_COST = 20


class Shard:
    def __init__(self, attrs: Iterable[str]) -> None:
        """attrs: those to keep of each Doc."""
        self.size = 0
        self._attrs: list[Any] = [IDS[name] for name in attrs]
        # The latest Docs' tokens, whose hashes are still to be looked up in `_store`.
        self._pending: list[np.ndarray] = []
        self._store: StringStore | None = None
        # Runs of tokens, each with only the columns that it fills.
        self._runs: list[dict[int, np.ndarray]] = []
        self._spaces: list[np.ndarray] = []
        self._strings: set[str] = set()
        self._lengths: list[int] = []
        self._fields: dict[str, list] = {"cats": [], "flags": [], "span_groups": [], "user_data": []}
        # Making a packer takes longer than packing a short document.
        self._pack = Packer(use_bin_type=True).pack

    def add_doc(self, doc: Doc, user_data: bytes | None) -> None:
        if doc.vocab.strings is not self._store:
            self._flush()
            self._store = doc.vocab.strings
        self._pending.append(doc.to_array(self._attrs).reshape(len(doc), len(self._attrs)))
        self._spaces.append(doc.to_array("SPACY").astype(bool))
        # Inside a memory zone, a Doc's strings do not outlast it.
        if doc.vocab.in_memory_zone:  # type: ignore[attr-defined]
            self._flush()
        groups = {}
        for key, group in doc.spans.items():
            spans = list(group)
            self._strings.update(chain.from_iterable((span.label_, span.id_, span.kb_id_) for span in spans))
            packed = [
                _SPAN.pack(s.id, s.kb_id, s.label, s.start, s.end, s.start_char, s.end_char) for s in spans
            ]
            groups[key] = {"name": group.name, "attrs": group.attrs, "spans": packed}
        self._add(len(doc), doc.cats, doc.has_unknown_spaces, groups, user_data)

    def add_batch(self, batch: Batch) -> None:
        self._flush()
        table = coded.token_table(batch, StringStore())
        self._add_run([IDS[name] for name in coded.ATTRS], table)
        self._spaces.append(np.ones(len(table), dtype=bool))
        self._strings.update(batch.tokens.values, batch.lemmas.values, batch.pos.values)
        for document in batch.documents:
            groups = {STORE: {"name": STORE, "attrs": coded.stored(batch, document), "spans": []}}
            self._add(document.rows.stop - document.rows.start, {}, True, groups, None)

    def to_bytes(self) -> bytes:
        self._flush()
        # spaCy cannot read a table of one column, and builds no tree from labels without heads.
        filled = {IDS["SENT_START"]}.union(*self._runs)
        attrs = [
            IDS["ORTH"],
            *sorted((filled | {IDS["HEAD"]} if IDS["DEP"] in filled else filled) - {IDS["ORTH"]}),
        ]
        table = np.zeros((sum(self._lengths), len(attrs)), np.uint64)
        end = 0
        for run in self._runs:
            start, end = end, end + len(run[IDS["ORTH"]])
            for attr, column in run.items():
                table[start:end, attrs.index(attr)] = column
        message = {
            "version": DocBin().version,
            "attrs": attrs,
            "tokens": table.ravel().view(np.uint8).data,
            "spaces": b"".join(spaces.tobytes() for spaces in self._spaces),
            "lengths": np.array(self._lengths, dtype=np.int32).tobytes(),
            "strings": sorted(self._strings),
            **self._fields,
        }
        # The same format as zlib, in a third of the time. Its own header, "x^", could begin a text file.
        return b"x\x01" + isal_zlib.compress(self._pack(message), level=1)[2:]

    def _add(
        self, length: int, cats: dict, unknown_spaces: bool, groups: dict, user_data: bytes | None
    ) -> None:
        keys: dict[bytes, list[str]] = {}
        for key, group in groups.items():
            keys.setdefault(self._pack(group), []).append(key)
        values = (cats, {"has_unknown_spaces": unknown_spaces}, self._pack(keys or []), user_data)
        for field, value in zip(self._fields.values(), values, strict=True):
            field.append(value)
        self._lengths.append(length)
        self.size += length + _DOC_COST

    def _add_run(self, attrs: list[int], table: np.ndarray) -> dict[int, np.ndarray]:
        run = {attr: column for attr, column in zip(attrs, table.T, strict=True) if column.any()}
        self._runs += [run] if run else []
        return run

    def _flush(self) -> None:
        if self._store is not None and self._pending:
            for attr, column in self._add_run(self._attrs, np.concatenate(self._pending)).items():
                if attr in _STRINGS:
                    self._strings.update(map(self._store.__getitem__, np.unique(column).tolist()))
        self._pending = []
