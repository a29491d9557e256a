"""`nlpfcis annotate`."""

from typing import Annotated

import typer

from ...files.formats import check_writable
from ..options import Columns, Encoding, From, Inputs, Output, To, split_names


def annotate(
    inputs: Inputs,
    output: Output,
    model: Annotated[
        str, typer.Option(metavar="NAME_OR_PATH", help="The spaCy pipeline to run.")
    ] = "nlpfcis",
    to: To = "tsv",
    overwrite: Annotated[
        bool,
        typer.Option("--overwrite", help="Predict entities and relations even where the input has them."),
    ] = False,
    encoder: Annotated[
        str | None, typer.Option(metavar="FOLDER", help="A local copy of the pipeline's base encoder.")
    ] = None,
    from_format: From = None,
    encoding: Encoding = "utf-8",
    columns: Columns = None,
) -> None:
    """Add entities, coreference and relations, and keep every layer that the input has."""
    from ...batch.run import Run
    from ...files.inputs import find_inputs
    from ...files.splitter import Splitters
    from ..terminal import Terminal

    with Terminal("Annotated", output) as terminal:
        splitters = Splitters()
        found = find_inputs(
            inputs,
            splitters,
            format=from_format,
            encoding=encoding,
            columns=split_names(columns),
            outside=output,
        )
        run = Run(found, output, check_writable(to), terminal)
        if run.jobs:
            from ...batch.annotate import load_pipeline

            splitters.nlp = load_pipeline(model, encoder)
            run.annotate(splitters.nlp, overwrite=overwrite)
        terminal.summarize(run.totals)
