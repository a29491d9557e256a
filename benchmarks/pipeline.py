"""The ready-made pipeline against stock spacy-transformers running NER alone on the same encoder."""

import random
from collections import deque
from pathlib import Path

import spacy
import typer
from spacy.cli.init_config import init_config
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import load_model_from_config, minibatch
from timing import race, report

import nlpfcis
from nlpfcis.training.corpus import create_corpus
from nlpfcis.training.optimizer import create_adamw


def main(corpus: Path, rounds: int = 3, precision: str = "auto", training: bool = False) -> None:
    """CORPUS is any file or folder that nlpfcis reads. For --training it needs entities and relations."""
    names = ("encoder", "mrc_ner", "entity_coref", "doc_relations")
    ours = spacy.load("nlpfcis", config={f"components.{name}.model.precision": precision for name in names})
    stock = stock_ner(ours)
    rivals = {"stock transformer + ner": stock, "nlpfcis, all three components": ours}
    docs = list(nlpfcis.read(corpus, ours.vocab))
    sentences = [sentence for doc in docs for sentence in doc.sents][:500]

    def compare(title: str, pieces: list, *, one_by_one: bool = False) -> None:
        texts = [piece.text for piece in pieces]
        runs = {
            name: lambda nlp=nlp: deque(map(nlp, texts) if one_by_one else nlp.pipe(texts), maxlen=0)
            for name, nlp in rivals.items()
        }
        report(f"{title} ({len(texts)})", race(runs, rounds), sum(map(len, pieces)))

    compare("nlp.pipe, documents", docs)
    compare("nlp.pipe, sentences", sentences)
    compare("nlp(), documents", docs[:20], one_by_one=True)
    compare("nlp(), sentences", sentences[:100], one_by_one=True)
    if training:
        compare_training(corpus, stock, ours, rounds)


def stock_ner(ours: Language) -> Language:
    """spaCy's quickstart config for a transformer. Untrained weights take as long to run as trained ones."""
    config = init_config(lang="en", pipeline=["ner"], optimize="accuracy", gpu=True, silent=True)
    config["components"]["transformer"]["model"]["name"] = ours.config["components"]["encoder"]["model"][
        "name"
    ]
    config["system"]["gpu_allocator"] = None
    nlp = load_model_from_config(config, auto_fill=True)
    for label in ours.get_pipe("mrc_ner").labels:
        nlp.get_pipe("ner").add_label(label)
    nlp.initialize(lambda: [Example.from_dict(Doc(nlp.vocab, words=["a", "b"]), {"entities": ["O", "O"]})])
    return nlp


def compare_training(corpus: Path, stock: Language, ours: Language, rounds: int) -> None:
    def epoch(nlp: Language, optimizer: object, exclude: tuple[str, ...] = ()):
        examples = list(create_corpus(corpus, limit=40)(nlp))
        random.Random(0).shuffle(examples)
        batches = list(minibatch(examples, 8))
        return lambda: [nlp.update(batch, drop=0.1, sgd=optimizer, exclude=exclude) for batch in batches]

    # A rate of almost nothing keeps the trained weights, on which the number of candidate spans depends.
    runs = {
        "stock transformer + ner": epoch(stock, stock.create_optimizer()),
        "nlpfcis, mrc_ner": epoch(ours, create_adamw(1e-9, 1e-9), ("entity_coref", "doc_relations")),
        "nlpfcis, all three components": epoch(ours, create_adamw(1e-9, 1e-9)),
    }
    words = sum(map(len, create_corpus(corpus, limit=40)(ours)))
    report("training, batches of 8 documents", race(runs, rounds), words)


if __name__ == "__main__":
    typer.run(main)
