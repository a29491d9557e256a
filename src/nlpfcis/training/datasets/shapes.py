"""Which of a pipeline's datasets an input file has the shape of."""

from collections.abc import Mapping
from itertools import islice
from typing import Any, NamedTuple

from ...annotations.tasks import Membership
from ...corpus.detect import detect
from ...corpus.errors import CorpusError, NotACorpusError
from ...corpus.source import Source
from .reader import READER
from .spec import NO_COLUMN, Dataset, parse_datasets, plain_name

# The lines that a file is judged by.
_SAMPLE = 200


class Shape(NamedTuple):
    name: str
    dataset: Dataset

    @property
    def membership(self) -> Membership:
        """For a Doc that does not come from a file with the dataset's columns."""
        embedding = self.name if self.dataset.dataset_embed_idx == NO_COLUMN else None
        return Membership(self.name, tuple(self.dataset.tasks), embedding)


def datasets_of(config: Mapping[str, Any]) -> dict[str, Dataset]:
    """Those that a pipeline was trained on. `config` is interpolated."""
    reader = config.get("corpora", {}).get("train", {})
    return (
        parse_datasets(reader["datasets"]) if reader.get("@readers") == READER and reader["datasets"] else {}
    )


def choose_dataset(datasets: Mapping[str, Dataset], name: str) -> Shape:
    names = [own for own in datasets if own == plain_name(name)]
    names += [own for own in datasets if own.casefold() == plain_name(name).casefold()]
    if not names:
        rest = f"Choose from {', '.join(datasets)}." if datasets else "It was not trained with --datasets."
        raise CorpusError(f"This pipeline has no dataset named {name!r}. {rest}")
    return Shape(names[0], datasets[names[0]])


def shape_of(source: Source, datasets: Mapping[str, Dataset], *, known_formats: bool = True) -> Shape | None:
    """None for a file that is to be read like any other corpus.

    known_formats: whether a CoNLL-U or BIO file, or a table with a header, may count as a dataset's.
    """
    try:
        kind = detect(source)
    except NotACorpusError:
        return None
    except CorpusError:
        # A table without a header.
        kind = "text"
    if kind != "text" and not (known_formats and kind in ("conllu", "bio", "tsv")):
        return None
    lines = list(islice((line for _, line in source.lines() if line.strip()), _SAMPLE))
    lines = [line for line in lines if not line.startswith("#")] or lines
    rows = [line for line in lines if "\t" in line.strip()]
    if 2 * len(rows) <= len(lines):
        return _without_columns(source, datasets, lines) if kind == "text" and len(datasets) == 1 else None
    width = rows[-1].count("\t") + 1
    fitting = [Shape(*item) for item in datasets.items() if _fits(item[1], kind, width)]
    if kind == "bio" and all(_reads_only_words(dataset, width) for dataset in datasets.values()):
        fitting = [Shape(*item) for item in datasets.items()]
    if kind == "text" and not fitting:
        # Reading it will say what is wrong.
        fitting = [Shape(*item) for item in datasets.items()]
    if len({_signature(shape) for shape in fitting}) > 1:
        names = ", ".join(shape.name for shape in fitting)
        raise CorpusError(f"say with --dataset which dataset's columns this file has: {names}.", source.path)
    return fitting[0] if fitting else None


def _fits(dataset: Dataset, kind: str, width: int) -> bool:
    if kind == "conllu":
        return dataset.word_idx == 1
    if kind == "bio":
        return dataset.word_idx is not None and any(
            width - 1 in task.columns for task in dataset.tasks.values()
        )
    if kind == "tsv":
        return dataset.skip_first_line and dataset.word_idx is not None and dataset.word_idx < width
    return max(dataset.input_columns, default=width) < width


def _reads_only_words(dataset: Dataset, width: int) -> bool:
    """As `mlm` does, which leaves the tags in a file's last column unread."""
    tasks = dataset.tasks.values()
    return dataset.word_idx in range(width - 1) and all(task.task_type == "mlm" for task in tasks)


def _without_columns(source: Source, datasets: Mapping[str, Dataset], lines: list[str]) -> Shape | None:
    """A token a line, or a text a line. A token-level dataset leaves prose to the tokenizer."""
    ((name, dataset),) = datasets.items()
    if dataset.word_idx is not None:
        return (
            Shape(name, dataset)
            if dataset.word_idx == 0 and not any(" " in line.strip() for line in lines)
            else None
        )
    if dataset.input_columns[1:]:
        raise CorpusError(
            f"{name} has several texts a line, in the tab-separated columns {dataset.sent_idxs}, "
            "but this file has no tabs.",
            source.path,
        )
    tasks = {key: task.model_copy(update={"column_idx": None}) for key, task in dataset.tasks.items()}
    embedding = NO_COLUMN if dataset.dataset_embed_idx == NO_COLUMN else None
    changes = {"sent_idxs": None, "skip_first_line": False, "dataset_embed_idx": embedding, "tasks": tasks}
    return Shape(name, dataset.model_copy(update=changes))


def _signature(shape: Shape) -> str:
    """Datasets that have the same one give the same predictions."""
    dataset = shape.dataset
    tasks = sorted((name, task.columns) for name, task in dataset.tasks.items())
    embedding = shape.name if dataset.dataset_embed_idx == NO_COLUMN else dataset.dataset_embed_idx
    return repr((dataset.word_idx, dataset.sent_idxs, dataset.skip_first_line, embedding, tasks))
