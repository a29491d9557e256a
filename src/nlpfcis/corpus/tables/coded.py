"""A shortcut through clean six-column tables that makes no Python string for each row.

It decides nothing: at the first thing out of the ordinary it stops, and the full reader takes over.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv

from .. import limits
from ..record import UPOS, Record
from ..source import Source, companion
from .columns import TOKENS

_CHUNK_BYTES = 1 << 25
_HEADER = "\t".join(TOKENS).encode()
_OPTIONS = {
    "read_options": csv.ReadOptions(column_names=TOKENS, block_size=1 << 22),
    "parse_options": csv.ParseOptions(delimiter="\t", quote_char=False),
    "convert_options": csv.ConvertOptions(
        column_types=dict.fromkeys(TOKENS, pa.dictionary(pa.int32(), pa.string())), null_values=[]
    ),
}


class IrregularError(Exception):
    """The rest of the table needs the full reader."""


class Coded(NamedTuple):
    """A column as each row's position among its distinct values."""

    codes: np.ndarray
    values: list[str]

    def strings(self, rows: slice | np.ndarray) -> list[str]:
        return list(map(self.values.__getitem__, self.codes[rows].tolist()))


class Document(NamedTuple):
    """`sids` and `tids` are as in a Record."""

    id: str
    rows: slice
    has_upos: bool
    sids: list[str] | None
    tids: list[str] | None


@dataclass
class Batch:
    documents: list[Document]
    tokens: Coded
    lemmas: Coded
    pos: Coded
    starts_sentence: np.ndarray

    def records(self) -> Iterator[Record]:
        """As the full reader gives them."""
        for doc_id, rows, _, sids, tids in self.documents:
            starts = np.flatnonzero(self.starts_sentence[rows]).tolist()
            record = Record(doc_id, self.tokens.strings(rows), starts, sids=sids, tids=tids)
            if any(lemmas := self.lemmas.strings(rows)):
                record.lemmas = lemmas
            if any(pos := self.pos.strings(rows)):
                record.set_pos(pos)
            yield record


def read_coded(source: Source, chunk_bytes: int | None = None) -> Iterator[Batch]:
    """Batches of whole documents, until an `IrregularError`."""
    path = source.path
    if source.encoding != "utf-8" or any(
        companion(path, name).exists() for name in ("entities", "relations")
    ):
        raise IrregularError
    seen: set[str] = set()
    waiting: list[pa.Table] = []
    with path.open("rb") as file:
        if file.readline(100).rstrip(b"\r\n") != _HEADER:
            raise IrregularError
        while chunk := file.read(chunk_bytes or _CHUNK_BYTES) + (
            rest := file.readline(limits.LINE_CHARACTERS)
        ):
            if len(rest) == limits.LINE_CHARACTERS or sum(map(len, waiting)) > limits.DOCUMENT_TOKENS:
                raise IrregularError
            try:
                table = csv.read_csv(pa.BufferReader(chunk), **_OPTIONS)
            except pa.ArrowInvalid:
                raise IrregularError from None
            # The last document may go on in the next chunk.
            ids = _coded(table["id"]).codes
            if file.peek(1) and len(changes := np.flatnonzero(ids[1:] != ids[:-1])):
                yield _batch([*waiting, table[: changes[-1] + 1]], seen)
                waiting, table = [], table[changes[-1] + 1 :]
            waiting.append(table)
    if sum(map(len, waiting)):
        yield _batch(waiting, seen)


def _coded(column: pa.ChunkedArray) -> Coded:
    array = column.combine_chunks()
    return Coded(array.indices.to_numpy(), array.dictionary.to_pylist())


def _numbers(column: Coded) -> np.ndarray:
    if not all(v.isascii() and v.isdecimal() and len(v) < 10 and v == str(int(v)) for v in column.values):
        raise IrregularError
    return np.array(column.values, dtype=np.int32).take(column.codes)


def _batch(parts: list[pa.Table], seen: set[str]) -> Batch:
    ids, sids, tids, tokens, lemmas, pos = map(_coded, pa.concat_tables(parts).columns)
    may_be_quoted = (
        v for column in (ids, tokens, lemmas, pos) for v in column.values if v[:1] == '"' == v[1:][-1:]
    )
    if any(may_be_quoted) or not all(map(str.strip, (*ids.values, *tokens.values))):
        raise IrregularError
    starts_document = np.diff(ids.codes, prepend=-1) != 0
    firsts = np.flatnonzero(starts_document)
    longest_line = sum(max(map(len, column.values)) + 1 for column in (ids, sids, tids, tokens, lemmas, pos))
    if (
        longest_line > limits.LINE_CHARACTERS
        or np.diff([*firsts, len(ids.codes)]).max() > limits.DOCUMENT_TOKENS
    ):
        raise IrregularError
    # Each step up from the row before, or from 0 where the count begins.
    sid, tid = _numbers(sids), _numbers(tids)
    sid_steps = np.diff(sid, prepend=np.int32(0))
    starts_sentence = starts_document | (sid_steps != 0)
    tid_steps = np.diff(tid, prepend=np.int32(0))
    if ((sid_steps < 0) & ~starts_document).any() or ((tid_steps <= 0) & ~starts_sentence).any():
        raise IrregularError
    sid_steps[firsts], tid_steps[starts_sentence] = sid[firsts], tid[starts_sentence]
    is_other_tag = np.array([value != "" and value not in UPOS for value in pos.values]).take(pos.codes)
    flags = (is_other_tag, sid_steps != starts_sentence, tid_steps != 1)

    documents = []
    for (start, end), doc_id, other_tags, own_sids, own_tids in zip(
        pairwise([*firsts.tolist(), len(sid)]),
        ids.strings(firsts),
        *(np.logical_or.reduceat(flag, firsts).tolist() for flag in flags),
        strict=True,
    ):
        if doc_id in seen:
            raise IrregularError
        seen.add(doc_id)
        rows = slice(start, end)
        sentence_ids = sids.strings(start + np.flatnonzero(starts_sentence[rows])) if own_sids else None
        documents.append(
            Document(doc_id, rows, not other_tags, sentence_ids, tids.strings(rows) if own_tids else None)
        )
    return Batch(documents, tokens, lemmas, pos, starts_sentence)
