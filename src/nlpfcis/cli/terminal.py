"""What a command shows: progress, notes, errors and a summary."""

import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Self

import typer

from ..batch.totals import Progress, Totals
from ..corpus.errors import CorpusError, CorpusWarning


class Terminal:
    """Inside its `with` block, a user's mistake ends the command with one message and no traceback."""

    def __init__(self, verb: str, output: Path) -> None:
        self._verb = verb
        self._output = output
        self._stack = ExitStack()
        self._started = time.perf_counter()

    def __enter__(self) -> Self:
        self._stack.enter_context(warnings.catch_warnings())
        warnings.simplefilter("always", CorpusWarning)
        warnings.showwarning = lambda message, *_, **__: print(f"Note: {message}", file=sys.stderr)
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self._stack.close()
        if isinstance(error, CorpusError | OSError):
            print(error, file=sys.stderr)
            raise typer.Exit(1)

    @contextmanager
    def showing(self, progress: Progress) -> Iterator[None]:
        """A line that follows the run, if there is someone to see it."""
        if not sys.stderr.isatty():
            yield
            return
        from rich.console import Console
        from rich.live import Live
        from rich.progress_bar import ProgressBar
        from rich.table import Table

        def line() -> Table:
            table = Table.grid(padding=(0, 1))
            table.add_row(ProgressBar(progress.all_work, progress.work, width=16), _status(progress))
            return table

        with Live(console=Console(stderr=True), get_renderable=line, transient=True, refresh_per_second=2):
            yield

    def summarize(self, totals: Totals, failures: list[str]) -> None:
        if totals.files:
            seconds = time.perf_counter() - self._started
            read = _counts(totals, file="files", document="documents", token="tokens")
            found = _counts(totals, mention="mentions", entity="entities", relation="relations")
            print(f"{self._verb} {read} in {seconds:.1f} s: {found}. The output is in {self._output}.")
        if totals.skipped:
            files = _counts(Totals(totals.skipped), file="files")
            print(f"Skipped {files}, already finished in {self._output}.")
        for failure in failures:
            print(failure, file=sys.stderr)


def _status(progress: Progress) -> str:
    status = f"{progress.files:,}/{progress.all_files:,} files, {progress.tokens:,} tokens"
    if (estimate := progress.estimate()) is None:
        return status
    rate, seconds = estimate
    return f"{status}, {rate:,.0f} a second, {timedelta(seconds=round(seconds))} left"


def _counts(totals: Totals, **plurals: str) -> str:
    numbers = {one: getattr(totals, many) for one, many in plurals.items()}
    return ", ".join(f"{number:,} {one if number == 1 else plurals[one]}" for one, number in numbers.items())
