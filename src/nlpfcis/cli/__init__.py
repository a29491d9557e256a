"""The `nlpfcis` command."""

import gc

import typer

from .commands.annotate import annotate
from .commands.convert import convert
from .commands.evaluate import evaluate
from .commands.report import report
from .commands.summarize import summarize
from .commands.train import train

app = typer.Typer(
    help="Entities and document-level relations from token tables or text.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

for command in (annotate, convert, train, evaluate, report, summarize):
    app.command()(command)


def main() -> None:
    # Importing torch and transformers makes millions of objects that live on. Searching them for cycles as
    # often as Python would, and once more at exit, costs a quarter of a short run.
    gc.set_threshold(200_000)
    try:
        app(prog_name="nlpfcis")
    finally:
        gc.freeze()
