"""A trained pipeline against stock spacy-transformers running NER alone on the same encoder."""

from collections import deque
from collections.abc import Callable, Iterable, Sized
from functools import partial
from itertools import islice
from pathlib import Path

import spacy
import typer
from spacy.language import Language
from spacy.training.batchers import minibatch_by_words
from stock import stock_ner
from timing import apart, native_precisions, race, report

import nlpfcis
from nlpfcis.batch.loading import load_pipeline
from nlpfcis.corpus.grouping import fill
from nlpfcis.training.corpus import create_corpus
from nlpfcis.training.optimizer import create_adamw

STOCK, OURS = "stock transformer + ner", "nlpfcis"


def main(
    pipeline: str,
    corpus: Path,
    words: int = 10_000,
    rounds: int = 3,
    peers: bool = False,
    calls: bool = False,
    gpu_id: int = -1,
) -> None:
    """Each round annotates about WORDS of CORPUS, and trains on a quarter as many, with their labels.

    No round repeats a document, since caches would flatter it.
    --peers adds other precisions and forms of stock; --calls adds `nlp()` and single sentences.
    """
    nlp = load_pipeline(pipeline, gpu_id=gpu_id)
    encoder = nlp.config["components"]["encoder"]["model"]["name"]
    labels = next(pipe.labels for name, pipe in nlp.pipeline if name.endswith("_ner"))
    stock = partial(stock_ner, nlp.lang, encoder, labels, gpu_id=gpu_id)
    ours = partial(load_pipeline, pipeline, gpu_id=gpu_id)
    docs = portions(nlpfcis.read(corpus, nlp.vocab), words, rounds)
    texts = texts_of(docs)
    runs = {STOCK: apart(annotating, stock, texts), OURS: apart(annotating, ours, texts)}
    if peers:
        for name in native_precisions(gpu_id):
            runs[f"{OURS}, {name}"] = apart(annotating, partial(ours, precision=name), texts)
        runs["stock, windows and batches tuned"] = apart(annotating, partial(stock, form="tuned"), texts)
        runs["spaCy's ner on our encoder"] = apart(annotating, partial(stock, form="ours"), texts)
    if nlp.lang == "en" and spacy.util.is_package("en_core_web_sm"):
        runs["en_core_web_sm"] = apart(annotating, partial(spacy.load, "en_core_web_sm"), texts)
    runs["the bare encoder"] = partial(next, map(nlp.get_pipe("encoder").predict, docs))
    report(f"{pipeline}: nlp.pipe, documents", race(runs, rounds), mean_words(docs))
    if calls:
        sentences = [list(islice((sentence for doc in own for sentence in doc.sents), 100)) for own in docs]
        for title, pieces, singly in (
            ("nlp.pipe, sentences", sentences, False),
            ("nlp(), documents", [own[:10] for own in docs], True),
            ("nlp(), sentences", sentences, True),
        ):
            loads = {STOCK: stock, OURS: ours}
            runs = {name: apart(annotating, load, texts_of(pieces), singly) for name, load in loads.items()}
            report(title, race(runs, rounds), mean_words(pieces))
    lessons = (corpus, words // 4, rounds)
    runs = {STOCK: apart(training, stock, *lessons), OURS: apart(training, ours, *lessons)}
    examples = portions(create_corpus(corpus)(nlp), words // 4, rounds)
    report("training, batches of 800 words", race(runs, rounds), mean_words(examples))


def annotating(load: Callable[[], Language], texts: list[list[str]], singly: bool = False) -> Callable:
    nlp = load()
    return partial(next, (deque(map(nlp, own) if singly else nlp.pipe(own), maxlen=0) for own in texts))


def training(load: Callable[[], Language], corpus: Path, words: int, rounds: int) -> Callable:
    nlp = load()
    # A rate of almost nothing keeps the trained weights, on which the number of candidate spans depends.
    optimizer = create_adamw(1e-9, 1e-9) if "encoder" in nlp.pipe_names else nlp.create_optimizer()
    batches = [minibatch_by_words(own, 800) for own in portions(create_corpus(corpus)(nlp), words, rounds)]
    return partial(next, ([nlp.update(batch, drop=0.1, sgd=optimizer) for batch in own] for own in batches))


def portions(items: Iterable[Sized], words: int, rounds: int) -> list[list]:
    """One for each round, and one to warm up."""
    found = list(islice(fill(((item, len(item)) for item in items), words), rounds + 1))
    if sum(len(item) for own in found for item in own) < words * (rounds + 1):
        raise typer.BadParameter(f"The corpus is too small for {rounds + 1} portions of {words:,} words.")
    return found


def texts_of(groups: list[list]) -> list[list[str]]:
    return [[piece.text for piece in own] for own in groups]


def mean_words(groups: list[list]) -> int:
    return sum(len(piece) for own in groups[1:] for piece in own) // len(groups[1:])


if __name__ == "__main__":
    typer.run(main)
