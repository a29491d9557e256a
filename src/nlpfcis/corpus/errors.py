"""What the user is told about their files."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path


class CorpusError(ValueError):
    """A fault in the input that its owner can mend."""

    def __init__(self, cause: str, path: Path | None = None, line: int | None = None) -> None:
        place = f"{path}, line {line}" if line else path
        super().__init__(f"{place}: {cause}" if path else cause)
        self.cause = cause
        self.path = path


class NotACorpusError(CorpusError):
    """A file of some other kind. In a folder it is passed over."""


class CorpusWarning(UserWarning):
    """Something was passed over, renamed or left out."""


@contextmanager
def damage_reported(kind: str, path: Path) -> Iterator[None]:
    """Around a library that reads a file. A damaged one can make it raise any kind of exception."""
    try:
        yield
    except Exception as error:
        cause = str(error).partition("\n")[0].removesuffix(".") or type(error).__name__
        raise CorpusError(f"this is not a {kind}, or it is damaged: {cause}.", path) from None


def warn(path: Path | None, note: str) -> None:
    warnings.warn(f"{path}: {note}" if path else note, CorpusWarning, stacklevel=3)


def counted(things: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in things.items() if count)
