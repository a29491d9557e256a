"""Rows of delimited text, as programs, spreadsheets and people save them."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice, repeat
from pathlib import Path
from typing import NamedTuple

from . import limits
from .errors import CorpusError
from .source import BLOCK_CHARACTERS, Source
from .tags import TAG

DELIMITERS = "\t,;| "
# How far down a header may be, in lines.
HEADER_LINES = 50
_HEADER_CHARACTERS = 20_000
_BLOCK_ROWS = 20_000
_NAME_WORDS = 5
_QUOTED = re.compile(r'"(?:[^"]++|"")*+"')


class Block(NamedTuple):
    """Some rows, as columns, with the line of each."""

    lines: Sequence[int]
    columns: list[list[str]]


@dataclass
class Grid:
    """A table that is read once. `header` has the names as they were typed."""

    path: Path
    header: list[str]
    blocks: Iterator[Block]


class Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]
    # Whether a space follows each delimiter.
    padded: bool = False


def column_key(name: str) -> str:
    return name.strip().strip("\ufeff").casefold()


def is_header(names: Sequence[str], required: str, known: Sequence[str]) -> bool:
    """Whether these name the `required` column and another `known` one, and are not a sentence about them."""
    keys = set(map(column_key, names))
    return required in keys and len(keys.intersection(known)) > 1 and _are_names(names)


def find_header(lines: Sequence[str], required: str, known: Sequence[str]) -> Header | None:
    for number, line in enumerate(lines[:HEADER_LINES], 1):
        if required not in (text := line[:_HEADER_CHARACTERS].rstrip("\n")).casefold():
            continue
        for delimiter in DELIMITERS:
            padded = delimiter in ",;|" and text.count(delimiter) == text.count(f"{delimiter} ")
            names = next(csv.reader([text], delimiter=delimiter, skipinitialspace=padded))
            while names[1:] and not names[-1].strip():
                names.pop()
            if delimiter == " ":
                fits = set(map(column_key, names[: len(known)])) == set(known)
            else:
                fits = is_header(names, required, known) or (
                    number == 1 and _heads_rows(names, required, delimiter, lines[1:HEADER_LINES])
                )
            if fits:
                return Header(number, delimiter, names, padded)
    return None


def check_titles(path: Path, header: Sequence[str], above: Iterable[Sequence[str]]) -> None:
    """What stands above a header is skipped, so it must not be data."""
    for number, row in enumerate(above, 1):
        if len(row) >= len(header) and sum(bool(field.strip()) for field in row) > max(1, len(header) / 2):
            raise CorpusError("this row comes before the header. Move the header to the top.", path, number)


def _are_names(names: Sequence[str]) -> bool:
    return not any(len(name.split()) > _NAME_WORDS for name in names) and not names[-1].rstrip().endswith(".")


def _heads_rows(names: list[str], required: str, delimiter: str, below: Sequence[str]) -> bool:
    """Whether a first line with no other known name is a header, going by the lines below it."""
    keys = list(map(column_key, names))
    rows = [line.strip("\n") for line in below if line.strip()]
    if keys.count(required) != 1 or not _are_names(names) or TAG.fullmatch(names[-1]):
        return False
    if len(names) == 1:
        return not any(" " in row for row in rows)
    return sum(row.count(delimiter) == len(names) - 1 for row in rows) > len(rows) / 2


def read_grid(
    source: Source, required: str, known: Sequence[str], columns: Sequence[str] | None = None
) -> Grid:
    """`columns` names the columns of a file that has no header."""
    with source.open() as file:
        lines = list(islice(iter(lambda: file.readline(_HEADER_CHARACTERS), ""), HEADER_LINES))
    header = find_header(lines, required, known)
    if header is None and columns:
        sample = [line for line in lines if line.strip()]
        fits = {d: sum(line.count(d) == len(columns) - 1 for line in sample) for d in DELIMITERS}
        header = Header(0, max(fits, key=fits.__getitem__), list(columns))
    if header is None:
        raise CorpusError(f"found no header row with the columns {' '.join(known)}.", source.path)
    if header.delimiter == " " and header.line:
        return _read_run_together(source, header, len(known))
    above = lines[: max(0, header.line - 1)]
    check_titles(source.path, header.names, (line.split(header.delimiter) for line in above))
    if header.delimiter in "\t " and not _is_quoted(source, header):
        return Grid(source.path, header.names, _plain_blocks(source, header))
    return Grid(source.path, header.names, to_blocks(source.path, header.names, _quoted_rows(source, header)))


def to_blocks(path: Path, header: list[str], rows: Iterable[tuple[int, list[str]]]) -> Iterator[Block]:
    """Numbered rows as blocks, less empty rows and repeats of the header."""
    keys = list(map(column_key, header))

    def checked() -> Iterator[tuple[int, list[str]]]:
        for line, row in rows:
            if len(row) != len(header) or column_key(row[-1]) == keys[-1] or not row[0].strip():
                if not "".join(row).strip(" \t") or list(map(column_key, row)) == keys:
                    continue
                if len(row) < len(header) or any(row[len(header) :]):
                    cause = f"found {len(row)} fields, but the header has {len(header)} ({' '.join(header)})."
                    raise CorpusError(cause, path, line)
            yield line, row[: len(header)]

    remaining = checked()
    while batch := list(islice(remaining, _BLOCK_ROWS)):
        lines, fields = zip(*batch, strict=True)
        yield Block(lines, list(map(list, zip(*fields, strict=True))))


def _plain_blocks(source: Source, header: Header) -> Iterator[Block]:
    delimiter, width = header.delimiter, len(header.names)
    for first, text in source.blocks(header.line):
        lines = text.split("\n")
        numbers = range(first, first + len(lines))
        # One split of the whole block is several times faster than a split of each line.
        if set(map(str.count, lines, repeat(delimiter))) == {width - 1}:
            fields = text.replace("\n", delimiter).split(delimiter)
            columns = [fields[index::width] for index in range(width)]
            if {"", column_key(header.names[0])}.isdisjoint(map(column_key, set(columns[0]))):
                yield Block(numbers, columns)
                continue
        rows = (line.split(delimiter) for line in lines)
        yield from to_blocks(source.path, header.names, zip(numbers, rows, strict=True))


def _quoted_rows(source: Source, header: Header) -> Iterator[tuple[int, list[str]]]:
    # The csv module's limit is for the whole process, and would refuse a long doc.meta field.
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))
    lines = (f"{line}\n" for _, text in source.blocks(header.line) for line in text.split("\n"))
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=header.padded, strict=True)
    line = header.line + 1
    try:
        for row in reader:
            yield line, row
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        cause = f'a quoted field does not end properly ({error}). A lone quotation mark is written """".'
        raise CorpusError(cause, source.path, line) from None


