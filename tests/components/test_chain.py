import pickle

import pytest
import spacy
from spacy.tokens import Doc, Span
from spacy.training import Example

import nlpfcis
import toy
from hard_texts import HARD_TEXTS
from nlpfcis.annotations import get_mentions, set_known_labels, set_mentions
from nlpfcis.components.entity_coref.pipe import EntityCoref
from nlpfcis.components.mrc_ner.pipe import MrcNer
from nlpfcis.components.text import Text
from nlpfcis.training.corpus import create_corpus

GOLD = [toy.findings(doc) for doc in toy.corpus()]


def results(nlp):
    return [toy.findings(doc) for doc in nlp.pipe(toy.TEXTS)]


def test_the_chain_learns_nested_mentions_entities_relations_and_evidence(trained):
    assert results(trained) == GOLD
    assert [span.text for span in trained(toy.TEXTS[0]).ents] == ["Ada Reyes", "Norvex", "Reyes", "Talby"]
    scores = trained.evaluate(toy.examples(trained))
    assert [scores[f"{name}_f"] for name in ("mentions", "coref", "relations", "evidence")] == [1, 1, 1, 1]


def test_saved_and_loaded_it_predicts_the_same(trained, tmp_path):
    trained.to_disk(tmp_path)
    from_bytes = type(trained).from_config(trained.config).from_bytes(trained.to_bytes())
    doc = trained(toy.TEXTS[0])
    for loaded in (spacy.load(tmp_path), from_bytes, pickle.loads(pickle.dumps(trained))):
        again = loaded(toy.TEXTS[0])
        assert (get_mentions(again), again._.relations) == (get_mentions(doc), doc._.relations)


def test_add_pipe_with_no_config():
    nlp = spacy.blank("en")
    for name in toy.HEADS:
        nlp.add_pipe(name)
    examples = toy.examples(nlp)
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(80):
        nlp.update(examples, sgd=optimizer)
    assert results(nlp) == GOLD


