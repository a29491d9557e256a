"""Turning jobs into tasks of about the same size: small files are gathered, and large ones cut."""

import warnings
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from ..corpus.grouping import fill
from ..files.formats import module
from .leftovers import clear, find_leftovers, parts_folder
from .parts import Parts
from .pieces import CUTTABLE, EXCERPTS, cut
from .plan import Job
from .settings import Recipe
from .tasks import Files, Join, Outcome, Part, Task, describe
from .totals import Progress, Totals

# The tokens in a task: a few seconds of a pipeline's time, or a fraction of one of a converter's.
ANNOTATE_TOKENS = 20_000
CONVERT_TOKENS = 200_000
_FILES = 500


@dataclass
class _Shared:
    """A file that is being done in parts."""

    job: Job
    parts: Parts
    stamp: str
    finished: int = 0
    totals: Totals = field(default_factory=Totals)


class Queue:
    """Tasks are made as they are asked for, so that only a few pieces of a large file are in memory."""

    def __init__(
        self, jobs: list[Job], recipe: Recipe, workers: int, failures: dict[Path, str], progress: Progress
    ) -> None:
        """failures: by output. The rest of a file that has failed is not handed out."""
        self._recipe = recipe
        self._workers = workers
        self._failures = failures
        self._progress = progress
        self._size = ANNOTATE_TOKENS if recipe.settings else CONVERT_TOKENS
        self._total = sum(job.weight for job in jobs)
        self._leftovers = find_leftovers(job.output for job in jobs)
        self._shared: dict[Path, _Shared] = {}
        self._ready: deque[Task] = deque()
        self._tasks = self._make(jobs)

    def __iter__(self) -> Iterator[Task]:
        """Ends when there is nothing to do for now. Finished parts may bring more."""
        while True:
            if not self._ready:
                self._ready.extend(list(islice(self._tasks, 1)))
            if not self._ready:
                return
            yield self._ready.popleft()

    def put_back(self, tasks: Sequence[Task]) -> None:
        self._ready.extendleft(reversed(tasks))

    def record(self, task: Task, outcome: Outcome) -> None:
        if isinstance(task, Part) and not outcome.failures:
            self._add_part(self._shared[task.jobs[0].output], outcome.totals)
        elif isinstance(task, Join) and outcome.done:
            clear([task.parts.folder])

    def _make(self, jobs: list[Job]) -> Iterator[Task]:
        # Many tasks a worker, so that they finish at about the same time.
        size = self._size if self._workers == 1 else min(self._size, self._total / self._workers / 16)
        for job in jobs:
            if job.weight > self._size:
                yield from self._large(job)
        for group in fill(((job, job.weight) for job in jobs if job.weight <= self._size), size, _FILES):
            yield self._whole(group)

    def _whole(self, jobs: list[Job]) -> Files:
        for job in jobs:
            clear(self._leftovers.get(job.output, ()))
        return Files(jobs, sum(job.weight for job in jobs))

    def _large(self, job: Job) -> Iterator[Task]:
        try:
            if not (shared := self._share(job)):
                yield self._whole([job])
                return
            parts, weight = shared.parts, job.weight / shared.parts.count
            for number, piece in zip(range(parts.count), cut(job.input, self._size), strict=True):
                if job.output in self._failures:
                    self._progress.all_work -= weight * (parts.count - number)
                    return
                if totals := parts.finished(number):
                    self._progress.all_work -= weight
                    self._add_part(shared, totals)
                else:
                    yield Part([job], weight, parts, number, piece)
        except Exception as error:
            self._failures[job.output] = describe(error, job.input.source.path)

    def _share(self, job: Job) -> _Shared | None:
        """Reads the file through once, which also finds a bad last row before hours are spent on the rest."""
        if not (kind := self._kind(job)):
            return None
        stamp, count = job.stamp(self._recipe), 0
        with warnings.catch_warnings(action="ignore"):
            for piece in cut(job.input, self._size):
                if kind not in ("records", "docs") and not piece.is_coded:
                    return None
                count += 1
        if count < 2:
            return None
        folder = parts_folder(job.output, stamp)
        clear(path for path in self._leftovers.get(job.output, ()) if path != folder)
        return self._shared.setdefault(job.output, _Shared(job, Parts(folder, count, kind), stamp))

    def _kind(self, job: Job) -> str | None:
        """What the file's parts would be. None where it is better done whole."""
        format = self._recipe.format
        if job.input.format not in CUTTABLE:
            return None
        if self._recipe.settings:
            return "docs" if format == "spacy" else "records"
        # Converting is so quick that cutting pays only where workers would otherwise stand idle.
        if self._workers == 1 or job.weight < self._total / self._workers / 2:
            return None
        # These two come in tokens, and are read as quickly as their parts would be.
        if job.input.format in EXCERPTS and job.input.format not in ("docred", "dygie"):
            return "records"
        is_joinable = job.input.format == "tsv" and format != "spacy" and hasattr(module(format), "join")
        return format if is_joinable else None

    def _add_part(self, shared: _Shared, totals: Totals) -> None:
        shared.finished += 1
        shared.totals.add(totals)
        if shared.finished == shared.parts.count:
            self._ready.append(Join([shared.job], 0, shared.parts, shared.stamp, shared.totals))
