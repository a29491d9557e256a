"""The three tables as delimited text: `a.tsv`, `a.entities.tsv` and `a.relations.tsv`."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ..errors import CorpusError
from ..grid import Grid, read_grid
from ..record import Record
from ..source import Source, companion
from ..tables import columns as names
from ..tables.reading import read_tables
from ..tables.writing import OTHER_TABLES, Tables
from ..target import Target, concatenate

DROPS = ()


def read(source: Source) -> Iterator[Record]:
    def beside(table: str, required: str, known: Sequence[str]) -> Grid | None:
        path = companion(source.path, table)
        return read_grid(Source(path, source.encoding), required, known) if path.is_file() else None

    return read_tables(
        read_grid(source, "token", names.TOKENS, source.columns),
        beside("entities", "label", names.ENTITIES),
        beside("relations", "label", names.RELATIONS),
    )


def write(records: Iterable[Record], target: Target) -> None:
    tables = Tables(records)
    tokens = target.open(target.path)
    tokens.write(_lines([tables.token_header], "the header", target.path))
    others = [(table, target.open(path)) for table, path in tables.companions(target)]
    for table, file in others:
        file.write("\t".join(table.header) + "\n")
    for record in tables:
        tokens.write(_lines(list(zip(*tables.token_columns(record), strict=True)), record.id, target.path))
        for table, file in others:
            file.write(_lines([[*map(_text, row)] for row in table.rows(record)], record.id, target.path))


def join(parts: Sequence[Path], target: Target) -> None:
    for table in OTHER_TABLES:
        target.remove(companion(target.path, table.name))
    concatenate(parts, target, header=True)


def _lines(rows: Sequence[Sequence[str]], owner: str, path: Path) -> str:
    if not rows:
        return ""
    text = "\n".join(map("\t".join, rows)) + "\n"
    if text.count("\t") + text.count("\n") + text.count("\r") != len(rows) * len(rows[0]):
        value = next(value for row in rows for value in row if any(bad in value for bad in "\t\r\n"))
        raise CorpusError(f"{value!r} in {owner} has a tab or a line end, which a table cannot hold.", path)
    return text


def _text(value: Any) -> str:
    return "" if value is None else str(value)
