"""What `annotate` and `convert` share."""

import sys
from dataclasses import replace
from pathlib import Path

import typer

from ..batch.run import Run
from ..batch.settings import Recipe, Settings
from ..corpus.errors import CorpusError
from ..files.formats import check_writable
from ..files.inputs import find_inputs
from ..files.splitter import Splitters
from .dataset_jobs import DatasetRun
from .options import split_names
from .terminal import Terminal


def run_job(
    inputs: list[Path],
    output: Path,
    to: str | None,
    settings: Settings | None = None,
    *,
    from_format: str | None,
    lang: str | None,
    encoding: str,
    columns: str | None,
    workers: int | None,
    scheduler: str | None,
    dataset: str | None = None,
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
        format = check_writable(to or "tsv")
        shaped = DatasetRun(found, to and format, settings, dataset)
        shaped.finish(output, settings)
        if not shaped.others:
            terminal.summarize(shaped.totals, shaped.failures)
            raise typer.Exit(int(bool(shaped.failures)))
        settings = settings and replace(settings, membership=shaped.membership)
        ordinary = {item.source.path for item in shaped.others}
        spared = [item for item in found if item.source.path not in ordinary]
        run = Run(shaped.others, output, Recipe.make(format, lang, settings), spared)
        run.totals.add(shaped.totals)
        try:
            with terminal.showing(run.progress):
                run.finish(workers, scheduler)
        except KeyboardInterrupt:
            print("Stopped. The same command goes on from here.", file=sys.stderr)
            raise typer.Exit(130) from None
        finally:
            terminal.summarize(run.totals, shaped.failures + run.failures)
        if shaped.failures or run.failures:
            raise typer.Exit(1)
