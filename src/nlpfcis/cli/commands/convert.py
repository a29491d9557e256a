"""`nlpfcis convert`."""

from ..options import Columns, Encoding, From, Inputs, Lang, Output, Scheduler, To, Workers


def convert(
    inputs: Inputs,
    output: Output,
    to: To,
    from_format: From = None,
    lang: Lang = None,
    encoding: Encoding = "utf-8",
    columns: Columns = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Write corpora in another format, and say what it cannot hold."""
    from ..jobs import run_job

    run_job(
        inputs,
        output,
        to,
        from_format=from_format,
        lang=lang,
        encoding=encoding,
        columns=columns,
        workers=workers,
        scheduler=scheduler,
    )
