"""From inputs to one output by the shortest way."""

from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from .inputs import Input
from .reading import format_of, read_docs, read_in_bulk, read_records
from .writing import write_docs, write_records


def convert(
    inputs: list[Input],
    path: Path,
    format: str,
    protected: Collection[Path],
    watch: Callable[[Any], None] = lambda part: None,
) -> list[Path]:
    """`watch` sees each Record, coded batch or Doc on its way. Returns what was written."""

    def parts(read: Callable[[Input], Iterable[Any]]) -> Iterator[Any]:
        for part in chain.from_iterable(map(read, inputs)):
            watch(part)
            yield part

    inputs = list(filter(format_of, inputs))
    if format != "spacy":
        return write_records(parts(read_records), path, format, protected)
    if any(item.format == "spacy" for item in inputs):
        import spacy

        vocab = spacy.blank("xx").vocab
        return write_docs(parts(lambda item: read_docs(item, vocab)), path, format, protected)
    return write_records(parts(read_in_bulk), path, format, protected)
