"""`nlpfcis summarize`."""

from pathlib import Path
from typing import Annotated

import typer


def summarize(
    inputs: Annotated[
        list[Path],
        typer.Argument(metavar="FILE.py...", help="Python files, or folders of them.", show_default=False),
    ],
    model: Annotated[
        str, typer.Option(metavar="PATH", help="A pipeline with a code_summarizer.", show_default=False)
    ],
    beams: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="1 is greedy search. By default the pipeline's.")
    ] = None,
) -> None:
    """Print a JSON line for each function: its file, name, line, summary and most attended statements."""
    import json
    import sys

    from ...batch.loading import load_pipeline
    from ...components.code_summarizer.files import find_summarizer, summarize_file
    from ...corpus.errors import CorpusError
    from ...files.inputs import find_inputs
    from ...files.splitter import Splitters
    from ..terminal import Terminal

    failed = False
    with Terminal("Summarized", Path()):
        found = find_inputs(inputs, Splitters(), format="python")
        summarizer = find_summarizer(load_pipeline(model), model)
        summarizer.beams = beams or summarizer.beams
        for item in found:
            try:
                rows = list(summarize_file(summarizer, item.source))
            except (CorpusError, OSError) as error:
                print(error, file=sys.stderr)
                failed = True
                continue
            for row in rows:
                print(json.dumps(row))
    raise typer.Exit(1 if failed else 0)
