"""A trained pipeline against stock spacy-transformers running NER alone on the same encoder."""

from collections import deque
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

import spacy
import typer
from spacy.language import Language
from spacy.training import Example
from spacy.training.batchers import minibatch_by_words
from stock import stock_ner
from timing import apart, race, report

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
    rounds: int = 2,
    peers: bool = False,
    calls: bool = False,
) -> None:
    """Annotates about WORDS of CORPUS, and trains on a quarter as many, for which it needs their labels.

    --peers adds other precisions and forms of stock; --calls adds `nlp()` and single sentences.
    """
    nlp = load_pipeline(pipeline)
    encoder = nlp.config["components"]["encoder"]["model"]["name"]
    labels = next(pipe.labels for name, pipe in nlp.pipeline if name.endswith("_ner"))
    stock, ours = partial(stock_ner, nlp.lang, encoder, labels), partial(load_pipeline, pipeline)
    docs = next(fill(((doc, len(doc)) for doc in nlpfcis.read(corpus, nlp.vocab)), words))
    texts = [doc.text for doc in docs]
    runs = {STOCK: apart(annotating, stock, texts), OURS: annotating(ours, texts)}
    if peers:
        for name in ("int8", "bf16", "fp32"):
            runs[f"{OURS}, {name}"] = annotating(partial(ours, precision=name), texts)
        runs["stock, windows and batches tuned"] = apart(annotating, partial(stock, form="tuned"), texts)
        runs["spaCy's ner on our encoder"] = annotating(partial(stock, form="ours"), texts)
    if nlp.lang == "en" and spacy.util.is_package("en_core_web_sm"):
        runs["en_core_web_sm"] = apart(annotating, partial(spacy.load, "en_core_web_sm"), texts)
    runs["the bare encoder"] = lambda: nlp.get_pipe("encoder").predict(docs)
    report(f"{pipeline}: nlp.pipe, {len(docs)} documents", race(runs, rounds), sum(map(len, docs)))
    if calls:
        sentences = list(islice((sentence for doc in docs for sentence in doc.sents), 100))
        for title, pieces, singly in (
            ("nlp.pipe, sentences", sentences, False),
            ("nlp(), documents", docs[:10], True),
            ("nlp(), sentences", sentences, True),
        ):
            texts = [piece.text for piece in pieces]
            runs = {STOCK: apart(annotating, stock, texts, singly), OURS: annotating(ours, texts, singly)}
            report(title, race(runs, rounds), sum(map(len, pieces)))
    runs = {STOCK: apart(training, stock, corpus, words // 4), OURS: training(ours, corpus, words // 4)}
    report(
        "training, batches of 800 words", race(runs, rounds), sum(map(len, examples(nlp, corpus, words // 4)))
    )


def annotating(load: Callable[[], Language], texts: list[str], singly: bool = False) -> Callable:
    nlp = load()
    return lambda: deque(map(nlp, texts) if singly else nlp.pipe(texts), maxlen=0)


def training(load: Callable[[], Language], corpus: Path, words: int) -> Callable:
    nlp = load()
    # A rate of almost nothing keeps the trained weights, on which the number of candidate spans depends.
    optimizer = create_adamw(1e-9, 1e-9) if "encoder" in nlp.pipe_names else nlp.create_optimizer()
    batches = list(minibatch_by_words(examples(nlp, corpus, words), 800))
    return lambda: [nlp.update(batch, drop=0.1, sgd=optimizer) for batch in batches]


def examples(nlp: Language, corpus: Path, words: int) -> list[Example]:
    return next(fill(((example, len(example)) for example in create_corpus(corpus)(nlp)), words))


if __name__ == "__main__":
    typer.run(main)
