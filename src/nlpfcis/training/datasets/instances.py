"""Token-level and sentence-level files, read so that they can be written again with other labels."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ...corpus.errors import CorpusError
from ...corpus.source import Source
from .spec import Dataset

CONLLU_COLUMNS = 10
# CoNLL-U's multiword tokens and empty nodes.
_NOT_A_WORD = re.compile(r"\d+[-.]\d+")

# How a spreadsheet saves a cell that has a quote in it. Any other quote is text.
_QUOTED = re.compile(r'"[^"]*+(?:""[^"]*+)++"')


class Row(NamedTuple):
    number: int
    cells: list[str]

    def cell(self, column: int) -> str:
        cell = self.cells[column].strip() if -len(self.cells) <= column < len(self.cells) else ""
        return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell


@dataclass
class Instance:
    """A sentence with a row a token, or one row with a text. The end of a file may be one without rows."""

    rows: list[Row] = field(default_factory=list)
    # By their numbers, all its lines: the rows, and the blank lines, header and comments that come with them.
    lines: dict[int, str] = field(default_factory=dict)
    comments: list[int] = field(default_factory=list)
    # New comments.
    added: list[str] = field(default_factory=list)

    # The line that opens the sentence after its comments: a row, or a multiword token.
    top: int = 0

    def text(self) -> str:
        parts = ([*self.added, line] if number == self.top else [line] for number, line in self.lines.items())
        return "".join(f"{line}\n" for lines in parts for line in lines)


def read_instances(source: Source, dataset: Dataset, *, labelled: bool) -> Iterator[Instance]:
    """labelled: whether the file must have its tasks' columns."""
    width = count_columns(source, dataset)
    _check_width(source, dataset, width, labelled)
    instance = Instance()
    for number, line, is_data in _lines(source, dataset):
        if not is_data and instance.rows:
            yield instance
            instance = Instance()
        instance.lines[number] = line
        if not is_data:
            continue
        cells = line.split("\t") if dataset.input_columns else [line]
        if dataset.word_idx is not None:
            if not instance.top and _is_comment(cells, width):
                instance.comments.append(number)
                continue
            instance.top = instance.top or number
            if dataset.word_idx and len(cells) == CONLLU_COLUMNS and _NOT_A_WORD.fullmatch(cells[0]):
                continue
        if not _has_width(cells, width):
            raise CorpusError(
                f"found {len(cells)} tab-separated columns, but most lines have {width}. Mend the line, "
                'or if it is a header, set "skip_first_line": true.',
                source.path,
                number,
            )
        instance.rows.append(Row(number, cells[:width]))
        if dataset.word_idx is None:
            yield instance
            instance = Instance()
    if instance.lines:
        yield instance


def count_columns(source: Source, dataset: Dataset) -> int:
    """The number that most rows have, or 0 for a file without rows."""
    counts: Counter[int] = Counter()
    comments: Counter[int] = Counter()
    for _, line, is_data in _lines(source, dataset):
        if is_data:
            may_be_comment = dataset.word_idx is not None and line.startswith("#")
            (comments if may_be_comment else counts)[
                line.count("\t") + 1 if dataset.input_columns else 1
            ] += 1
    counts = counts or comments
    return max(counts, key=lambda width: (counts[width], width), default=0)


def _lines(source: Source, dataset: Dataset) -> Iterator[tuple[int, str, bool]]:
    """With each line, whether it is neither blank nor the header."""
    awaits_header = dataset.skip_first_line
    for number, line in source.lines():
        is_filled = bool(line.strip())
        yield number, line, is_filled and not awaits_header
        awaits_header = awaits_header and not is_filled


def _has_width(cells: list[str], width: int) -> bool:
    return len(cells) >= width and not any(cell.strip() for cell in cells[width:])


def _is_comment(cells: list[str], width: int) -> bool:
    """A line above a sentence's tokens that has another number of columns. A `#` alone does not make one."""
    # A spreadsheet pads a comment with empty cells.
    is_prose = " " in cells[0].strip() and not any(cells[1:])
    if cells[0].startswith("#"):
        return not _has_width(cells, width) or is_prose
    return len(cells) == 1 < width and is_prose


def _check_width(source: Source, dataset: Dataset, width: int, labelled: bool) -> None:
    needs = {"word_idx" if dataset.word_idx is not None else "sent_idxs": dataset.input_columns}
    if labelled:
        needs |= {
            f"the task {n!r}": t.columns for n, t in dataset.tasks.items() if not dataset.is_in_comment(t)
        }
        needs["dataset_embed_idx"] = [max(dataset.dataset_embed_idx or 0, 0)]
    for owner, columns in needs.items():
        for column in columns:
            if width and not -width <= column < width:
                found = (
                    "no tabs. Separate its columns with tabs" if width == 1 else f"columns 0 to {width - 1}"
                )
                raise CorpusError(f"{owner} reads column {column}, but the file has {found}.", source.path)
            if (
                labelled
                and width
                and column < 0
                and column + width in dataset.input_columns
                and owner != "sent_idxs"
            ):
                raise CorpusError(f"{owner} reads column {column}, which is the input.", source.path)
