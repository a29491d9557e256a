"""`nlpfcis annotate`."""

from pathlib import Path
from typing import Annotated

import typer

from ...files.formats import WRITABLE
from ..options import (
    Columns,
    Encoding,
    From,
    GpuId,
    Inputs,
    Lang,
    LocalEncoder,
    Output,
    Precision,
    Scheduler,
    Workers,
)


def annotate(
    inputs: Inputs,
    output: Output,
    model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME_OR_PATH",
            help="The spaCy pipeline to run. By default the ready-made one, or none with --dictionary.",
        ),
    ] = None,
    to: Annotated[
        str | None,
        typer.Option(
            metavar="FORMAT", help=f"One of {', '.join(WRITABLE)}. By default tsv, or a dataset's own shape."
        ),
    ] = None,
    dataset: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="For a model trained with --datasets: whose columns and tasks."),
    ] = None,
    overwrite: Annotated[
        bool,
        typer.Option("--overwrite", help="Predict entities and relations even where the input has them."),
    ] = False,
    labels: Annotated[
        str | None, typer.Option(metavar="A,B", help="Keep only the predictions with these labels.")
    ] = None,
    min_score: Annotated[
        float, typer.Option(metavar="X", min=0, max=1, help="Keep only the predictions that score this much.")
    ] = 0,
    dictionary: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Terms to mark, a term and its type a line. May be repeated."),
    ] = None,
    precision: Precision = None,
    gpu_id: GpuId = -1,
    encoder: LocalEncoder = None,
    from_format: From = None,
    lang: Lang = None,
    encoding: Encoding = "utf-8",
    columns: Columns = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Add entities, coreference and relations, and keep every layer that the input has."""
    from ...batch.settings import Settings
    from ..jobs import run_job

    settings = Settings(
        model or (None if dictionary else "nlpfcis"),
        encoder=encoder,
        precision=precision,
        gpu_id=gpu_id,
        dictionaries=tuple(dictionary or ()),
        overwrite=overwrite,
        labels=labels,
        min_score=min_score,
    )
    run_job(
        inputs,
        output,
        to,
        settings,
        from_format=from_format,
        lang=lang,
        encoding=encoding,
        columns=columns,
        workers=workers,
        scheduler=scheduler,
        dataset=dataset,
    )
