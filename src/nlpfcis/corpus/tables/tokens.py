"""Reading the token table."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress, count, groupby, islice
from operator import ne
from pathlib import Path
from typing import Any

from ..errors import CorpusError
from ..grid import Grid, column_key
from ..limits import JSON_DEPTH, check_document, is_too_deep
from ..record import UPOS, Record
from ..source import stem
from ..tags import TagError, from_tags
from . import columns as names


@dataclass
class Rows:
    """One document's rows. `columns` has the known ones under their lower-case names."""

    path: Path
    id: str
    lines: list[Sequence[int]]
    columns: dict[str, list[str]]

    def error(self, cause: str, row: int) -> CorpusError:
        return CorpusError(cause, self.path, [line for part in self.lines for line in part][row])

    def take(self, name: str) -> list[str] | None:
        """Remove a column. An empty one counts as absent."""
        values = self.columns.pop(name, None)
        return values if values and any(values) else None


def group_rows(grid: Grid, known: Sequence[str]) -> Iterator[Rows]:
    """Each run of rows with the same id. Without that column, the file's name is the id."""
    keys = [column_key(name) if column_key(name) in known else name for name in grid.header]
    keys = [key if key.strip() else f"Unnamed: {index}" for index, key in enumerate(keys)]
    if repeated := {key for key in keys if keys.count(key) > 1}:
        raise CorpusError(f"the header names the column {min(repeated)!r} twice.", grid.path)
    rows: Rows | None = None
    for lines, values in grid.blocks:
        columns = dict(zip(keys, values, strict=True))
        start = 0
        for doc_id, run in groupby(columns.pop("id") if "id" in keys else [stem(grid.path)] * len(lines)):
            end = start + len(list(run))
            if rows is None or rows.id != doc_id:
                if rows is not None:
                    yield rows
                rows = Rows(grid.path, doc_id, [], {key: [] for key in columns})
            rows.lines.append(lines[start:end])
            for key, column in columns.items():
                rows.columns[key] += column[start:end]
            check_document(len(rows.columns[next(iter(columns))]), grid.path, rows.lines[0][0])
            start = end
    if rows is not None:
        yield rows


def read_tokens(grid: Grid) -> Iterator[tuple[Record, set[str]]]:
    """Each document, and the layers that the table says it lacks."""
    seen: set[str] = set()
    for rows in group_rows(grid, names.TOKENS + names.ADDED):
        if not rows.id.strip():
            raise rows.error("the id is empty. Every row needs its document's id.", 0)
        if rows.id in seen:
            raise rows.error(
                f"the id {rows.id!r} comes again after another. Sort the rows by id, sid and tid.", 0
            )
        seen.add(rows.id)
        lacking = set((rows.take(names.UNANNOTATED) or [""])[0].split(","))
        meta = _meta(rows)
        record = _record(rows)
        record.meta = meta
        if "sentences" in lacking:
            record.sentence_starts = None
        yield record, lacking


def _record(rows: Rows) -> Record:
    record = Record(rows.id, rows.columns.pop("token"))
    _read_spacing(rows, record)
    sids, tids = rows.take("sid"), rows.take("tid")
    if record.tokens == [""] and not sids:
        # A document without tokens has this one row, so that its id is not lost.
        return Record(rows.id, [], [], record.spacing and [], record.indent)
    if "" in record.tokens:
        raise rows.error("the token is empty. Fill it in, or delete the row.", record.tokens.index(""))
    if not sids:
        record.sentence_starts = _unnumbered_sentences(rows, tids)
    _read_numbering(rows, record, sids, tids)
    record.lemmas = rows.take("lemma")
    record.tags, record.morphs, record.deps = map(rows.take, (names.TAG, names.MORPH, names.DEP))
    if pos := rows.take("pos"):
        record.set_pos(pos)
        record.tags_in_pos = record.tags is pos
    if upos := rows.take(names.POS):
        if record.pos or not UPOS.issuperset(filter(None, upos)):
            cause = f"{names.POS} must hold UPOS tags, and pos other tags. Rename it if it is your own."
            raise rows.error(cause, 0)
        record.pos = upos
    if heads := rows.take(names.HEAD):
        record.heads = [int(head) if head.isdecimal() and len(head) < 10 else len(heads) for head in heads]
        if max(record.heads) >= len(heads) or not record.deps:
            cause = f"{names.HEAD} must be a row of the document, counted from 0, and needs {names.DEP}."
            raise rows.error(cause, record.heads.index(max(record.heads)))
    if tags := rows.take(names.ENT):
        try:
            record.flat = from_tags([tag or "O" for tag in tags])
        except TagError as error:
            raise rows.error(
                f"{error}. Rename the {names.ENT} column if it is your own.", error.position
            ) from None
    record.extra = {name: values for name, values in rows.columns.items() if not _is_filler(name, values)}
    return record


