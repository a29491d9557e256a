"""What a command shows: progress, notes, errors and a summary."""

import sys
import time
import warnings
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

import typer

from ..batch.run import Totals
from ..corpus.errors import CorpusError, CorpusWarning


class Terminal:
    """Inside its `with` block, a user's mistake ends the command with one message and no traceback."""

    def __init__(self, verb: str, output: Path) -> None:
        self._verb = verb
        self._output = output
        self._stack = ExitStack()
        self._bar: Any = None
        self._tokens = 0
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

    def start(self, files: int) -> None:
        self._started = time.perf_counter()
        if sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

            columns = (
                BarColumn(),
                MofNCompleteColumn(),
                "files",
                "{task.description}",
                TimeRemainingColumn(),
            )
            self._bar = self._stack.enter_context(
                Progress(*columns, console=Console(stderr=True), transient=True)
            )
            self._task = self._bar.add_task("", total=files)

    def advance(self, *, files: int = 0, tokens: int = 0) -> None:
        self._tokens += tokens
        if self._bar is not None:
            rate = self._tokens / (time.perf_counter() - self._started)
            self._bar.update(
                self._task, advance=files, description=f"{self._tokens:,} tokens, {rate:,.0f} a second"
            )

    def summarize(self, totals: Totals) -> None:
        """Ends the command with status 1 if any file failed."""
        self._stack.close()
        if totals.files:
            seconds = time.perf_counter() - self._started
            read = _counts(totals, file="files", document="documents", token="tokens")
            found = _counts(totals, mention="mentions", entity="entities", relation="relations")
            print(f"{self._verb} {read} in {seconds:.1f} s: {found}. The output is in {self._output}.")
        for failure in totals.failures:
            print(failure, file=sys.stderr)
        if totals.failures:
            raise typer.Exit(1)


def _counts(totals: Totals, **plurals: str) -> str:
    numbers = {one: getattr(totals, many) for one, many in plurals.items()}
    return ", ".join(f"{number:,} {one if number == 1 else plurals[one]}" for one, number in numbers.items())
