"""The three tables as Parquet: `a.parquet`, `a.entities.parquet` and `a.relations.parquet`."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import NotACorpusError, damage_reported
from ..grid import Block, Grid, column_key
from ..record import Record
from ..source import Source, companion
from ..tables.reading import read_tables
from ..tables.writing import OTHER_TABLES, Tables
from ..target import Target

DROPS = ()
_ROWS = 100_000
_NUMBERS = {"start": pa.int64(), "end": pa.int64(), "score": pa.float64()}


def read(source: Source) -> Iterator[Record]:
    tokens = _grid(source.path)
    if "token" not in map(column_key, tokens.header):
        raise NotACorpusError("this table has no column named token.", source.path)
    paths = [companion(source.path, table.name) for table in OTHER_TABLES]
    return read_tables(tokens, *(_grid(path) if path.is_file() else None for path in paths))


def write(records: Iterable[Record], target: Target) -> None:
    tables = Tables(records)
    with ExitStack() as stack:
        tokens = stack.enter_context(closing(_Writer(target.reserve(target.path), tables.token_header, {})))
        others = [
            (table, stack.enter_context(closing(_Writer(target.reserve(path), table.header, _NUMBERS))))
            for table, path in tables.companions(target)
        ]
        for record in tables:
            tokens.add(tables.token_columns(record))
            for table, writer in others:
                writer.add(list(zip(*table.rows(record), strict=True)))


def join(parts: Sequence[Path], target: Target) -> None:
    for table in OTHER_TABLES:
        target.remove(companion(target.path, table.name))
    with pq.ParquetWriter(target.reserve(target.path), pq.read_schema(parts[0])) as writer:
        for part in parts:
            writer.write_table(pq.ParquetFile(part).read())


def _grid(path: Path) -> Grid:
    def blocks() -> Iterator[Block]:
        first = 1
        with damage_reported("Parquet table of text", path):
            for batch in file.iter_batches(_ROWS, columns=names):
                columns = [column.cast(pa.string()).fill_null("").to_pylist() for column in batch.columns]
                yield Block(range(first, first + len(batch)), columns)
                first += len(batch)

    with damage_reported("Parquet file", path):
        file = pq.ParquetFile(path, pre_buffer=False)
        # pandas stores its index under such a name.
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
    return Grid(path, names, blocks())


class _Writer:
    """Gathers documents into row groups."""

    def __init__(self, path: Path, header: Sequence[str], types: dict[str, Any]) -> None:
        self._schema = pa.schema([(name, types.get(name, pa.string())) for name in header])
        self._file = pq.ParquetWriter(path, self._schema)
        self._columns: list[list[Any]] = [[] for _ in header]

    def add(self, columns: Sequence[Sequence[Any]]) -> None:
        for waiting, values in zip(self._columns, columns, strict=False):
            waiting += values
        if len(self._columns[0]) >= _ROWS:
            self._flush()

    def close(self) -> None:
        self._flush()
        self._file.close()

    def _flush(self) -> None:
        self._file.write_table(pa.table(self._columns, schema=self._schema))
        self._columns = [[] for _ in self._columns]
