"""The `nlpfcis` command. Heavy imports wait until a command needs them."""

from pathlib import Path
from typing import Annotated

import typer

from ..files.formats import READABLE, WRITABLE, check_writable

app = typer.Typer(
    help="Entities and document-level relations from token tables or text.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Inputs = Annotated[
    list[Path], typer.Argument(metavar="INPUT...", help="Files or folders.", show_default=False)
]
Output = Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write to.")]
To = Annotated[str, typer.Option(metavar="FORMAT", help=f"One of {', '.join(WRITABLE)}.")]
From = Annotated[
    str | None,
    typer.Option(
        "--from", metavar="FORMAT", help=f"One of {', '.join(READABLE)}. By default told from the content."
    ),
]
Encoding = Annotated[str, typer.Option(metavar="NAME", help="The encoding of the input.")]
Columns = Annotated[
    str | None,
    typer.Option(metavar="A,B,C", help="The columns of a table without a header, as in token,pos,lemma."),
]


@app.command()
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
    from ..batch.run import Run
    from ..files.inputs import find_inputs
    from ..files.splitter import Splitters
    from .terminal import Terminal

    with Terminal("Annotated", output) as terminal:
        splitters = Splitters()
        found = find_inputs(
            inputs, splitters, format=from_format, encoding=encoding, columns=_split(columns), outside=output
        )
        run = Run(found, output, check_writable(to), terminal)
        if run.jobs:
            from ..batch.annotate import load_pipeline

            splitters.nlp = load_pipeline(model, encoder)
            run.annotate(splitters.nlp, overwrite=overwrite)
        terminal.summarize(run.totals)


@app.command()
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
    from ..batch.run import Run
    from ..files.inputs import find_inputs
    from ..files.splitter import Splitters
    from .terminal import Terminal

    with Terminal("Converted", output) as terminal:
        found = find_inputs(
            inputs,
            Splitters(lang),
            format=from_format,
            encoding=encoding,
            columns=_split(columns),
            outside=output,
        )
        run = Run(found, output, check_writable(to), terminal)
        run.convert()
        terminal.summarize(run.totals)


def _split(names: str | None) -> list[str] | None:
    return None if names is None else [name.strip() for name in names.split(",")]


def main() -> None:
    app(prog_name="nlpfcis")
