import pytest
import spacy
import torch

import nlpfcis
from nlpfcis import Relation
from nlpfcis.annotations import set_mentions
from nlpfcis.corpus.record import Mention


def grouped(text, labels, likes, *, score=0.9):
    """Entities, with a network that links only the pairs of mentions in `likes`, each with its logit."""
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe("entity_coref")
    nlp.initialize()
    pipe.cfg["joinable"] = [["Generic", "Method"], ["Method", "Generic"]]
    pipe.network.forward = lambda _, pairs, __: torch.tensor(
        [likes.get(tuple(p), -5.0) for p in pairs.tolist()]
    )
    doc = nlp.make_doc(text)
    set_mentions(doc, [Mention(*span, label, score=score) for span, label in labels.items()])
    return [(entity.name, len(entity.mentions)) for entity in pipe(doc)._.entities]


def test_a_name_wins_over_a_longer_and_more_frequent_generic_word():
    doc = spacy.blank("en")("GCN , approach , approach , parsing")
    labels = {0: "Method", 2: "Generic", 4: "Generic"}
    set_mentions(
        doc, [*(Mention(at, at + 1, label, "a") for at, label in labels.items()), Mention(6, 7, "Task", "b")]
    )
    doc._.relations = [Relation("a", "b", "USED-FOR")]
    assert (doc._.entities[0].name, doc._.entities[0].label) == ("GCN", "Method")
    assert nlpfcis.to_frames(doc).relations["head_text"].tolist() == ["GCN"]


def test_a_defined_abbreviation_joins_its_long_form_whatever_the_network_says():
    labels = {(0, 3): "Method", (4, 5): "Method"}
    assert grouped("conditional random field ( crf )", labels, {}) == [("conditional random field", 2)]


def test_names_that_differ_in_symbols_are_left_to_the_network():
    assert grouped("c c++", {(0, 1): "Method", (1, 2): "Method"}, {(1, 0): -1.0}) == [("c", 1), ("c++", 1)]


def test_a_name_keeps_to_its_earlier_uses():
    labels = {(0, 1): "Method", (1, 2): "Method", (2, 3): "Method"}
    assert grouped("bert elmo bert", labels, {(2, 0): 1.0, (2, 1): 3.0}) == [("bert", 2), ("elmo", 1)]


@pytest.mark.parametrize(("score", "more"), [(0.9, []), (None, [("them", 1)])])
def test_a_predicted_pronoun_that_refers_to_nothing_is_left_out(score, more):
    labels = {(0, 1): "Method", (1, 2): "Generic", (2, 3): "Generic", (3, 4): "Generic"}
    assert grouped("bert it model them", labels, {(1, 0): 1.0}, score=score) == [
        ("bert", 2),
        ("model", 1),
        *more,
    ]


@pytest.mark.parametrize(("words", "score", "related"), [(3, 1.0, True), (2, 1.0, False), (2, None, True)])
def test_a_long_document_relates_no_predicted_entity_that_has_no_name(words, score, related):
    nlp = spacy.blank("en")
    nlp.add_pipe("doc_relations", config={"threshold": 0.0, "nameless_words": words}).add_label("USED-FOR")
    nlp.initialize()
    doc = nlp.make_doc("model parsing bert")
    set_mentions(
        doc,
        [Mention(at, at + 1, label, label, score) for at, label in enumerate(["Generic", "Task", "Method"])],
    )
    heads = {relation.head for relation in nlp(doc)._.relations}
    assert heads == {"Task", "Method"} | ({"Generic"} if related else set())
