"""A trained pipeline against stock spacy-transformers running NER alone on the same encoder."""

from collections import deque
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import spacy
import typer
from spacy.language import Language
from spacy.training.batchers import minibatch_by_words
from stock import stock_ner
from timing import race, report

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
    ours = load_pipeline(pipeline)
    encoder = ours.config["components"]["encoder"]["model"]["name"]
    labels = next(pipe.labels for name, pipe in ours.pipeline if name.endswith("_ner"))
    rivals = {STOCK: stock_ner(ours.lang, encoder, labels), OURS: ours}
    docs = next(fill(((doc, len(doc)) for doc in nlpfcis.read(corpus, ours.vocab)), words))
    others = {}
    if peers:
        others = {
            f"{OURS}, {name}": load_pipeline(pipeline, precision=name) for name in ("int8", "bf16", "fp32")
        }
        others["stock, windows and batches tuned"] = stock_ner(ours.lang, encoder, labels, form="tuned")
        others["spaCy's ner on our encoder"] = stock_ner(ours.lang, encoder, labels, form="ours")
    if ours.lang == "en" and spacy.util.is_package("en_core_web_sm"):
        others["en_core_web_sm"] = spacy.load("en_core_web_sm")
    runs = annotating(rivals | others, docs)
    runs["the bare encoder"] = lambda: ours.get_pipe("encoder").predict(docs)
    report(f"{pipeline}: nlp.pipe, {len(docs)} documents", race(runs, rounds), sum(map(len, docs)))
    if calls:
        sentences = list(islice((sentence for doc in docs for sentence in doc.sents), 100))
        for title, pieces, singly in (
            ("nlp.pipe, sentences", sentences, False),
            ("nlp(), documents", docs[:10], True),
            ("nlp(), sentences", sentences, True),
        ):
            report(title, race(annotating(rivals, pieces, singly), rounds), sum(map(len, pieces)))
    compare_training(rivals, corpus, words // 4, rounds)


def annotating(rivals: dict[str, Language], pieces: list, singly: bool = False) -> dict[str, Callable]:
    texts = [piece.text for piece in pieces]
    return {
        name: lambda nlp=nlp: deque(map(nlp, texts) if singly else nlp.pipe(texts), maxlen=0)
        for name, nlp in rivals.items()
    }


def compare_training(rivals: dict[str, Language], corpus: Path, words: int, rounds: int) -> None:
    # A rate of almost nothing keeps the trained weights, on which the number of candidate spans depends.
    optimizers = {STOCK: rivals[STOCK].create_optimizer(), OURS: create_adamw(1e-9, 1e-9)}
    runs = {}
    for name, nlp in rivals.items():
        examples = next(fill(((example, len(example)) for example in create_corpus(corpus)(nlp)), words))
        batches = list(minibatch_by_words(examples, 800))
        runs[name] = lambda n=nlp, b=batches, o=optimizers[name]: [n.update(x, drop=0.1, sgd=o) for x in b]
    report("training, batches of 800 words", race(runs, rounds), sum(map(len, examples)))


if __name__ == "__main__":
    typer.run(main)
