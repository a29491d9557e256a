"""One pipeline on inputs from a sentence to a million tokens, and the start-up of the command."""

import resource
import subprocess
import sys
import time
from collections import deque
from itertools import count, cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from spacy.tokens import Doc
from timing import race, report

import nlpfcis
from nlpfcis.batch.loading import load_pipeline


def main(corpus: Path, pipeline: str = "nlpfcis", largest: int = 1_000_000, rounds: int = 3) -> None:
    """The words of CORPUS are repeated as far as needed."""
    compare_starts(pipeline, rounds)
    nlp = load_pipeline(pipeline)
    words = [token.text for doc in nlpfcis.read(corpus, nlp.vocab) for token in doc]
    stream = cycle(words)

    def measure(title: str, documents: int, length: int, *, singly: bool = False) -> None:
        docs = [Doc(nlp.vocab, words=list(islice(stream, length))) for _ in range(documents)]
        start = time.perf_counter()
        deque(map(nlp, docs) if singly else nlp.pipe(docs), maxlen=0)
        taken = time.perf_counter() - start
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        print(
            f"  {title:44}{taken:8.3f} s{documents * length / taken:12,.0f} words/s{peak:7.2f} GB", flush=True
        )

    print(f"\n{pipeline} by size of input, with the process's peak memory so far")
    nlp(" ".join(words[:500]))
    measure("nlp(), 100 sentences of 15 tokens", 100, 15, singly=True)
    measure("nlp.pipe, 10,000 titles of 8 tokens", 10_000, 8)
    for length in (7000, largest // 10, largest):
        measure(f"nlp(), one document of {length:,} tokens", 1, length, singly=True)


def compare_starts(pipeline: str, rounds: int) -> None:
    with TemporaryDirectory() as name:
        note = Path(name, "note.txt")
        note.write_text("Ada Reyes was born in Lisbon.")
        outputs = (Path(name, str(number)) for number in count())

        def python(*arguments: object) -> None:
            subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)

        runs = {
            "import spacy, transformers": lambda: python("-c", "import spacy, transformers"),
            "nlpfcis annotate, one sentence": lambda: python(
                "-m", "nlpfcis", "annotate", note, "-o", next(outputs), "--model", pipeline
            ),
        }
        report("start-up", race(runs, rounds))


if __name__ == "__main__":
    typer.run(main)
