"""Pipelines on inputs from a sentence to a million tokens, through each interface, and the start-up."""

import resource
import warnings
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import count, cycle, islice
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training.batchers import minibatch_by_words
from timing import python, race, report, timed

import nlpfcis
from nlpfcis.batch.loading import load_pipeline
from nlpfcis.corpus.errors import CorpusWarning
from nlpfcis.training.corpus import create_corpus
from nlpfcis.training.optimizer import create_adamw

COLUMNS = ("nlp()", "nlp.pipe", "command", "training")
# Where a figure is that of a sample: so many calls of `nlp()`, and so many steps of training.
CALLS, STEPS = 200, 6


def main(corpus: Path, pipelines: list[str], largest: int = 1_000_000, rounds: int = 3) -> None:
    """The words of CORPUS are repeated as far as needed. Each of PIPELINES has a process of its own."""
    compare_starts(pipelines[0], rounds)
    for pipeline in pipelines:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            process.submit(print_table, corpus, pipeline, largest).result()


def print_table(corpus: Path, pipeline: str, largest: int) -> None:
    warnings.simplefilter("ignore", CorpusWarning)
    nlp = load_pipeline(pipeline)
    words = cycle(token.text for doc in nlpfcis.read(corpus, nlp.vocab) for token in doc)

    def docs(number: int, length: int) -> list[Doc]:
        return [Doc(nlp.vocab, words=list(islice(words, length))) for _ in range(number)]

    nlp(*docs(1, 500))
    print(f"\n{pipeline}: words a second, and this process's peak memory so far, before any training")
    print(f"  {'':28}" + "".join(f"{column:>10}" for column in COLUMNS))
    with TemporaryDirectory() as folder:
        rows = []
        for number, length in ((CALLS, 15), (10_000, 8), (1, 7000), (1, largest // 10), (1, largest)):
            some = docs(min(number, CALLS), length)
            speeds = [len(some) * length / timed(partial(deque, map(nlp, some), 0))]
            del some
            # For one document it is the same call.
            speeds += [
                number * length / timed(partial(deque, nlp.pipe(docs(number, length)), 0))
                if number > 1
                else None
            ]
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
            nlpfcis.write(docs(number, length), source := Path(folder, f"{length}.jsonl"))
            speeds += [number * length / timed(partial(annotate, source, Path(folder, "out"), pipeline))]
            rows.append(
                (f"{number:,} x {length:,} tokens", speeds, Path(folder, "out", f"{length}.jsonl"), peak)
            )
        for title, speeds, labelled, peak in rows:
            cells = (f"{speed:10,.0f}" if speed else " " * 10 for speed in [*speeds, training(nlp, labelled)])
            print(f"  {title:28}{''.join(cells)}{peak:7.2f} GB", flush=True)


def training(nlp: Language, labelled: Path) -> float | None:
    """Words a second on the pipeline's own labels, with the time to read them and cut them up.

    None if there is nothing to learn: a label for a whole text does not hold for its pieces.
    """
    examples: list = []
    reading = timed(lambda: examples.extend(create_corpus(labelled, max_length=1000)(nlp)))
    batches, optimizer = list(islice(minibatch_by_words(examples, 800), STEPS)), create_adamw(1e-9, 1e-9)
    losses: dict[str, float] = {}
    steps = timed(lambda: [nlp.update(batch, drop=0.1, sgd=optimizer, losses=losses) for batch in batches])
    if not any(losses.values()):
        return None
    return 1 / (
        reading / sum(map(len, examples)) + steps / sum(len(own) for batch in batches for own in batch)
    )


def compare_starts(pipeline: str, rounds: int) -> None:
    with TemporaryDirectory() as name:
        note = Path(name, "note.txt")
        note.write_text("Ada Reyes was born in Lisbon.")
        outputs = (Path(name, str(number)) for number in count())
        runs = {
            "import spacy, transformers": lambda: python("-c", "import spacy, transformers"),
            "nlpfcis annotate, one sentence": lambda: annotate(note, next(outputs), pipeline),
        }
        report("start-up", race(runs, rounds))


def annotate(source: Path, output: Path, pipeline: str) -> None:
    python("-m", "nlpfcis", "annotate", source, "-o", output, "--model", pipeline, "--to", "jsonl")


if __name__ == "__main__":
    typer.run(main)
