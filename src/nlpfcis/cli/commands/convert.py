"""`nlpfcis convert`."""

from ...files.formats import check_writable
from ..options import Columns, Encoding, From, Inputs, Lang, Output, To, split_names


def convert(
    inputs: Inputs,
    output: Output,
    to: To,
    from_format: From = None,
    lang: Lang = None,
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
