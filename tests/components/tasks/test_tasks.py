"""The task components alone, on plain examples, as one would use them without dataset files."""

import pickle

import pytest
import spacy
import torch
from spacy.tokens import Doc
from spacy.training import Example
from transformers import BertConfig, BertForMaskedLM, BertTokenizer

import toy
from hard_texts import HARD_TEXTS
from nlpfcis.annotations.tasks import join_texts
from nlpfcis.components.tasks import TASKS
from nlpfcis.components.tasks.dependency import Dependency
from nlpfcis.components.tasks.token_task import TokenTask

TEXT = "Ada founded Talby Bank. It grew."
GOLD = {
    "pos": ["PROPN", "VERB", "PROPN", "PROPN", "PUNCT", "PRON", "VERB", "PUNCT"],
    "lemmas": ["Ada", "found", "Talby", "Bank", ".", "it", "grow", "."],
    "morphs": [
        "Number=Sing",
        "Mood=Ind|Tense=Past",
        "Number=Sing",
        "Number=Sing",
        "_",
        "_",
        "Tense=Past",
        "_",
    ],
    "heads": [1, 1, 3, 1, 1, 6, 6, 6],
    "deps": ["nsubj", "ROOT", "compound", "obj", "punct", "nsubj", "ROOT", "punct"],
    "ents": ["B-PER", "O", "B-ORG", "I-ORG", "O", "O", "O", "O"],
}
ATTRIBUTES = {
    "seq": "pos",
    "string2string": "lemma",
    "multiseq": "morph",
    "dependency": "dep",
    "seq_bio": "ents",
}
ALL = ["POS", "LEMMA", "MORPH", "HEAD", "DEP", "ENT_IOB", "ENT_TYPE"]


def add(nlp, factory, name=None, **settings):
    return nlp.add_pipe(
        factory, name, config={"model": {"tok2vec": toy.LISTENER, "precision": "fp32"}} | settings
    )


def reference(vocab):
    words = [token.text for token in spacy.blank("en")(TEXT)]
    return Doc(vocab, words=words, spaces=[True, True, True, False, True, True, False, False], **GOLD)


@pytest.fixture(scope="module")
def nlp(tiny_bert):
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    toy.add_encoder(nlp, tiny_bert, by_sentence=True)
    for factory, attribute in ATTRIBUTES.items():
        add(nlp, factory, attribute=attribute)
    doc = nlp.get_pipe("sentencizer")(nlp.make_doc(TEXT))
    toy.train(nlp, steps=40, data=[Example(doc, reference(nlp.vocab))])
    return nlp