@pytest.mark.parametrize(
    "settings", [{"recurrent": True, "graph_layers": 0}, {"recurrent": True}, {"rules": 4}]
)
def test_the_other_forms_of_the_relation_model(settings, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("doc_relations", config={"model": {"hidden": 32, "precision": "fp32", **settings}})
    nlpfcis.write(toy.corpus(), tmp_path / "a.tsv")
    examples = list(create_corpus(tmp_path / "a.tsv", given=["sentences", "entities"])(nlp))
    toy.train(nlp, steps=60, data=examples)
    assert pickle.loads(pickle.dumps(nlp)).evaluate(examples)["relations_f"] == 1


def test_a_relation_is_no_surer_than_its_mentions(trained):
    def scores(score):
        doc = trained.make_doc(toy.TEXTS[1])
        set_mentions(doc, [m._replace(score=score) for m in get_mentions(toy.corpus()[1])])
        return [relation.score for relation in trained.get_pipe("doc_relations")(doc)._.relations]

    assert scores(0.8) == pytest.approx([0.64 * scores(None)[0]], abs=1e-3)
    assert scores(0.5) == []


def test_on_stock_spacy_transformers(tiny_bert):
    nlp = spacy.blank("en")
    nlp.add_pipe("transformer", config={"model": {"name": tiny_bert}})
    for name in toy.HEADS:
        toy.add_head(nlp, name, toy.STOCK_LISTENER)
    toy.train(nlp, steps=200)
    assert results(nlp) == GOLD
    with pytest.raises(ValueError, match="got no token vectors"):
        nlp(toy.TEXTS[0], disable=["transformer"])


@pytest.fixture
def source(trained):
    return pickle.loads(pickle.dumps(trained))


def sourced(source, *names, first=None, ruler="entity_ruler"):
    nlp = spacy.blank("en")
    if first:
        nlp.add_pipe(ruler).add_patterns(first)
    for name in names:
        nlp.add_pipe(name, source=source)
    return nlp


def test_components_can_be_sourced(source, tmp_path):
    sourced(source, "encoder", *toy.HEADS).to_disk(tmp_path)
    assert results(spacy.load(tmp_path)) == GOLD


def test_after_an_entity_ruler_its_mentions_and_ids_are_kept(source):
    patterns = [{"label": "FIRM", "pattern": "Norvex", "id": "norvex"}, {"label": "ACT", "pattern": "lives"}]
    doc = sourced(source, "encoder", *toy.HEADS, first=patterns)(toy.TEXTS[0])
    assert [(entity.name, entity.label) for entity in doc._.entities] == [
        ("Ada Reyes", "PER"),
        ("Norvex", "FIRM"),
        ("lives", "ACT"),
        ("Talby", "LOC"),
    ]
    assert ("norvex", "founded by") in [(relation.head, relation.label) for relation in doc._.relations]


@pytest.mark.parametrize("ruler", ["entity_ruler", "span_ruler"])
def test_relations_straight_after_a_ruler(source, ruler):
    patterns = [{"label": "PER", "pattern": "Ada Reyes"}, {"label": "ORG", "pattern": "Norvex"}]
    doc = sourced(source, "encoder", "doc_relations", first=patterns, ruler=ruler)(toy.TEXTS[0])
    assert nlpfcis.to_frames(doc).relations[["head_text", "label"]].values.tolist() == [
        ["Norvex", "founded by"]
    ]


def test_given_layers_are_left_alone(trained, tmp_path):
    doc = toy.corpus()[0]
    doc.spans["entities"] = list(doc.spans["entities"])[:2]
    doc._.relations = []
    nlpfcis.write(doc, tmp_path / "a.tsv")
    (kept,) = trained.pipe(nlpfcis.read(tmp_path / "a.tsv", trained.vocab))
    assert (get_mentions(kept), kept._.relations) == (get_mentions(doc), [])
    (tmp_path / "a.relations.tsv").unlink()
    (added,) = trained.pipe(nlpfcis.read(tmp_path / "a.tsv", trained.vocab))
    assert [(r.head, r.tail, r.label) for r in added._.relations] == [("n", "a", "founded by")]


@pytest.mark.parametrize("name", HARD_TEXTS)
def test_hard_texts_get_in_a_batch_what_they_get_alone(trained, name):
    text = HARD_TEXTS[name]
    alone = toy.findings(trained(text))
    assert [toy.findings(doc) for doc in trained.pipe([text, text])] == [alone, alone]
    assert [toy.findings(doc) for doc in trained.pipe([toy.TEXTS[0], text, toy.TEXTS[1]])] == [
        GOLD[0],
        alone,
        GOLD[1],
    ]


def test_hard_texts_can_be_trained_on(source):
    examples = []
    for text in HARD_TEXTS.values():
        reference = source.make_doc(text)
        reference.spans["entities"] = [Span(reference, 0, 1, "PER", span_id="a")] if text else []
        reference._.relations = []
        examples.append(Example(source.make_doc(text), reference))
    for batch in (examples, examples[:1], examples[:3]):
        assert all(loss < float("inf") for loss in source.update(batch).values())


def test_line_breaks_do_not_change_the_result(trained):
    doc = trained(toy.TEXTS[0].replace(" ", "\n"))
    names = {entity.id: entity.name for entity in doc._.entities}
    assert {(names[r.head], names[r.tail]) for r in doc._.relations} == {
        ("Norvex", "Ada Reyes"),
        ("Ada Reyes", "Talby"),
    }


def test_a_mention_across_a_chunks_edge_is_found_once(trained, monkeypatch):
    monkeypatch.setattr(MrcNer, "CHUNK", 1)
    monkeypatch.setattr(EntityCoref, "CHUNK", 1)
    assert results(trained) == GOLD


def test_two_thousand_entities_cost_far_fewer_than_all_pairs(trained):
    doc = Doc(trained.vocab, words=[word for n in range(2000) for word in (f"name{n}", "founded")])
    doc.spans["entities"] = [
        Span(doc, 2 * n, 2 * n + 1, ("PER", "ORG")[n % 2], span_id=f"x{n}") for n in range(2000)
    ]
    pairs = []
    classify = trained.get_pipe("doc_relations").network.classify
    with classify.register_forward_hook(lambda _, inputs, output: pairs.append(len(output))):
        trained.get_pipe("doc_relations")(doc)
    assert 2000 < sum(pairs) < 2000 * 100


@pytest.mark.parametrize("name", toy.HEADS)
def test_a_layer_that_is_missing_gives_no_loss(source, name):
    assert source.update([Example(source.make_doc(toy.TEXTS[0]), source.make_doc(toy.TEXTS[0]))])[name] == 0


def test_a_label_that_a_corpus_lacks_is_unknown_not_absent(source):
    def loss(known):
        example = toy.examples(source)[0]
        set_mentions(example.reference, [m for m in get_mentions(example.reference) if m.label == "PER"])
        set_known_labels(example.reference, known)
        return source.update([example], sgd=False)["mrc_ner"]

    assert loss(["PER"]) < 0.5 < 5 < loss(["PER", "ORG", "LOC"])


def test_the_reference_may_be_tokenized_differently(source):
    (example, *_) = toy.examples(source)
    words = ["Ada", "Re", "yes", "found", "ed", "Norvex", ".", "Reyes", "lives", "in", "Talby", "."]
    split = Example(Doc(source.vocab, words=words), example.reference)

    gold = source.get_pipe("doc_relations").target(split, Text(split.predicted))
    assert gold.passages[0].spans.tolist() == [[0, 3], [5, 6], [7, 8], [10, 11]]
    assert gold.passages[0].sentences.tolist() == [[0, 7], [7, 12]]


@pytest.mark.parametrize("name", ["mrc_ner", "doc_relations"])
def test_initializing_needs_labels(name):
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe(name)
    with pytest.raises(ValueError, match="has no labels"):
        nlp.initialize()
    pipe.add_label("X")
    nlp.initialize()
    assert nlp("Some text").text == "Some text"
    with pytest.raises(ValueError, match="once it is initialized"):
        pipe.add_label("Y")


def test_questions_are_encoded_when_it_is_initialized(tiny_bert):
    nlp = toy.chain(tiny_bert, heads=())
    pipe = toy.add_head(nlp, "mrc_ner", questions={"PER": "Who founded it?"})
    toy.train(nlp, steps=0)
    (expected,) = nlp.get_pipe("encoder").predict([nlp.make_doc("Who founded it?")])
    assert pipe.network.questions[pipe.labels.index("PER")].detach().numpy() == pytest.approx(
        expected, abs=1e-5
    )
