"""An input file, and how to read it."""

import gzip
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import groupby, islice
from pathlib import Path
from typing import Any, Protocol, TextIO

from . import limits
from .errors import CorpusError

BLOCK_CHARACTERS = 1 << 20


class Splitter(Protocol):
    """Cuts up raw text. This package has none of its own, since that would take spaCy."""

    def __call__(self, text: str) -> tuple[list[tuple[int, int]], list[int] | None]:
        """The edges of each token other than whitespace, and each sentence's offset if it finds them."""


def _no_splitter(lang: str | None = None) -> Splitter:
    raise TypeError("This Source has no splitter for raw text.")


@dataclass
class Source:
    path: Path
    encoding: str = "utf-8"
    # Gives the splitter for raw text, told the language that the format implies, if any.
    splitter: Callable[..., Splitter] = field(default=_no_splitter)
    # The columns of a table that has no header.
    columns: Sequence[str] | None = None
    # Some of what the format's `excerpts` gave, to be read in the place of the whole file.
    excerpts: list[Any] | None = None

    @property
    def stem(self) -> str:
        return stem(self.path)

    @contextmanager
    def open(self, *, newline: str | None = None) -> Iterator[TextIO]:
        """The file's text, without a byte order mark."""
        try:
            with self._open(newline=newline, errors="strict") as file:
                if file.read(1) != "\ufeff":
                    file.seek(0)
                yield file
        except UnicodeError:
            raise CorpusError(
                f"the text is not {self.encoding}. Name its encoding with --encoding (encoding= in Python), "
                "such as cp1252, utf-16 or gb18030.",
                self.path,
                self._undecodable_line(),
            ) from None
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise CorpusError(f"the gzip file is damaged: {error}.", self.path) from None

    def text(self) -> str:
        """The file as one document."""
        with self.open(newline="") as file:
            text = file.read(limits.TEXT_CHARACTERS + 1)
        limits.check_text(len(text), self.path)
        return text

    def blocks(self, skip: int = 0) -> Iterator[tuple[int, str]]:
        """Many whole lines at a time, less the last one's end, with the number of the first."""
        with self.open() as file:
            first = 1
            while text := (
                file.read(BLOCK_CHARACTERS if first > skip else 0) + file.readline(limits.LINE_CHARACTERS + 1)
            ):
                text = text.removesuffix("\n")
                last = first + text.count("\n")
                limits.check_line(len(text) - text.rfind("\n") - 1, self.path, last)
                if first > skip:
                    yield first, text
                first = last + 1

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered from 1, without their ends."""
        for first, text in self.blocks():
            for number, line in enumerate(text.split("\n"), first):
                # Files joined with `cat` have a byte order mark each.
                yield number, line.removeprefix("\ufeff")

    def paragraphs(self) -> Iterator[list[tuple[int, str]]]:
        """Each run of lines that are not blank."""
        for filled, lines in groupby(self.lines(), key=lambda line: bool(line[1].strip())):
            if filled:
                paragraph = list(islice(lines, limits.DOCUMENT_TOKENS + 1))
                limits.check_document(len(paragraph), self.path, paragraph[0][0])
                yield paragraph

    def _open(self, *, newline: str | None, errors: str) -> TextIO:
        opener = gzip.open if self.path.suffix.lower() == ".gz" else open
        return opener(self.path, "rt", encoding=self.encoding, errors=errors, newline=newline)

    def _undecodable_line(self) -> int | None:
        line = 1
        with (
            suppress(UnicodeError, EOFError, OSError, zlib.error),
            self._open(newline=None, errors="replace") as file,
        ):
            while text := file.read(BLOCK_CHARACTERS):
                before, found, _ = text.partition("\ufffd")
                line += before.count("\n")
                if found:
                    return line
        return None


def stem(path: Path) -> str:
    """`a` for a.tsv and for a.tsv.gz."""
    return Path(path.name[:-3]).stem if path.suffix.lower() == ".gz" else path.stem


def companion(path: Path, table: str) -> Path:
    """`a.entities.tsv` for `a.tsv` and "entities"."""
    name = stem(path)
    return path.with_name(f"{name}.{table}{path.name.removeprefix(name)}")
