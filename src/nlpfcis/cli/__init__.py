"""The `nlpfcis` command."""

from importlib import import_module
from pkgutil import iter_modules

import typer

from . import commands

app = typer.Typer(
    help="Entities and document-level relations from token tables or text.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

for module in iter_modules(commands.__path__):
    app.command()(getattr(import_module(f"{commands.__name__}.{module.name}"), module.name))


def main() -> None:
    app(prog_name="nlpfcis")
