"""`nlpfcis convert`."""

from typing import Annotated

import typer

from ...files.formats import check_writable
from ..options import Columns, Encoding, From, Inputs, Output, To, split_names


def convert(
    inputs: Inputs,
    output: Output,
    to: To,
    from_format: From = None,
    lang: Annotated[
        str | None,
        typer.Option(metavar="CODE", help="For tokenizing raw text. By default zh or en, by its script."),
    ] = None,
    encoding: Encoding = "utf-8",
    columns: Columns = None,
) -> None:
    """Write corpora in another format, and say what it cannot hold."""
    from ...batch.run import Run
    from ...files.inputs import find_inputs
    from ...files.splitter import Splitters
    from ..terminal import Terminal

    with Terminal("Converted", output) as terminal:
        found = find_inputs(
            inputs,
            Splitters(lang),
            format=from_format,
            encoding=encoding,
            columns=split_names(columns),
            outside=output,
        )
        run = Run(found, output, check_writable(to), terminal)
        run.convert()
        terminal.summarize(run.totals)
