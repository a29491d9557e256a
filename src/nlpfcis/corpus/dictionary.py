"""Term lists: a term a line, optionally with a type, a frequency or both."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from .errors import CorpusError

HEADINGS = {
    **dict.fromkeys(
        ["term", "terms", "word", "text", "name", "entity", "pattern", "术语", "词条", "实体"], "term"
    ),
    **dict.fromkeys(["type", "label", "tag", "category", "类型", "类别", "标签"], "type"),
    **dict.fromkeys(["frequency", "freq", "count", "词频"], "frequency"),
}
# The lines in which a header may stand.
HEADER_LINES = 5
# Each type is a feature. A column of ids would make one of every term.
MAX_TYPES = 200
PUNCTUATION = ",;\uff0c\uff1b"
_FIELD = r"([A-Z_]{2,}|\d+)\s*$"
_NUMBER = re.compile(r"\d+(,\d{3})*(\.\d+)?([eE][-+]?\d+)?")
Row = tuple[int, list[str]]


class Term(NamedTuple):
    text: str
    type: str = ""
    frequency: float | None = None


def dictionary_files(paths: Iterable[str | Path]) -> Iterator[Path]:
    """A folder stands for the files in it."""
    for path in map(Path, paths):
        yield from sorted(file for file in path.glob("[!.]*") if file.is_file()) or [path]


def read_terms(path: str | Path) -> list[Term]:
    path = Path(path)
    lines = _lines(path)
    rows = _rows(lines, _separator([line for line in lines if line], path), path)
    # A title may look like a header of one column, so the first row is tried last.
    top = list(enumerate(rows[:HEADER_LINES]))
    for position, (number, cells) in top[1:] + top[:1]:
        if _is_header(cells, rows[1:] if position == 0 else None):
            columns = [HEADINGS.get(cell.lower(), "") for cell in cells]
            if columns.count("term") > 1:
                raise CorpusError("two columns could hold the terms. Remove or rename one.", path, number)
            terms = [_named(cells, columns, path, number) for number, cells in rows[position + 1 :]]
            break
    else:
        first = min((next(i for i, cell in enumerate(cells) if cell) for _, cells in rows), default=0)
        terms = [_unnamed(cells[first:], path, number) for number, cells in rows]
    if not terms:
        raise CorpusError("the dictionary has no terms.", path)
    if len(types := {term.type for term in terms}) > MAX_TYPES:
        raise CorpusError(
            f"the terms have {len(types):,} types, and the limit is {MAX_TYPES}. If a column holds ids, or "
            "the type comes first, name the columns in a header (term, type, frequency).",
            path,
        )
    return terms


def _lines(path: Path) -> list[str]:
    """Comments and empty rows are left in as empty lines, so that the numbers hold."""
    if not path.is_file():
        raise CorpusError("there is no such dictionary file.", path)
    data = path.read_bytes()
    try:
        text = data.decode("utf-16" if data.startswith(codecs.BOM_UTF16_LE) else "utf-8")
    except UnicodeError:
        raise CorpusError("the dictionary is not UTF-8. Save it as that.", path) from None
    lines = re.split(r"\r\n?|\n", text.replace("\ufeff", ""))
    if re.match(r'\s*\[?\s*(\{\s*"|"[^"\n]*",\s*\n)', text) and path.suffix.lower() != ".csv":
        raise CorpusError(
            "this is JSON, but a dictionary has a term a line, with a tab before its type.", path
        )
    return [line if line.strip(" \t\u3000" + PUNCTUATION) and line[:2] != "# " else "" for line in lines]


def _separator(lines: list[str], path: Path) -> str:
    """Terms may hold commas and spaces, so those separate fields only where most lines have them."""

    def share(pattern: str) -> float:
        count = sum(map(bool, map(re.compile(pattern).search, lines)))
        return count / len(lines) if count > 1 or len(lines) == 1 else 0

    if any("\t" in line.rstrip() for line in lines):
        return "\t"
    for mark in PUNCTUATION:
        if any(
            mark in line and _is_header(re.split(f'"?{mark}"?', line.strip('"')))
            for line in lines[:HEADER_LINES]
        ):
            return mark
    # A list of "Reyes, Ada" has a space after each comma, and no label or number after that.
    shares = {mark: share(rf"{mark}(\S|$| {_FIELD})") for mark in PUNCTUATION}
    mark = max(shares, key=shares.__getitem__)
    if shares[mark] > 0.5 or path.suffix.lower() == ".csv":
        return mark
    if share(r"^\S*[\u3400-\u9fff]\S* +\S") > 0.9:
        return " "
    if len(lines) > 2 and share(f" {_FIELD}") > 0.9 and not _is_header([lines[0].strip()], []):
        raise CorpusError(
            "nearly every line ends in a label or a number. Put a tab before it, or if it is part of the "
            "term, begin the file with the line `term`.",
            path,
        )
    return "\t"


def _rows(lines: list[str], separator: str, path: Path) -> list[Row]:
    # Where tabs separate, a quote is text unless a spreadsheet put it there.
    cells = (cell for line in lines if '"' in line for cell in line.split("\t") if '"' in cell)
    is_quoted = separator != "\t" or all(cell[1:] and cell[0] == cell[-1] == '"' for cell in cells)
    reader = csv.reader(
        (line + "\n" for line in lines),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    try:
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise CorpusError(f"the row cannot be read: {error}.", path, reader.line_num) from None
    return [row for row in rows if any(row[1])]


def _is_header(cells: list[str], below: list[Row] | None = None) -> bool:
    """below: for the first row, the others. There the term's heading is enough, unless it is a term."""
    named = [HEADINGS.get(cell.strip().lower()) for cell in cells]
    if "term" in named and len(set(named) - {None}) > 1:
        return True
    if named[0] != "term" or below is None:
        return False
    if not any(rest := cells[1:]):
        return cells[0].lower() in ("term", "terms", "术语", "词条")
    return not any(map(_NUMBER.fullmatch, rest)) and all(row[1:] != rest for _, row in below)


def _named(cells: list[str], columns: list[str], path: Path, line: int) -> Term:
    fields = dict(zip(columns, cells, strict=False))
    frequency = fields.get("frequency") or None
    if not fields.get("term") or not _NUMBER.fullmatch(frequency or "0") or any(cells[len(columns) :]):
        raise CorpusError(
            "the row does not fit the header: it needs a term, and a number as frequency.", path, line
        )
    return Term(fields["term"], fields.get("type", ""), _number(frequency) if frequency else None)


def _unnamed(cells: list[str], path: Path, line: int) -> Term:
    if not cells[0]:
        raise CorpusError("the row has no term.", path, line)
    numbers = [cell for cell in cells[1:] if _NUMBER.fullmatch(cell)]
    types = [cell for cell in cells[1:] if cell and cell not in numbers]
    if numbers[1:] or types[1:]:
        raise CorpusError(
            f"found {1 + len(numbers) + len(types)} fields, but a term takes at most one type and one "
            "frequency. Name the columns in a header (term, type, frequency) if the file has others.",
            path,
            line,
        )
    return Term(cells[0], types[0] if types else "", _number(numbers[0]) if numbers else None)


def _number(cell: str) -> float:
    return min(float(cell.replace(",", "")), 1e300)