def _meta(rows: Rows) -> dict[str, Any]:
    value = (rows.take(names.META) or ["{}"])[0]
    with suppress(ValueError, RecursionError):
        if isinstance(meta := json.loads(value), dict) and not is_too_deep(meta):
            json.dumps(meta, ensure_ascii=False).encode()  # A lone surrogate raises.
            return meta
    raise rows.error(
        f"{names.META} must be a JSON object of at most {JSON_DEPTH} levels, on the document's first row.", 0
    )


def _is_filler(name: str, values: list[str]) -> bool:
    """A column without a name that is empty, or holds the row numbers that pandas and R put first."""
    if not re.fullmatch(r"Unnamed: \d+", name):
        return False
    return not any(values) or (name == "Unnamed: 0" and all(map(str.isdigit, values)))


def _read_spacing(rows: Rows, record: Record) -> None:
    if (values := rows.take(names.SPACING)) is None:
        return
    indent, _, values[0] = values[0].rpartition("|")
    decoded = {value: names.unescape_spacing(value) for value in {*values, indent or "_"}}
    for value, whitespace in decoded.items():
        if whitespace is None:
            raise rows.error(
                rf"the spacing {value!r} is not _ or made of \s, \t, \n, \r and \uXXXX. "
                f"Rename the {names.SPACING} column if it is your own.",
                values.index(value) if value in values else 0,
            )
    record.indent = decoded[indent or "_"] or ""
    record.spacing = list(map(decoded.__getitem__, values))  # type: ignore[arg-type]


def _unnumbered_sentences(rows: Rows, tids: list[str] | None) -> list[int] | None:
    """Without sids, a sentence ends where tid restarts, or else at a blank line or TreeTagger's full stop."""
    lines = [line for part in rows.lines for line in part]
    if tids:
        starts = [row for row in range(1, len(tids)) if not _is_below(tids[row - 1], tids[row])]
        starts = starts if all(map(str.isdecimal, tids)) else []
    else:
        starts = [row for row in range(1, len(lines)) if lines[row] > lines[row - 1] + 1]
        starts += [row for row, tag in enumerate(rows.columns.get("pos", ()), 1) if tag in ("SENT", "$.")]
    return sorted({0, *starts} - {len(lines)}) if starts else None


def _read_numbering(rows: Rows, record: Record, sids: list[str] | None, tids: list[str] | None) -> None:
    if sids:
        if "" in sids:
            raise rows.error("the sid is empty. Every row needs its sentence's number.", sids.index(""))
        starts = record.sentence_starts = [0, *compress(count(1), map(ne, sids, islice(sids, 1, None)))]
        own = [sids[start] for start in starts]
        if own != record.sentence_ids():
            record.sids = own
            if any(map(str.isdecimal, own)) and (
                odd := [s for s in own if not (s.isascii() and s.isdecimal())]
            ):
                raise rows.error(
                    f"the sid {odd[0]!r} is not a whole number, as the others are.", sids.index(odd[0])
                )
            seen: set[str] = set()
            for index, sid in enumerate(own):
                if sid in seen or (index and _is_below(sid, own[index - 1])):
                    raise rows.error(_out_of_order("sid", sid, own[index - 1]), starts[index])
                seen.add(sid)
    if tids and tids != record.token_ids():
        record.tids = tids
        for start, end in record.sentences() if sids else ():
            for row in range(start + 1, end):
                if tids[row] == tids[row - 1] != "" or _is_below(tids[row], tids[row - 1]):
                    raise rows.error(_out_of_order("tid", tids[row], tids[row - 1]), row)


def _is_below(value: str, other: str) -> bool:
    return value.isdecimal() and other.isdecimal() and float(value) < float(other)


def _out_of_order(column: str, value: str, previous: str) -> str:
    return (
        f"{column} {value} follows {column} {previous}, so rows are out of order or repeated. "
        "Sort them by id, then by sid and tid as numbers."
    )
