"""An input file, and how to read it."""

import gzip
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Protocol, TextIO

from .errors import CorpusError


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

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered from 1, without their ends."""
        with self.open() as file:
            for number, line in enumerate(file, 1):
                # Files joined with `cat` have a byte order mark each.
                yield number, line.removesuffix("\n").removeprefix("\ufeff")

    def paragraphs(self) -> Iterator[list[tuple[int, str]]]:
        """Each run of lines that are not blank."""
        for filled, lines in groupby(self.lines(), key=lambda line: bool(line[1].strip())):
            if filled:
                yield list(lines)

    def _open(self, *, newline: str | None, errors: str) -> TextIO:
        opener = gzip.open if self.path.suffix.lower() == ".gz" else open
        return opener(self.path, "rt", encoding=self.encoding, errors=errors, newline=newline)

    def _undecodable_line(self) -> int | None:
        try:
            with self._open(newline=None, errors="replace") as file:
                return next((number for number, line in enumerate(file, 1) if "\ufffd" in line), None)
        except (UnicodeError, EOFError, OSError, zlib.error):
            return None


def stem(path: Path) -> str:
    """`a` for a.tsv and for a.tsv.gz."""
    return Path(re.sub(r"(?i)\.gz$", "", path.name)).stem


def companion(path: Path, table: str) -> Path:
    """`a.entities.tsv` for `a.tsv` and "entities"."""
    return path.with_name(f"{stem(path)}.{table}{path.name.removeprefix(stem(path))}")
