"""What the user asks of `nlpfcis train`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..corpus.errors import CorpusError
from .source import Source


@dataclass(frozen=True, kw_only=True)
class Request:
    train: Sequence[Path]
    dev: Sequence[Path]
    components: Sequence[str] = ()
    encoder: str | None = None
    lang: str | None = None
    dictionaries: Sequence[Path] = ()
    questions: Path | None = None
    steps: int | None = None
    source: Source | None = None
    encoding: str = "utf-8"
    columns: list[str] | None = None

    def __post_init__(self) -> None:
        if not self.train or not self.dev:
            raise CorpusError("Give labelled files to train on, and others to score on: TRAIN --dev DEV.")
        for path in (*self.train, *self.dev, *self.dictionaries, *filter(None, [self.questions])):
            if not path.exists():
                raise CorpusError("no such file or folder.", path)
            if "${" in str(path.resolve()):
                raise CorpusError(
                    "a spaCy config would take the ${ in this path for a variable. Rename it.", path
                )
