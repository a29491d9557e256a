"""Term lists: a term a line, optionally with a type, a frequency or both."""

import csv
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from .errors import CorpusError
from .source import Source

HEADINGS = {
    **dict.fromkeys(["term", "terms", "word", "text", "name", "pattern"], "text"),
    **dict.fromkeys(["type", "label", "category"], "type"),
    **dict.fromkeys(["frequency", "freq", "count"], "frequency"),
}
# The lines in which a header may stand, and from which the separator is told.
SAMPLE = 200


class Term(NamedTuple):
    text: str
    type: str = ""
    frequency: float | None = None


def dictionary_files(paths: Iterable[str | Path]) -> Iterator[Path]:
    """A folder stands for the files in it."""
    for path in map(Path, paths):
        yield from sorted(file for file in path.glob("[!.]*") if file.is_file()) or [path]


def read_terms(path: str | Path) -> Iterator[Term]:
    path = Path(path)
    if not path.is_file():
        raise CorpusError("there is no such dictionary file.", path)
    lines = [(number, line) for number, line in Source(path).lines() if line.strip(" \t,;\u3000")]
    if not lines:
        raise CorpusError("the dictionary has no terms.", path)
    separator = _separator([line for _, line in lines[:SAMPLE]], path)
    rows = [(number, _cells(line, separator)) for number, line in lines]
    for position, (_, cells) in enumerate(islice(rows, 5)):
        columns = [HEADINGS.get(cell.lower(), "") for cell in cells]
        if "text" in columns and len(set(columns) - {""}) > 1:
            yield from (_named(cells, columns, path, number) for number, cells in rows[position + 1 :])
            return
    yield from (_unnamed(cells, path, number) for number, cells in rows)


def _separator(lines: list[str], path: Path) -> str:
    """Terms may hold commas, so only what nearly every line has can be a separator."""
    if any("\t" in line.strip() for line in lines):
        return "\t"
    for separator in ";,":
        holders = [line for line in lines if separator in line]
        # A list of "Reyes, Ada" has a space after each comma, as no spreadsheet writes.
        is_prose = all(f"{separator} " in line for line in holders) and ".csv" not in path.name.lower()
        if holders and len(holders) >= min(0.9 * len(lines), len(lines) - 1) and not is_prose:
            return separator
    return "," if all('"' in line for line in lines if "," in line) else "\t"


def _cells(line: str, separator: str) -> list[str]:
    cells = line.split(separator)
    if '"' in line and all(
        cell[:1] == cell[-1:] == '"' for cell in cells if '"' in cell and separator == "\t"
    ):
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _named(cells: list[str], columns: list[str], path: Path, line: int) -> Term:
    fields = dict(zip(columns, cells, strict=False))
    frequency = _number(fields.get("frequency", ""))
    if (
        not fields.get("text")
        or (frequency is None and fields.get("frequency"))
        or any(cells[len(columns) :])
    ):
        raise CorpusError(
            "the row does not fit the header: it needs a term, and a number as frequency.", path, line
        )
    return Term(fields["text"], fields.get("type", ""), frequency)


def _unnamed(cells: list[str], path: Path, line: int) -> Term:
    text, *rest = filter(None, cells) if any(cells) else ['""']
    numbers = [number for number in map(_number, rest) if number is not None]
    types = [cell for cell in rest if _number(cell) is None]
    if numbers[1:] or types[1:]:
        raise CorpusError(
            f"found {len(rest) + 1} fields, but a term takes at most one type and one frequency. "
            "Name the columns in a header (term, type, frequency) if the file has others.",
            path,
            line,
        )
    return Term(text, types[0] if types else "", numbers[0] if numbers else None)


def _number(cell: str) -> float | None:
    try:
        return number if 0 <= (number := float(cell)) < float("inf") else None
    except ValueError:
        return None
