"""Converting or annotating many files, each on its own."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from ..corpus.errors import CorpusError
from ..corpus.record import Record
from ..files.converting import convert
from ..files.inputs import Input
from ..files.reading import format_of, read_docs
from ..files.writing import write_docs
from .plan import Job, plan

if TYPE_CHECKING:
    from .annotate import Annotator


@dataclass
class Totals:
    files: int = 0
    documents: int = 0
    tokens: int = 0
    mentions: int = 0
    entities: int = 0
    relations: int = 0
    failures: list[str] = field(default_factory=list)

    def add(self, other: "Totals") -> None:
        for name, value in vars(other).items():
            setattr(self, name, getattr(self, name) + value)


class Progress(Protocol):
    def start(self, files: int) -> None: ...
    def advance(self, *, files: int = 0, tokens: int = 0) -> None: ...


class Run:
    """One bad file does not stop the others; it leaves no output and is listed in `totals.failures`."""

    def __init__(self, inputs: list[Input], folder: Path, format: str, progress: Progress) -> None:
        self.totals = Totals()
        self._format = format
        self._progress = progress
        self._sources = {path.resolve() for item in inputs for path in item.paths()}
        readable = [item for item in inputs if self._attempt(format_of, item)]
        self.jobs = plan(readable, folder, format)
        if not self.jobs and not self.totals.failures:
            raise CorpusError("None of the input files is a corpus.")

    def convert(self) -> None:
        def convert_one(job: Job, counts: Totals) -> None:
            convert([job.input], job.output, self._format, self._sources, partial(self._count, counts))

        self._each(convert_one)

    def annotate(self, annotator: "Annotator") -> None:
        def annotate_one(job: Job, counts: Totals) -> None:
            docs = annotator(read_docs(job.input, annotator.nlp.vocab))
            write_docs(map(partial(self._count, counts), docs), job.output, self._format, self._sources)

        self._each(annotate_one)

    def _each(self, work: Callable[[Job, Totals], None]) -> None:
        def finish(job: Job) -> None:
            work(job, counts := Totals(files=1))
            self.totals.add(counts)

        self._progress.start(len(self.jobs))
        for job in self.jobs:
            self._attempt(finish, job)
            self._progress.advance(files=1)

    def _attempt(self, function: Callable[..., object], argument: object) -> object:
        try:
            return function(argument)
        except CorpusError as error:
            self.totals.failures.append(str(error))
        except OSError as error:
            self.totals.failures.append(
                f"{error.filename}: {error.strerror}." if error.filename else str(error)
            )
        return None

    def _count(self, counts: Totals, part: Any) -> Any:
        """Add a Record, a coded batch or a Doc to the counts, and hand it on."""
        documents, mentions, relations = 1, None, None
        if isinstance(part, Record):
            tokens, mentions, relations = len(part.tokens), part.all_mentions(), part.relations
        elif hasattr(part, "documents"):
            documents, tokens = len(part.documents), len(part.tokens.codes)
        else:
            from ..annotations import get_mentions, get_relations

            tokens, mentions, relations = len(part), get_mentions(part), get_relations(part)
        entities = {mention.entity for mention in mentions or ()} - {""}
        counts.add(Totals(0, documents, tokens, len(mentions or ()), len(entities), len(relations or ())))
        self._progress.advance(tokens=tokens)
        return part
