"""Converting or annotating many files, each on its own."""

import warnings
from collections.abc import Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path

from ..corpus.errors import CorpusError
from ..files.inputs import Input
from ..files.reading import format_of
from .journal import Journal
from .leftovers import clear, find_leftovers
from .plan import Job, plan
from .pools import LocalPool, Pool, count_cores, default_workers
from .settings import Recipe
from .sharing import Queue
from .tasks import Files, Join, Outcome, Task, describe
from .totals import Progress, Totals
from .worker import perform


class Run:
    """One bad file does not stop the others; it gets no output and is listed in `failures`."""

    # After so many deaths of workers, with no task finished yet, the files are not the cause.
    MOST_DEATHS = 10

    def __init__(
        self, inputs: list[Input], folder: Path, recipe: Recipe, spared: Iterable[Input] = ()
    ) -> None:
        """spared: inputs that are dealt with elsewhere, and must not be replaced either."""
        self.totals = Totals()
        self.progress = Progress()
        self._recipe = recipe
        self._journal = Journal(folder)
        self._unreadable: list[str] = []
        self._failures: dict[Path, str] = {}
        # The outputs whose parts no later run could use.
        self._settled: set[Path] = set()
        self._deaths = 0
        inputs = self._journal.without_outputs(inputs, recipe.format)
        readable = list(filter(self._is_readable, inputs))
        self._jobs = plan(
            readable, folder, recipe.format, [*spared, *(item for item in inputs if not item.format)]
        )
        if not self._jobs and not self._unreadable:
            raise CorpusError("None of the input files is a corpus.")
        self._pending: list[Job] = []
        for job in self._jobs:
            entry = self._journal.get(job.output)
            if entry and entry.stamp == job.stamp(recipe) and entry.is_intact(job.output):
                self._settled.add(job.output)
            else:
                self._pending.append(job._replace(known=set(entry.files.values())) if entry else job)
        self.totals.skipped = len(self._settled)
        self.progress.all_files = len(self._pending)
        self.progress.all_work = sum(job.weight for job in self._pending)

    @property
    def failures(self) -> list[str]:
        failures = list(self._unreadable)
        for job in self._pending:
            if failure := self._failures.get(job.output):
                is_stale = job.known and job.output.exists()
                failures.append(
                    f"{failure} {job.output} is still that of an earlier run." if is_stale else failure
                )
        return failures

    def finish(self, workers: int | None = None, scheduler: str | None = None) -> None:
        """Do what is not done yet. By default, with as many workers as suit the machine and the job."""
        try:
            if self._pending and scheduler:
                self._finish_on_cluster(scheduler)
            elif self._pending:
                self._finish_here(workers or default_workers(self.progress.all_work, self._recipe.settings))
        finally:
            for output, paths in find_leftovers(job.output for job in self._jobs).items():
                clear(path for path in paths if path.suffix == ".tmp" or output in self._settled)

    def _finish_on_cluster(self, address: str) -> None:
        from .cluster import ClusterPool

        with closing(
            ClusterPool(address, self._journal.path, uses_torch=bool(self._recipe.settings))
        ) as pool:
            self._journal.create()
            self._share_out(self._queue(max(2, pool.workers)), pool)

    def _finish_here(self, workers: int) -> None:
        queue = self._queue(workers)
        # There may be fewer tasks than workers, and one alone is not worth a process.
        queue.put_back(first := list(islice(queue, workers)))
        if len(first) > 1:
            threads = max(1, count_cores() // len(first)) if self._recipe.settings else 1
            with closing(LocalPool(len(first), threads)) as pool:
                self._share_out(queue, pool)
        for task in queue:
            self._record(queue, task, perform(self._recipe, task, partial(self.progress.watch, task.weight)))

    def _share_out(self, queue: Queue, pool: Pool) -> None:
        running: dict[Future, Task] = {}
        while True:
            for task in islice(queue, max(0, pool.capacity() - len(running))):
                running[pool.submit(partial(perform, self._recipe, task))] = task
            if not running:
                return
            # Not for long, as workers may join a cluster meanwhile.
            for future in wait(running, 5, FIRST_COMPLETED).done:
                task = running.pop(future)
                if outcome := pool.result(future):
                    self._record(queue, task, outcome)
                else:
                    self._retry(queue, task)

    def _queue(self, workers: int) -> Queue:
        return Queue(self._pending, self._recipe, workers, self._failures, self.progress)

    def _record(self, queue: Queue, task: Task, outcome: Outcome) -> None:
        self._journal.add(outcome.done)
        self._settled.update(outcome.done, outcome.hopeless)
        queue.record(task, outcome)
        for output, failure in outcome.failures.items():
            self._failures.setdefault(output, failure)
        for note, category in outcome.notes:
            warnings.warn(note, category, stacklevel=1)
        if outcome.done:
            self.totals.add(outcome.totals)
            self.totals.files += len(outcome.done)
        self.progress.files = self.totals.files + len(self._failures)
        self.progress.advance(0 if isinstance(task, Join) else outcome.totals.tokens, task.weight)

    def _retry(self, queue: Queue, task: Task) -> None:
        """Files that went together are tried one by one, and one that is alone gets a second chance."""
        self._deaths += 1
        task.deaths += 1
        if self._deaths > self.MOST_DEATHS and not self.progress.tokens:
            raise CorpusError("The workers keep dying. If they run out of memory, use fewer with --workers.")
        if len(task.jobs) > 1:
            queue.put_back([Files([job], job.weight) for job in task.jobs])
        elif task.deaths == 1:
            queue.put_back([task])
        else:
            (job,) = task.jobs
            failure = f"{job.input.source.path}: two workers died on this file, perhaps for lack of memory."
            self._record(queue, task, Outcome(failures={job.output: failure}))

    def _is_readable(self, item: Input) -> bool:
        try:
            return format_of(item) is not None
        except Exception as error:
            self._unreadable.append(describe(error, item.source.path))
            return False
