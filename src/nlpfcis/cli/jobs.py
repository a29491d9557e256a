"""What `annotate` and `convert` share."""

import sys
from pathlib import Path

import typer

from ..batch.run import Run
from ..batch.settings import Recipe, Settings
from ..corpus.errors import CorpusError
from ..files.formats import check_writable
from ..files.inputs import find_inputs
from ..files.splitter import Splitters
from .options import split_names
from .terminal import Terminal


def run_job(
    inputs: list[Path],
    output: Path,
    to: str,
    settings: Settings | None = None,
    *,
    from_format: str | None,
    lang: str | None,
    encoding: str,
    columns: str | None,
    workers: int | None,
    scheduler: str | None,
) -> None:
    with Terminal("Annotated" if settings else "Converted", output) as terminal:
        if scheduler:
            if workers:
                raise CorpusError("A cluster brings its own workers. Leave out --workers or --scheduler.")
            # Its workers have working directories of their own.
            inputs, output = [path.absolute() for path in inputs], output.absolute()
            settings = settings and settings.absolute()
        found = find_inputs(
            inputs,
            Splitters(lang),
            format=from_format,
            encoding=encoding,
            columns=split_names(columns),
            outside=output,
        )
        run = Run(found, output, Recipe.make(check_writable(to), lang, settings))
        try:
            with terminal.showing(run.progress):
                run.finish(workers, scheduler)
        except KeyboardInterrupt:
            print("Stopped. The same command goes on from here.", file=sys.stderr)
            raise typer.Exit(130) from None
        finally:
            terminal.summarize(run.totals, run.failures)
        if run.failures:
            raise typer.Exit(1)