def test_they_set_spacys_attributes_and_survive_saving(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    for pipeline in (nlp, spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        assert pipeline(TEXT).to_array(ALL).tolist() == reference(nlp.vocab).to_array(ALL).tolist()


def test_scores_are_named_after_the_components_and_count_in_training(nlp):
    scores = nlp.evaluate([Example(nlp.make_doc(TEXT), reference(nlp.vocab))])
    names = ["seq_acc", "string2string_acc", "multiseq_multi_span_f1", "dependency_las", "seq_bio_span_f1"]
    assert [scores[name] for name in names] == [1] * 5
    assert all(nlp.config["training"]["score_weights"][name] > 0 for name in names)


def test_tokens_that_differ_from_the_references_count_as_wrong(nlp):
    merged = Doc(nlp.vocab, words=["Ada", "founded", "Talby Bank", ".", "It", "grew", "."])
    example = Example(merged, reference(nlp.vocab))
    assert nlp.get_pipe("dependency").gold(example) == [
        "2:nsubj",
        "0:ROOT",
        "",
        "2:punct",
        "6:nsubj",
        "0:ROOT",
        "6:punct",
    ]
    assert nlp.evaluate([example])["seq_acc"] == 6 / 8


def test_layers_that_a_doc_brings_are_kept(nlp):
    words = ["Ada", "founded", "Talby"]
    doc = nlp(Doc(nlp.vocab, words=words, pos=["X", "", "X"], heads=[0, 0, 1], deps=["ROOT", "a", "b"]))
    assert [token.pos_ for token in doc] == ["X", "VERB", "X"]
    assert [token.dep_ for token in doc] == ["ROOT", "a", "b"]


def test_whitespace_changes_nothing_and_stays_in_its_sentence(nlp):
    doc = nlp("\nAda  founded Talby Bank.\n\nIt grew.")
    words = [token for token in doc if not token.is_space]
    assert [token.lemma_ for token in words] == GOLD["lemmas"]
    assert [words.index(token.head) for token in words] == GOLD["heads"]
    assert [sentence.root.text for sentence in doc.sents] == ["founded", "grew"]
    assert {token.pos_ for token in doc if token.is_space} == {"SPACE"}


def test_hard_texts_get_in_a_batch_what_they_get_alone(nlp):
    for text, doc in zip(HARD_TEXTS.values(), nlp.pipe(HARD_TEXTS.values()), strict=True):
        assert doc.to_array(ALL).tolist() == nlp(text).to_array(ALL).tolist()
        assert all(token.pos_ and token.lemma_ and token.dep_ for token in doc if not token.is_space)


def test_a_sentence_that_is_parsed_in_parts_has_one_root(nlp, monkeypatch):
    monkeypatch.setattr(Dependency, "LONGEST", 4)
    doc = nlp("Ada founded Talby Bank " * 3)
    (root,) = (token for token in doc if token.dep_ == "ROOT")
    assert len(list(root.subtree)) == len(doc)


def test_a_long_text_is_tagged_and_parsed_in_chunks_as_it_is_whole(nlp, monkeypatch):
    texts = [f"{TEXT} " * 4, "It grew.", f"{TEXT}\n\n{TEXT}"]
    whole = [doc.to_array(ALL).tolist() for doc in nlp.pipe(texts)]
    monkeypatch.setattr(TokenTask, "CHUNK", 7)
    monkeypatch.setattr(Dependency, "LABEL_CHUNK", 3)
    assert [doc.to_array(ALL).tolist() for doc in nlp.pipe(texts)] == whole


def test_there_is_no_loss_without_labels(nlp):
    example = Example(nlp.make_doc(TEXT), nlp.make_doc(TEXT))
    assert not any(nlp.update([example], sgd=False).values())


@pytest.mark.parametrize("factory", sorted(TASKS.keys() - {"mlm"}))
def test_training_without_any_labels_is_refused(factory):
    nlp = spacy.blank("en")
    nlp.add_pipe(factory)
    with pytest.raises(ValueError, match=f"'{factory}' (has no labels|needs examples)"):
        nlp.initialize()


def test_they_run_on_a_network_of_their_own():
    nlp = spacy.blank("en")
    nlp.add_pipe("classification", "mood")
    nlp.add_pipe("seq_bio", "chunk", config={"attribute": None})
    data = []
    for text, mood, tags in (("Ada laughed", "glad", ["S-NP", "O"]), ("Talby Bank", "sad", ["B-NP", "E-NP"])):
        data.append(Example.from_dict(nlp.make_doc(text), {"cats": {mood: 1}}))
        data[-1].reference._.tasks["chunk"] = tags
    toy.train(nlp, steps=10, data=data)
    doc = nlp("Talby Bank")
    assert dict(doc._.tasks) == {"chunk": ["B-NP", "E-NP"], "mood": "sad"}
    assert doc.cats["sad"] > 0.5 and not doc.ents


def test_all_of_a_long_pair_is_read(tiny_bert):
    nlp = spacy.blank("en")
    toy.add_encoder(nlp, tiny_bert)
    add(nlp, "regression", "score")

    def pair(first, second):
        return join_texts(nlp.make_doc("a " * 100 + first), nlp.make_doc("b " * 100 + second))

    data = [Example(pair(word, "it"), pair(word, "it")) for word in ("ada", "bo")]
    for number, example in enumerate(data):
        example.reference._.tasks["score"] = number
    toy.train(nlp, steps=2, data=data)
    scores = {nlp(pair(*ends))._.tasks["score"] for ends in (("ada", "it"), ("bo", "it"), ("ada", "grew"))}
    assert len(scores) == 3
    assert "score" not in nlp("Not a pair.")._.tasks


def test_mlm_starts_from_the_pretrained_head_and_perplexity_falls(tiny_bert, tmp_path):
    BertTokenizer.from_pretrained(tiny_bert).save_pretrained(tmp_path)
    model = BertForMaskedLM(BertConfig.from_pretrained(tiny_bert)).eval()
    for weights in model.cls.parameters():
        torch.nn.init.normal_(weights, std=0.5)
    model.save_pretrained(tmp_path)
    nlp = spacy.blank("en")
    toy.add_encoder(nlp, str(tmp_path))
    pipe = add(nlp, "mlm")
    data = [Example(nlp.make_doc(text), nlp.make_doc(text)) for text in toy.TEXTS]
    nlp.initialize(lambda: data)
    vectors = torch.randn(3, 32)
    assert torch.allclose(
        pipe.network(vectors, model.get_input_embeddings().weight), model.cls(vectors), atol=1e-4
    )
    before = nlp.evaluate(data)["mlm_perplexity"]
    assert nlp.evaluate(data)["mlm_perplexity"] == before
    toy.train(nlp, steps=40, data=data * 2)
    assert nlp.evaluate(data)["mlm_perplexity"] < before / 2
    assert not nlp("Ordinary text costs no second pass.")._.tasks
