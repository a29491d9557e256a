"""A corpus of a few documents, and tiny pipelines that learn it."""

from pathlib import Path

import spacy
from spacy.tokens import Span
from spacy.training import Example

from nlpfcis import Relation
from nlpfcis.training.optimizer import create_adamw

SAMPLES = Path(__file__).parent / "samples"
HEADS = {"mrc_ner": "MrcNer", "entity_coref": "EntityCoref", "doc_relations": "DocRelations"}
LISTENER = {"@architectures": "nlpfcis.EncoderListener.v1"}
STOCK_LISTENER = {
    "@architectures": "spacy-transformers.TransformerListener.v1",
    "pooling": {"@layers": "reduce_mean.v1"},
}
DOCUMENTS = [
    (
        "Ada Reyes founded Norvex. Reyes lives in Talby.",
        [(0, 2, "PER", "a"), (3, 4, "ORG", "n"), (5, 6, "PER", "a"), (8, 9, "LOC", "t")],
        [("n", "a", "founded by", [0]), ("a", "t", "residence", [1])],
    ),
    (
        "It rained. Bo Lind founded Talby Bank.",
        [(3, 5, "PER", "b"), (6, 8, "ORG", "k"), (6, 7, "LOC", "t")],
        [("k", "b", "founded by", [1])],
    ),
    ("Norvex left Orva. Norvex grew.", [(0, 1, "ORG", "n"), (2, 3, "LOC", "o"), (4, 5, "ORG", "n")], []),
    ("Nothing happened.", [], []),
]
TEXTS = [text for text, _, _ in DOCUMENTS]


def corpus(vocab=True):
    nlp = spacy.blank("en", vocab=vocab)
    nlp.add_pipe("sentencizer")
    docs = []
    for text, mentions, relations in DOCUMENTS:
        doc = nlp(text)
        doc.spans["entities"] = [Span(doc, *mention[:3], span_id=mention[3]) for mention in mentions]
        doc._.relations = [Relation(*relation[:3], evidence=relation[3]) for relation in relations]
        docs.append(doc)
    return docs


def examples(nlp):
    return [Example(nlp.make_doc(doc.text), doc) for doc in corpus(nlp.vocab)]


def add_encoder(nlp, folder, **settings):
    model = {"name": folder, "window": 48, "overlap": 8, "rank": 8, "precision": "fp32"} | settings
    return nlp.add_pipe("encoder", config={"model": model})


def add_head(nlp, name, tok2vec=LISTENER, **settings):
    model = {
        "@architectures": f"nlpfcis.{HEADS[name]}.v1",
        "tok2vec": tok2vec,
        "hidden": 32,
        "precision": "fp32",
    }
    return nlp.add_pipe(name, config={"model": model} | settings)


def chain(folder, heads=HEADS, **settings):
    nlp = spacy.blank("en")
    add_encoder(nlp, folder, **settings)
    for name in heads:
        add_head(nlp, name)
    return nlp


def train(nlp, steps, data=None):
    data = data or examples(nlp)
    optimizer = nlp.initialize(lambda: data, sgd=create_adamw(0.01, 0.003, total_steps=steps))
    for _ in range(steps):
        nlp.update(data, sgd=optimizer)
    return optimizer


def findings(doc):
    """A Doc's annotations, without scores or entity ids."""
    entities = {e.id: tuple((m.start_char, m.end_char, m.label_) for m in e.mentions) for e in doc._.entities}
    relations = {(entities[r.head], entities[r.tail], r.label, r.evidence) for r in doc._.relations}
    return {frozenset(mentions) for mentions in entities.values()}, relations
