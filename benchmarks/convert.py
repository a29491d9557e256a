"""The converter against a careful pandas script, `spacy convert`, and the time that importing spaCy takes."""

import csv
import io
import subprocess
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory, mkdtemp

import pandas as pd
import spacy
import typer
from spacy.cli.convert import convert as spacy_convert
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab
from timing import python, race, report

import nlpfcis
from nlpfcis.cli import app
from nlpfcis.corpus.record import Record
from nlpfcis.files.inputs import find_inputs
from nlpfcis.files.reading import read_records
from nlpfcis.files.splitter import Splitters
from nlpfcis.files.writing import write_records

NLPFCIS = ["-m", "nlpfcis"]


def main(tables: list[Path], treebank: Path | None = None, rounds: int = 3, gigabyte: bool = False) -> None:
    """TABLES are six-column tables with UPOS tags. They and the treebank are repeated to a million tokens."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        tokens = repeat(tables, folder / "million.tsv", "tsv", 1_000_000)
        compare_tables(folder / "million.tsv", tokens, rounds)
        if treebank:
            tokens = repeat([treebank], folder / "treebank.conllu", "conllu", 1_000_000)
            compare_treebanks(folder / "treebank.conllu", tokens)
        compare_starts(tables[0], folder, rounds)
        if gigabyte:
            repeat(tables, folder / "large.tsv", "tsv", 10**15 // (folder / "million.tsv").stat().st_size)
            measure_memory(folder / "large.tsv")


def repeat(sources: list[Path], path: Path, format: str, wanted: int) -> int:
    originals = [record for item in find_inputs(sources, Splitters()) for record in read_records(item)]
    tokens = 0

    def records() -> Iterator[Record]:
        nonlocal tokens
        for number in count():
            if tokens >= wanted:
                return
            record = originals[number % len(originals)]
            tokens += len(record.tokens)
            yield replace(record, id=f"document-{number}")

    write_records(records(), path, format)
    return tokens


def script_docs(path: Path, vocab: Vocab) -> Iterator[Doc]:
    frame = pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE, dtype=str, keep_default_na=False)
    for _, rows in frame.groupby("id", sort=False):
        starts = (rows["sid"] != rows["sid"].shift()).tolist()
        words, lemmas, pos = (rows[name].tolist() for name in ("token", "lemma", "pos"))
        yield Doc(vocab, words=words, lemmas=lemmas, pos=pos, sent_starts=starts)


def convert(path: Path, format: str) -> None:
    """The command, in this process. It would skip its work in a folder that it has written to before."""
    with redirect_stdout(io.StringIO()):
        app(["convert", str(path), "-o", mkdtemp(dir=path.parent), "--to", format], standalone_mode=False)


def compare_tables(path: Path, tokens: int, rounds: int) -> None:
    vocab = spacy.blank("en").vocab
    output = path.with_suffix(".spacy")
    to_docs = {
        "pandas script": lambda: deque(script_docs(path, vocab), maxlen=0),
        "nlpfcis.read": lambda: deque(nlpfcis.read(path, vocab), maxlen=0),
    }
    report("table to Docs", race(to_docs, rounds), tokens)
    to_docbin = {
        "pandas script": lambda: DocBin(docs=script_docs(path, vocab)).to_disk(output),
        "nlpfcis.write(nlpfcis.read(...))": lambda: nlpfcis.write(nlpfcis.read(path, vocab), output),
        "nlpfcis convert, start-up aside": lambda: convert(path, "spacy"),
    }
    report("table to DocBin", race(to_docbin, rounds), tokens)


def compare_treebanks(path: Path, tokens: int) -> None:
    rivals = {
        "spacy convert -n 10": lambda: spacy_convert(
            path, path.parent, file_type="spacy", n_sents=10, morphology=True, converter="conllu", msg=None
        ),
        "nlpfcis convert": lambda: convert(path, "spacy"),
    }
    report("CoNLL-U to DocBin, start-up aside", race(rivals, 1), tokens)


def compare_starts(table: Path, folder: Path, rounds: int) -> None:
    commands = {
        'python -c "import spacy"': ["-c", "import spacy"],
        "nlpfcis --help": [*NLPFCIS, "--help"],
        "nlpfcis convert, one small table": [*NLPFCIS, "convert", table, "-o", folder / "out", "--to", "tsv"],
    }

    def start(command: list) -> None:
        rmtree(folder / "out", ignore_errors=True)
        python(*command)

    runs = {name: partial(start, command) for name, command in commands.items()}
    report("start-up", race(runs, rounds))


def measure_memory(table: Path) -> None:
    print(f"\npeak memory, converting a table of {table.stat().st_size / 1e9:.2f} GB")
    # A child's peak counts its parent's memory at the fork, so a small process stands in between.
    measure = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True, stdout=s.DEVNULL)"
    measure += "; print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    out = table.parent / "large"
    for source, format in [(table, "parquet"), (out / "large.parquet", "tsv"), (table, "spacy")]:
        command = [sys.executable, "-c", measure, sys.executable, *NLPFCIS]
        command += ["convert", source, "-o", out, "--to", format, "--workers", "1"]
        kilobytes = int(subprocess.run(command, check=True, capture_output=True).stdout)
        print(f"  {source.suffix[1:]} to {format}: {kilobytes / 1000:.0f} MB", flush=True)


if __name__ == "__main__":
    typer.run(main)
