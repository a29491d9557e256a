"""Joining the three tables into Records."""

import marshal
import math
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing

from ..errors import CorpusError, warn
from ..grid import Grid, column_key
from ..record import Mention, Record, Relation
from . import columns as names
from .tokens import group_rows, read_tokens

Row = dict[str, str]


def read_tables(tokens: Grid, entities: Grid | None, relations: Grid | None) -> Iterator[Record]:
    if relations and not entities:
        raise CorpusError("relations need the entities table, which is not beside them.", relations.path)
    with ExitStack() as stack:
        mentions = entities and stack.enter_context(
            closing(_Index(entities, names.ENTITIES, "start end label"))
        )
        facts = relations and stack.enter_context(
            closing(_Index(relations, names.RELATIONS, "head tail label"))
        )
        for record, lacking in read_tokens(tokens):
            if mentions:
                _add_mentions(record, mentions, "entities" in lacking)
            if facts:
                _add_relations(record, facts, "relations" in lacking)
            yield record
        for index in (mentions, facts):
            if isinstance(index, _Index):
                index.check_all_taken()


class _Index:
    """A table's rows by id, on disk, so that they may come in any order and number."""

    def __init__(self, grid: Grid, known: Sequence[str], required: str) -> None:
        if missing := set(required.split()).difference(map(column_key, grid.header)):
            raise CorpusError(f"the header lacks the column {min(missing)!r}.", grid.path)
        if own := [name for name in grid.header if column_key(name) not in ("", *known)]:
            warn(grid.path, f"not read: the columns {', '.join(own)}.")
        self.path = grid.path
        runs = (
            (rows.id, marshal.dumps(([line for part in rows.lines for line in part], rows.columns)))
            for rows in group_rows(grid, known)
        )
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.executescript("create table runs (id, rows); create index by_id on runs (id)")
        self._database.executemany("insert into runs values (?, ?)", runs)

    def take(self, doc_id: str, parse: Callable[[Row], object]) -> list:
        parsed = []
        for (run,) in self._database.execute("select rows from runs where id = ? order by rowid", [doc_id]):
            lines, columns = marshal.loads(run)
            for line, *values in zip(lines, *columns.values(), strict=True):
                try:
                    parsed.append(parse(dict(zip(columns, values, strict=True))))
                except ValueError as error:
                    raise CorpusError(f"{error}.", self.path, line) from None
        self._database.execute("delete from runs where id = ?", [doc_id])
        return parsed

    def check_all_taken(self) -> None:
        for doc_id, run in self._database.execute("select id, rows from runs limit 1"):
            raise CorpusError(
                f"the id {doc_id!r} is not in the token table.", self.path, marshal.loads(run)[0][0]
            )

    def close(self) -> None:
        self._database.close()


def _add_mentions(record: Record, index: _Index, unannotated: bool) -> None:
    def parse(row: Row) -> Mention:
        start, end = (int(value) if value.strip().isdecimal() else -1 for value in (row["start"], row["end"]))
        if not 0 <= start < end <= len(record.tokens):
            raise ValueError(
                f"start {row['start']!r} and end {row['end']!r} are not a span of {record.id}'s "
                f"{len(record.tokens)} rows, counted from 0 with the end left out"
            )
        mention = Mention(start, end, _label(row), row.get("entity", ""), _score(row))
        if (text := row.get("text")) and "".join(text.split()) != "".join(
            "".join(record.tokens[start:end]).split()
        ):
            raise ValueError(
                f"the text is {text!r}, but rows {start} to {end} of the token table read "
                f"{record.mention_text(mention)!r}. Mend start and end, or empty the text"
            )
        return mention

    mentions = index.take(record.id, parse)
    if mentions or not unannotated:
        record.mentions = mentions
        if strays := {m[:3] for m in record.flat or ()}.difference(m[:3] for m in mentions):
            record.unread["mentions that are in the ent column but not in the entities table"] = len(strays)


def _add_relations(record: Record, index: _Index, unannotated: bool) -> None:
    entities = record.entities()
    sentences = {sid: number for number, sid in enumerate(record.sentence_ids())}

    def parse(row: Row) -> Relation:
        for end in ("head", "tail"):
            if row[end] not in entities:
                raise ValueError(
                    f"the {end} {row[end]!r} is not an entity of {record.id} in the entities table"
                )
        sids = [sid for part in row.get("evidence", "").split(",") if (sid := part.strip())]
        if unknown := [sid for sid in sids if sid not in sentences]:
            raise ValueError(f"the evidence {unknown[0]!r} is not a sid of {record.id}")
        return Relation(row["head"], row["tail"], _label(row), _score(row), [sentences[sid] for sid in sids])

    relations = index.take(record.id, parse)
    if relations or not unannotated:
        record.relations = relations


def _label(row: Row) -> str:
    if not row["label"].strip():
        raise ValueError("the label is empty")
    return row["label"]


def _score(row: Row) -> float | None:
    if not (value := row.get("score", "").strip()):
        return None
    try:
        # Spreadsheets in many languages write a decimal comma.
        if math.isfinite(score := float(value.replace(",", "."))):
            return score
    except ValueError:
        pass
    raise ValueError(f"the score {value!r} is not a number")