def _is_quoted(source: Source, header: Header) -> bool:
    """Whether a spreadsheet or pandas wrote the tabs. They wrap any field with a quotation mark."""
    needed = False
    edges = ("", "\n", header.delimiter)
    for first, text in source.blocks(max(0, header.line - 1)):
        if first == header.line and '"' in text.partition("\n")[0]:
            return True
        end = 0
        while (at := text.find('"', end)) >= 0:
            field = _QUOTED.match(text, at)
            if (
                not field
                or text[at - 1 : at] not in edges
                or text[field.end() : field.end() + 1] not in edges
            ):
                return False
            if "\n" in field[0] or header.delimiter in field[0]:
                return False
            # Excel wraps a field with a comma too.
            needed, end = needed or not set('",').isdisjoint(field[0][1:-1]), field.end()
    return needed


def _read_run_together(source: Source, header: Header, least: int) -> Grid:
    """Spaces in the place of tabs, and perhaps of line ends too."""

    def fields() -> Iterator[tuple[int, str]]:
        with source.open() as file:
            for _ in range(header.line - 1):
                file.readline()
            line, unfinished = header.line, ""
            while text := file.readline(BLOCK_CHARACTERS):
                *whole, unfinished = re.split(r"[ \t\n]", unfinished + text)
                limits.check_line(len(unfinished), source.path, line)
                yield from zip(repeat(line), filter(None, whole))
                line += text.endswith("\n")
            if unfinished:
                yield line, unfinished

    stream = fields()
    start = list(islice(stream, 200))
    names = [name for line, name in start if line == header.line]
    # On one line, the header ends where the first row's id, sid and tid begin.
    numbered = [index for index, name in enumerate(names[:least]) if column_key(name) in ("sid", "tid")]
    ends = (w for w in range(least, len(names) - least + 1) if all(names[w + i].isdigit() for i in numbered))
    names = names[: next(ends, len(names))]
    remaining = chain(start[len(names) :], stream)

    def rows() -> Iterator[tuple[int, list[str]]]:
        for number in count(1):
            cells = list(islice(remaining, len(names)))
            if not cells:
                return
            row = [value for _, value in cells]
            if row != names and not (
                len(row) == len(names) and all(row[index].isdigit() for index in numbered)
            ):
                raise CorpusError(
                    f"row {number} reads {' '.join(row)!r}, which does not fit the header "
                    f"({' '.join(names)}). It, or the row before it, has lost or gained a field.",
                    source.path,
                    cells[0][0],
                )
            yield cells[0][0], row

    return Grid(source.path, names, to_blocks(source.path, names, rows()))
