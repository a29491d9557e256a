"""The three tables as the sheets `tokens`, `entities` and `relations` of one workbook."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from typing import Any, BinaryIO

from openpyxl import Workbook, load_workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils.escape import unescape

from ..errors import CorpusError, NotACorpusError, damage_reported, warn
from ..grid import HEADER_LINES, Grid, check_titles, column_key, is_header, to_blocks
from ..record import Record
from ..source import Source
from ..tables import columns as names
from ..tables.reading import read_tables
from ..tables.writing import OTHER_TABLES, Tables
from ..target import Target

DROPS = ()
SHEET_ROWS = 1_048_576
CELL_CHARACTERS = 32_767
# What XML cannot hold, and what would be read as the escape for it.
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def read(source: Source) -> Iterator[Record]:
    with source.path.open("rb") as file, closing(_load(file, source)) as book:
        sheets = {column_key(sheet.title): sheet for sheet in book.worksheets}
        others = [_grid(source, sheets.pop(t.name, None), "label", t.header, None) for t in OTHER_TABLES]
        grids = {name: _grid(source, s, "token", names.TOKENS, source.columns) for name, s in sheets.items()}
        if not (found := [grid for grid in grids.values() if grid]):
            raise NotACorpusError(
                f"no sheet has a header row with the columns {' '.join(names.TOKENS)}.", source.path
            )
        if unread := [name for name, grid in grids.items() if not grid]:
            warn(source.path, f"not read: the sheets {', '.join(unread)}, which have no token column.")
        if len(found) > 1 and any(others):
            raise CorpusError(
                "several sheets hold tokens, so it is unclear whose the entities are.", source.path
            )
        for grid in found:
            yield from read_tables(grid, *others)


def write(records: Iterable[Record], target: Target) -> None:
    tables = Tables(_within_a_sheet(records, target))
    book = Workbook(write_only=True)
    sheets = [book.create_sheet(name) for name in ("tokens", *(table.name for table in tables.others()))]

    def append(sheet: Any, rows: Iterable[Sequence[Any]]) -> None:
        for row in rows:
            sheet.append([_cell(sheet, value, target) for value in row])

    try:
        for sheet, header in zip(
            sheets, (tables.token_header, *(t.header for t in tables.others())), strict=True
        ):
            sheet.freeze_panes = "A2"
            append(sheet, [header])
        for record in tables:
            append(sheets[0], zip(*tables.token_columns(record), strict=True))
            for sheet, table in zip(sheets[1:], tables.others(), strict=True):
                append(sheet, table.rows(record))
    finally:
        # Only saving closes and deletes the sheets' own temporary files.
        book.save(target.reserve(target.path))


def _within_a_sheet(records: Iterable[Record], target: Target) -> Iterator[Record]:
    tokens = mentions = relations = 0
    for record in records:
        tokens += len(record.tokens) or 1
        mentions += len(record.mentions or ())
        relations += len(record.relations or ())
        if max(tokens, mentions, relations) >= SHEET_ROWS:
            raise CorpusError(
                f"a sheet holds {SHEET_ROWS:,} rows, and this corpus has more. Use parquet or tsv.",
                target.path,
            )
        yield record


def _cell(sheet: Any, value: Any, target: Target) -> Any:
    if not isinstance(value, str) or not value:
        return None if value == "" else value
    text = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
    if len(text) > CELL_CHARACTERS:
        raise CorpusError(
            f"a cell holds {CELL_CHARACTERS:,} characters, and {value[:30]!r}... has more.", target.path
        )
    cell = WriteOnlyCell(sheet, text)
    # Without these, "=1+1" would be a formula, and "007" would turn into a number when edited.
    cell.data_type = "s"
    cell.number_format = "@"
    return cell


def _load(file: BinaryIO, source: Source) -> Workbook:
    with damage_reported("workbook", source.path):
        return load_workbook(file, read_only=True)


def _rows(sheet: Any, source: Source) -> Iterator[tuple[int, Any]]:
    # The size that a workbook states for a sheet may be wrong.
    sheet.reset_dimensions()
    with damage_reported("workbook", source.path):
        rows = sheet.iter_rows(values_only=True)
        yield from enumerate(islice(rows, SHEET_ROWS), 1)
        if next(rows, None) is not None:
            raise ValueError(f"a sheet has more than {SHEET_ROWS:,} rows")


def _grid(
    source: Source, sheet: Any, required: str, known: Sequence[str], columns: Sequence[str] | None
) -> Grid | None:
    if sheet is None:
        return None
    rows = _rows(sheet, source)
    top = list(islice(rows, HEADER_LINES))
    lines = [line for line, row in top if is_header([str(value or "") for value in row], required, known)]
    if not lines and not columns:
        if required == "label" and top:
            raise CorpusError(
                f"the sheet {sheet.title} has no header row with the columns {' '.join(known)}.", source.path
            )
        return None
    start = lines[0] if lines else 0
    header = [unescape(str(value or "")) for value in top[start - 1][1]] if lines else list(columns or ())
    above = ([str(value or "") for value in row] for _, row in top[: max(0, start - 1)])
    check_titles(source.path, header, above)
    texts = (
        (line, [_text(value, source, line) for value in row] + [""] * (len(header) - len(row)))
        for line, row in chain(top[start:], rows)
    )
    return Grid(source.path, header, to_blocks(source.path, header, texts))


def _text(value: Any, source: Source, line: int) -> str:
    if value is None or isinstance(value, str):
        return unescape(value or "")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return repr(value).removesuffix(".0")
    cause = f"a cell holds the date or formula {value}. Format the column as text, and type it again."
    raise CorpusError(cause, source.path, line)
