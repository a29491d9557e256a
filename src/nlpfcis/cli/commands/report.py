"""`nlpfcis report`."""

from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from ...corpus.errors import CorpusError, warn
from ...report import MAX_TOKENS
from ..options import Columns, Encoding, From, Inputs, Lang, split_names


def report(
    inputs: Inputs,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.html", help="The file to write.")],
    title: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The page's heading. By default the inputs' names.")
    ] = None,
    max_tokens: Annotated[
        int, typer.Option(metavar="N", min=1, help="Stop at this many tokens, and say what is left out.")
    ] = MAX_TOKENS,
    from_format: From = None,
    lang: Lang = None,
    encoding: Encoding = "utf-8",
    columns: Columns = None,
) -> None:
    """Write one HTML page for exploring the entities and relations of annotated files."""
    from ...files.inputs import find_inputs
    from ...files.reading import read_records
    from ...files.splitter import Splitters
    from ...report.contents import Contents, in_words
    from ...report.page import check_name, render, save
    from ..terminal import Terminal

    with Terminal("Reported", output):
        check_name(output)
        found = find_inputs(
            inputs, Splitters(lang), format=from_format, encoding=encoding, columns=split_names(columns)
        )
        # An earlier report in a folder of inputs is no input.
        found = [
            item for item in found if not (item.folder and item.source.path.resolve() == output.resolve())
        ]
        contents = Contents(chain.from_iterable(map(read_records, found)), max_tokens)
        if not contents.documents:
            raise CorpusError("The input holds no documents.")
        names = [path.absolute().name for path in inputs]
        title = title or ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if names[3:] else "")
        corpus_files = {path.resolve() for item in found for path in item.paths()}
        save(render(contents, title), output, corpus_files)
        for note in contents.notes():
            warn(None, note)
        print(f"Reported {in_words(contents.held)}. Open {output} in a browser.")
