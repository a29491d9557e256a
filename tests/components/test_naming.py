import pytest
import spacy
import torch

import nlpfcis
from nlpfcis import Relation
from nlpfcis.annotations import set_mentions
from nlpfcis.corpus.record import Mention


def grouped(text, labels, likes, *, score=0.9, **settings):
    """Entities, with a network that links only the pairs of mentions in `likes`, each with its logit."""
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe("entity_coref", config=settings)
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


def test_a_name_keeps_to_its_earlier_uses():
    labels = {(0, 1): "Method", (1, 2): "Method", (2, 3): "Method"}
    assert grouped("bert elmo bert", labels, {(2, 0): 1.0, (2, 1): 3.0}) == [("bert", 2), ("elmo", 1)]


@pytest.mark.parametrize(
    ("keep", "score", "more"), [(False, 0.9, []), (True, 0.9, [("them", 1)]), (False, None, [("them", 1)])]
)
def test_only_predicted_entities_without_a_name_can_be_left_out(keep, score, more):
    labels = {(0, 1): "Method", (1, 2): "Generic", (2, 3): "Generic"}
    assert grouped("bert it them", labels, {(1, 0): 1.0}, score=score, keep_nameless=keep) == [
        ("bert", 2),
        *more,
    ]
