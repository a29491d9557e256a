import pickle

import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

import nlpfcis
import toy
from nlpfcis import Relation
from nlpfcis.annotations import clear_layers, docbin, get_mentions, set_mentions

COPIES = {
    "docbin": lambda doc: next(DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(Vocab())),
    "bytes": lambda doc: Doc(Vocab()).from_bytes(doc.to_bytes()),
    "copy": Doc.copy,
    "pickle": lambda doc: pickle.loads(pickle.dumps(doc)),
}


@pytest.fixture
def doc():
    doc = toy.corpus()[0]
    set_mentions(doc, [mention._replace(score=mention.start / 10) for mention in get_mentions(doc)])
    return doc


@pytest.mark.parametrize("way", COPIES)
def test_annotations_survive(doc, way):
    copy = COPIES[way](doc)
    assert get_mentions(copy) == get_mentions(doc)
    assert copy._.relations == doc._.relations != []


def test_an_entity_is_named_by_its_fullest_mention(doc):
    assert [(e.id, e.label, e.name, len(e.mentions)) for e in doc._.entities] == [
        ("a", "PER", "Ada Reyes", 2),
        ("n", "ORG", "Norvex", 1),
        ("t", "LOC", "Talby", 1),
    ]


def test_filtering_spans_keeps_the_other_scores_and_relations(doc):
    doc.spans["entities"] = [span for span in reversed(doc.spans["entities"]) if span.label_ != "ORG"]
    tables = nlpfcis.to_frames(doc)
    assert tables.entities[["text", "score"]].values.tolist() == [
        ["Talby", 0.8],
        ["Reyes", 0.5],
        ["Ada Reyes", 0],
    ]
    assert tables.relations["label"].tolist() == ["residence"]
    assert "B-ORG" not in set(tables.tokens["ent"])


def test_scores_and_evidence_outlast_retokenizing(doc):
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[0:2])
    assert [mention.score for mention in get_mentions(doc)] == [0, 0.3, 0.5, 0.8]
    assert [relation.evidence for relation in doc._.relations] == [(0,), (1,)]


def test_missing_relations_are_not_empty_ones():
    doc = spacy.blank("en")("Hello")
    assert doc._.relations is None
    doc._.relations = []
    assert doc._.relations == []


def test_a_relation_takes_entities_or_their_ids(doc):
    ada, norvex, _ = doc._.entities
    doc._.relations = [Relation(ada, norvex, "owns")]
    assert doc._.relations == [Relation("a", "n", "owns")]


@pytest.mark.parametrize("relation", [Relation("a", "nobody", "x"), Relation("a", "n", "x", evidence=[2])])
def test_a_relation_must_fit_the_doc(doc, relation):
    with pytest.raises(ValueError, match="Doc"):
        doc._.relations = [relation]


def test_our_docbin_is_spacys(doc, tmp_path):
    doc.cats, doc.user_data["note"] = {"news": 1.0}, "kept"
    doc.spans["other"] = [Span(doc, 1, 3, "X", kb_id="Q1")]
    doc[0].norm_ = "adelaide"
    nlpfcis.write([doc, Doc(doc.vocab)], tmp_path / "a.spacy")
    copy, empty = DocBin(store_user_data=True).from_disk(tmp_path / "a.spacy").get_docs(Vocab())
    assert copy.to_json() == doc.to_json()
    assert (copy.user_data, copy[0].norm_, copy._.relations, len(empty)) == (
        doc.user_data,
        "adelaide",
        doc._.relations,
        0,
    )


def test_a_large_docbin_is_a_folder_of_shards(tmp_path, monkeypatch):
    path = tmp_path / "a.spacy"
    with monkeypatch.context() as patch:
        patch.setattr(docbin, "SHARD_TOKENS", 50)
        nlpfcis.write(toy.corpus(), path)
    assert len(list(path.iterdir())) == 2
    assert [doc.text for doc in nlpfcis.read(path)] == toy.TEXTS
    nlpfcis.write(toy.corpus()[:1], path)
    assert list(tmp_path.rglob("*")) == [path]


def test_changing_the_list_of_relations_changes_the_doc(doc):
    doc._.relations.append(Relation("a", "n", "owns"))
    del doc._.relations[0]
    assert [relation.label for relation in doc._.relations] == ["residence", "owns"]


def test_cleared_entity_ids_do_not_come_back(doc):
    clear_layers(doc)
    assert get_mentions(doc) is None
    doc.ents = [Span(doc, 0, 2, "NEW")]
    assert [mention.entity for mention in get_mentions(doc)] == [""]
