"""Plain text: a document a file."""

from collections.abc import Iterator

from ..raw_text import from_text
from ..record import Record
from ..source import Source


def read(source: Source) -> Iterator[Record]:
    yield from_text(source.stem, source.text(), source.splitter())
