"""Plain text: a document a file."""

from collections.abc import Iterator

from ..raw_text import from_text
from ..record import Record
from ..source import Source


def read(source: Source) -> Iterator[Record]:
    with source.open(newline="") as file:
        text = file.read()
    yield from_text(source.stem, text, source.splitter())
