"""Tags, lemmas and trees: our tasks against spaCy's tagger, lemmatizer and parser on the same encoder."""

import random
from collections import deque
from pathlib import Path

import spacy
import typer
from spacy.cli.init_config import init_config
from spacy.language import Language
from spacy.training import Example
from spacy.util import load_model_from_config, registry
from timing import race, report

import nlpfcis
from nlpfcis.training.datasets.batches import create_batcher
from nlpfcis.training.optimizer import create_adamw

STOCK, OURS = "stock transformer + tagger, lemmatizer, parser", "nlpfcis seq, string2string, dependency"


def main(model: Path, treebank: Path, sentences: int = 600, rounds: int = 2) -> None:
    """MODEL was trained on configs/multitask/ewt.json, and TREEBANK is its training file.

    It has to be trained, since how often a parse needs Edmonds' algorithm depends on the weights.
    """
    ours = spacy.load(model)
    spans = [sentence for doc in nlpfcis.read(treebank, ours.vocab) for sentence in doc.sents]
    gold = [span.as_doc() for span in random.Random(0).sample(spans, sentences)]
    stock = stock_pipeline(ours.config["components"]["encoder"]["model"]["name"], gold)
    texts = [doc.text for doc in gold]
    runs = {
        name: lambda nlp=nlp: deque(nlp.pipe(texts), maxlen=0) for name, nlp in ((STOCK, stock), (OURS, ours))
    }
    report("nlp.pipe, sentences", race(runs, rounds), sum(map(len, gold)))

    gold = gold[: sentences // 3]
    stock_batcher = registry.resolve({"batcher": stock.config["training"]["batcher"]})["batcher"]
    our_batcher = create_batcher(ours.config["training"]["batcher"]["size"])
    runs = {
        STOCK: epoch(stock, stock_batcher(examples(stock, gold)), stock.create_optimizer()),
        OURS: epoch(ours, our_batcher(examples(ours, gold)), create_adamw(1e-9, 1e-9)),
    }
    report("training, each with its own batcher", race(runs, rounds), sum(map(len, gold)))


def stock_pipeline(encoder: str, gold: list) -> Language:
    """spaCy's quickstart config for a transformer."""
    components = ["tagger", "trainable_lemmatizer", "parser"]
    config = init_config(lang="en", pipeline=components, optimize="accuracy", gpu=True, silent=True)
    config["components"]["transformer"]["model"]["name"] = encoder
    config["system"]["gpu_allocator"] = None
    nlp = load_model_from_config(config, auto_fill=True)
    nlp.initialize(lambda: examples(nlp, gold))
    return nlp


def examples(nlp: Language, gold: list) -> list[Example]:
    """With the treebank's tokens."""
    docs = spacy.tokens.DocBin(docs=gold).get_docs(nlp.vocab)
    return [Example(spacy.tokens.Doc(nlp.vocab, [token.text for token in doc]), doc) for doc in docs]


def epoch(nlp: Language, batches, optimizer):
    batches = list(batches)
    return lambda: [nlp.update(batch, drop=0.1, sgd=optimizer) for batch in batches]


if __name__ == "__main__":
    typer.run(main)
