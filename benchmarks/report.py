"""Writing a report of a million tokens, and using it in Chromium."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from playwright.sync_api import sync_playwright
from timing import python, race

from nlpfcis.corpus.record import Record
from nlpfcis.files.inputs import find_inputs
from nlpfcis.files.reading import read_records
from nlpfcis.files.splitter import Splitters
from nlpfcis.files.writing import write_records

# Each step starts from the one before it, and is timed until the next frame is drawn.
STEPS = {
    "show the graph": "{view: 'graph'}",
    "search, in the graph": "{query: 'an'}",
    "clear the search": "{query: ''}",
    "click the most frequent entity": "{pick: {entity: shown.selected.entities[0].index}}",
    "list the relations": "{view: 'relations', pick: null}",
    "filter by type": "{types: [0, 1]}",
    "open a document": "{view: 'documents', reading: 0}",
}
DRAWN = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def main(corpus: Path, tokens: int = 1_000_000, rounds: int = 3) -> None:
    """CORPUS has entities and relations. It is repeated, with new names for its entities, up to --tokens."""
    records = [record for item in find_inputs([corpus], Splitters()) for record in read_records(item)]
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        table, report = Path(folder, "corpus.tsv"), Path(folder, "report.html")
        write_records(repeated(records, tokens), table, "tsv")
        command = ["-m", "nlpfcis", "report", table, "-o", report]
        seconds = race({"nlpfcis report": lambda: python(*command)}, rounds)
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        steps = {"open the page": lambda: (page.goto(report.as_uri()), page.evaluate(DRAWN))}
        for name, change in STEPS.items():
            steps[name] = lambda change=change: page.evaluate(f"() => (go({change}), {DRAWN})")
        seconds |= race(steps, rounds)
        print(f"\nThe report takes {report.stat().st_size / 1e6:.1f} MB.")
    for name, taken in seconds.items():
        print(f"  {name:34}{taken:6.2f} s")


def repeated(records: list[Record], tokens: int) -> Iterator[Record]:
    for copy in count():
        for record in records:
            if tokens <= 0:
                return
            tokens -= len(record.tokens)
            last = {mention.end - 1 for mention in record.mentions or ()}
            words = [f"{word}{copy}" if at in last else word for at, word in enumerate(record.tokens)]
            yield replace(record, id=f"{record.id} {copy}", tokens=words)


if __name__ == "__main__":
    typer.run(main)
