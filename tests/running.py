"""Short ways to run commands in tests."""

import os
import signal

from typer.testing import CliRunner

from nlpfcis.batch.worker import perform
from nlpfcis.cli import app


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def files(folder):
    """The outputs in a folder, which do not include its journal and its copies of replaced files."""
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return sorted(name for name in names if not name.endswith((".nlpfcis-done", ".old")))


def contents(folder):
    return {name: (folder / name).read_bytes() for name in files(folder)}


def table(documents, sentences=2, name="d"):
    """A clean six-column table in which no two documents are alike."""
    rows = (
        f"{name}{doc}\t{sid}\t{tid}\t{word}\t{word.lower()}\tX\n"
        for doc in range(documents)
        for sid in range(1, sentences + 1)
        for tid, word in enumerate(["Ada", "left", f"{name}{doc}s{sid}", "Talby", "."], 1)
    )
    return "id\tsid\ttid\ttoken\tlemma\tpos\n" + "".join(rows)


def perform_or_die(recipe, task):
    """For a worker that a file named deadly* kills, as one too large for its memory would."""
    if any(job.output.name.startswith("deadly") for job in task.jobs):
        os.kill(os.getpid(), signal.SIGKILL)
    return perform(recipe, task)
