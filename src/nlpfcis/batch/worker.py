"""Doing tasks. The same code runs in the command's own process, in a local worker and on a cluster."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ..corpus.errors import CorpusError, CorpusWarning, warn
from ..files.converting import convert
from ..files.inputs import Input
from ..files.reading import read_docs, report_unread
from ..files.splitter import Splitters
from ..files.writing import write_docs
from .backups import backed_up
from .digests import own_code
from .journal import Entry
from .plan import Job
from .settings import Recipe
from .tasks import Join, Outcome, Part, Task, describe
from .totals import Totals


def perform(recipe: Recipe, task: Task, watch: Callable[[int], None] = lambda tokens: None) -> Outcome:
    """One file's fault is in the outcome. What would stop every file, such as a missing model, raises."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", CorpusWarning)
        outcome = _Work(_tools(recipe), recipe, watch).do(task)
    outcome.notes = list(
        dict.fromkeys(
            (str(note.message), CorpusWarning if note.category is CorpusWarning else UserWarning)
            for note in caught
        )
    )
    return outcome


class _Tools:
    """What a process keeps from task to task."""

    # So many new strings stay in the vocabulary. They are mostly the frequent words, and while they come
    # in, the tokenizer fills its cache, which it cannot do inside a memory zone.
    KEPT_STRINGS = 50_000

    def __init__(self, recipe: Recipe) -> None:
        if recipe.code != own_code():
            raise CorpusError(
                "A worker has another version of nlpfcis. Install the same one, and restart it."
            )
        self.splitters = Splitters(recipe.lang)
        self.annotator: Any = None
        if recipe.settings:
            from .annotate import Annotator

            self.annotator = Annotator(recipe.settings)
            self.vocab = self.annotator.nlp.vocab
            self.splitters.nlp = self.annotator.nlp if recipe.settings.model else None
            self.splitters.leaves_sentences = True
            self._room = len(self.vocab.strings) + self.KEPT_STRINGS

    def memory_zone(self) -> AbstractContextManager:
        is_full = self.annotator and len(self.vocab.strings) > self._room
        return self.annotator.nlp.memory_zone() if is_full else nullcontext()


_tools = lru_cache(maxsize=1)(_Tools)


class _Work:
    def __init__(self, tools: _Tools, recipe: Recipe, watch: Callable[[int], None]) -> None:
        self._tools = tools
        self._recipe = recipe
        self._watch = watch
        self._outcome = Outcome()

    def do(self, task: Task) -> Outcome:
        with self._tools.memory_zone():
            if isinstance(task, Part | Join):
                with self._attempt(job := task.jobs[0]):
                    self._part(job, task) if isinstance(task, Part) else self._join(job, task)
            else:
                self._files(task.jobs)
        return self._outcome

    def _files(self, jobs: list[Job]) -> None:
        # Taken before reading, so that a file that changes meanwhile does not pass as finished.
        stamps = [job.stamp(self._recipe) for job in jobs]
        annotated = self._annotate_together(jobs) if self._tools.annotator and len(jobs) > 1 else {}
        for job, stamp in zip(jobs, stamps, strict=True):
            with self._attempt(job), backed_up(job, self._recipe.format):
                self._file(job, stamp, annotated.get(job.output))

    def _annotate_together(self, jobs: list[Job]) -> dict[Path, list]:
        """The Docs for each output. What fails here is done again alone, which shows whose fault it is."""
        docs = {}
        for job in jobs:
            with suppress(Exception):
                docs[job.output] = list(read_docs(self._input(job), self._tools.vocab))
        with suppress(Exception):
            stream = self._tools.annotator(chain.from_iterable(docs.values()))
            return {output: list(islice(stream, len(own))) for output, own in docs.items()}
        return {}

    def _file(self, job: Job, stamp: str, docs: Iterable | None) -> None:
        totals, format = Totals(), self._recipe.format
        if not self._tools.annotator:
            written = convert(
                [self._input(job)],
                job.output,
                format,
                job.protected,
                lambda item: self._watch(totals.count(item)),
            )
        else:
            if docs is None:
                docs = self._tools.annotator(read_docs(self._input(job), self._tools.vocab))
            written = write_docs(self._counted(docs, totals), job.output, format, job.protected)
        self._finish(job, stamp, written, totals)
        self._outcome.totals.add(totals)

    def _part(self, job: Job, task: Part) -> None:
        totals, item = self._outcome.totals, self._input(job)
        if not self._tools.annotator:
            items = self._counted(task.piece.records(item, totals.unread), totals)
        else:
            from ..annotations import to_record

            docs = self._tools.annotator(task.piece.docs(item, totals.unread, self._tools.vocab))
            items = self._counted(docs, totals)
            items = items if task.parts.kind == "docs" else map(to_record, items)
        task.parts.save(task.number, items, totals)

    def _join(self, job: Job, task: Join) -> None:
        report_unread(job.input, task.totals.unread)
        with backed_up(job, self._recipe.format):
            written = task.parts.join(job.output, self._recipe.format, job.protected, task.totals.left_out)
        self._finish(job, task.stamp, written, task.totals)
        self._outcome.totals = task.totals

    def _finish(self, job: Job, stamp: str, written: list[Path], totals: Totals) -> None:
        source = job.input.source.path
        if self._tools.annotator and totals.given:
            kept = f"kept the input's mentions in {totals.given:,} of its documents"
            warn(source, f"{kept}. --overwrite predicts them afresh.")
        self._outcome.done[job.output] = Entry.of(stamp, source, job.output, written)

    def _input(self, job: Job) -> Input:
        return replace(job.input, source=replace(job.input.source, splitter=self._tools.splitters))

    def _counted(self, items: Iterable, totals: Totals) -> Iterator:
        for item in items:
            self._watch(totals.count(item))
            yield item

    @contextmanager
    def _attempt(self, job: Job) -> Iterator[None]:
        """A pipeline may raise anything, and one file must not end a night's run."""
        try:
            yield
        except Exception as error:
            self._outcome.failures[job.output] = describe(error, job.input.source.path, job.output)
            if isinstance(error, CorpusError):
                self._outcome.hopeless.add(job.output)
