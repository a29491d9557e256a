"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

from ..files.formats import READABLE, WRITABLE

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
Lang = Annotated[
    str | None,
    typer.Option(metavar="CODE", help="For tokenizing raw text. By default zh or en, by its script."),
]
Encoding = Annotated[str, typer.Option(metavar="NAME", help="The encoding of the input.")]
Columns = Annotated[
    str | None,
    typer.Option(metavar="A,B,C", help="The columns of a table without a header, as in token,pos,lemma."),
]
GpuId = Annotated[int, typer.Option(metavar="N", help="The GPU to run on, or -1 for the CPU.")]
Precision = Annotated[
    str | None, typer.Option(metavar="NAME", help="What to compute in: auto, int8, bf16 or fp32.")
]
LocalEncoder = Annotated[
    str | None, typer.Option(metavar="FOLDER", help="A local copy of the pipeline's base encoder.")
]
Workers = Annotated[
    int | None,
    typer.Option(
        metavar="N", min=1, help="Processes to work in. By default what suits the machine and the job."
    ),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Work on the Dask cluster that has this scheduler.")
]


def split_names(names: str | None) -> list[str] | None:
    return None if names is None else [name.strip() for name in names.split(",")]
