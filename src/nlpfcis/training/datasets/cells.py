"""An instance's words, labels and dataset id, and predictions put in the labels' place."""

import re
from collections.abc import Callable
from math import isfinite
from pathlib import Path

from ...corpus.errors import CorpusError
from ...corpus.tags import TagError, from_tags
from .instances import Instance, Row
from .spec import NO_COLUMN, Dataset, Task, plain_name

# A value for each token, or one in all. "" is not annotated.
Labels = list[str] | str
BLANK = "_"
_COMMENT = re.compile(r"(#\s*([^:=]*?)\s*[:=] ?)(.*)")
_EMBEDDING = re.compile(r"(?:^|\|)dataset_embed=([^|]*)")


def read_inputs(instance: Instance, dataset: Dataset, path: Path) -> list[str]:
    """The words of a token-level instance, or the texts of a sentence-level one."""
    if dataset.word_idx is None:
        return [instance.rows[0].cell(column) for column in dataset.sent_idxs or [0]]
    for row in instance.rows:
        if not row.cells[dataset.word_idx]:
            raise CorpusError(f"the token, in column {dataset.word_idx}, is empty.", path, row.number)
    # A token that is a space of some kind keeps its row.
    return [row.cell(dataset.word_idx) or BLANK for row in instance.rows]


def read_embedding(instance: Instance, name: str, dataset: Dataset) -> Labels | None:
    if dataset.dataset_embed_idx is None:
        return None
    if dataset.dataset_embed_idx == NO_COLUMN:
        return name
    cells = (row.cell(dataset.dataset_embed_idx) for row in instance.rows)
    ids = [found[1] if (found := _EMBEDDING.search(cell)) else "" if "=" in cell else cell for cell in cells]
    return ids[0] if len(set(ids)) == 1 else ids


def read_labels(instance: Instance, name: str, dataset: Dataset, path: Path) -> Labels:
    task = dataset.tasks[name]
    if not task.columns:
        return ""
    parse = _PARSERS.get(task.task_type, lambda row, column, _: row.cell(column))
    rows, column = instance.rows, task.columns[0]
    if dataset.is_in_comment(task):
        rows, column = [Row(number, [found[3]]) for number, found in _comments(instance, name)], 0
    values = []
    for row in rows:
        try:
            values.append(parse(row, column, len(rows)))
        except ValueError as error:
            hint = ' If this line is a header, set "skip_first_line": true.' * (row.number == 1)
            raise CorpusError(f"{error}, for the task {name!r}.{hint}", path, row.number) from None
    if task.is_token_level:
        return values
    if len(own := set(values) - {"", BLANK}) > 1:
        raise CorpusError(f"this sentence has several values for {name!r}, not one.", path, rows[0].number)
    return own.pop() if own else ""


def write_labels(instance: Instance, name: str, dataset: Dataset, labels: Labels) -> None:
    """Columns that the file lacks are added. A task without a column gets one at the end."""
    task = dataset.tasks[name]
    if isinstance(labels, str):
        labels = [re.sub(r"[\t\r\n]", " ", labels)] * len(instance.rows)
    if dataset.is_in_comment(task):
        _write_comment(instance, name, labels[0])
        return
    for row, label in zip(instance.rows, labels, strict=True):
        values = label.split(":", 1) if task.task_type == "dependency" else [label]
        for column, value in zip(_columns(task, dataset, row), values, strict=True):
            row.cells.extend([BLANK] * (column + 1 - len(row.cells)))
            row.cells[column] = value or BLANK
        instance.lines[row.number] = "\t".join(row.cells)


def _columns(task: Task, dataset: Dataset, row: Row) -> list[int]:
    inputs = {column % len(row.cells) for column in dataset.input_columns}
    # Counted from the end, a column that the file lacks would be one of the texts.
    is_absent = any(c < 0 and (c + len(row.cells) < 0 or c + len(row.cells) in inputs) for c in task.columns)
    return [len(row.cells)] if is_absent or not task.columns else task.columns


def _comments(instance: Instance, name: str) -> list[tuple[int, re.Match[str]]]:
    matches = ((number, _COMMENT.match(instance.lines[number])) for number in instance.comments)
    return [(number, found) for number, found in matches if found and plain_name(found[2]) == name]


def _write_comment(instance: Instance, name: str, label: str) -> None:
    if comments := _comments(instance, name):
        instance.lines.update((number, found[1] + label) for number, found in comments)
    else:
        instance.added.append(f"# {name} = {label}")


def _arc(row: Row, column: int, words: int) -> str:
    head, label = row.cell(column), row.cell(column + 1)
    if head in ("", BLANK):
        return ""
    if not head.isdecimal() or int(head) > words:
        hint = " (the head's column comes first, and the label's after it)" * label.isdecimal()
        raise ValueError(f"the head in column {column} is {head!r}, not a number from 0 to {words}{hint}")
    return f"{int(head)}:{'' if label == BLANK else label}"


def _tag(row: Row, column: int, _: int) -> str:
    if (tag := row.cell(column)) in ("", BLANK):
        return ""
    try:
        return f"{tag[0].upper()}-{tag[2:]}" if from_tags([tag]) else "O"
    except TagError as error:
        raise ValueError(f"{error}. Other labels need the task_type seq") from None


def _number(row: Row, column: int, _: int) -> str:
    if (cell := row.cell(column)) in ("", BLANK):
        return ""
    if not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", cell) or not isfinite(float(cell)):
        raise ValueError(f"{cell!r} is not a number such as 3 or -0.25")
    return cell


_PARSERS: dict[str, Callable[[Row, int, int], str]] = {
    "dependency": _arc,
    "seq_bio": _tag,
    "regression": _number,
}
