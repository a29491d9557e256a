"""radical_ner, the joint form of mrc_ner, and the dictionaries and radicals that they share."""

import pickle
from pathlib import Path

import pytest
import spacy
import torch
from hypothesis import given
from hypothesis import strategies as st
from spacy.cli.train import train
from spacy.tokens import Span
from spacy.training import Example

import toy
from hard_texts import HARD_TEXTS
from nlpfcis.annotations import set_known_labels
from nlpfcis.annotations.characters import CharacterTokenizer
from nlpfcis.components.mentions.lexicon import Lexicon
from nlpfcis.components.mentions.radicals import find_parts
from nlpfcis.components.radical_ner.pipe import RadicalNer
from nlpfcis.corpus.dictionary import Term
from nlpfcis.layers.recurrent import BiLSTM
from nlpfcis.training.optimizer import create_adamw

FORMS = {
    "radical": ("radical_ner", {"@architectures": "nlpfcis.RadicalNer.v1"}),
    "fast": ("mrc_ner", {"@architectures": "nlpfcis.MrcNer.v1", "radicals": True}),
    "joint": ("mrc_ner", {"@architectures": "nlpfcis.MrcNer.v1", "joint": True}),
}
CHINESE = spacy.blank("zh").vocab
pytestmark = pytest.mark.filterwarnings("ignore:.*finds no mention inside")


def pipeline(folder, form, lang="en", dictionaries=()):
    tokenizer = {"nlp": {"tokenizer": {"@tokenizers": "nlpfcis.Characters.v1"}}} if lang == "zh" else {}
    nlp = spacy.blank(lang, config=tokenizer)
    toy.add_encoder(nlp, folder)
    name, model = FORMS[form]
    model = model | {"tok2vec": toy.LISTENER, "hidden": 32, "precision": "fp32"}
    nlp.add_pipe(name, "ner", config={"model": model})
    nlp.config["initialize"]["components"]["ner"] = {"dictionaries": list(map(str, dictionaries))}
    return nlp


def mentions(doc):
    return [(span.text, span.label_) for span in doc.spans["entities"]]


def example(nlp, text, *spans):
    reference = nlp.make_doc(text)
    reference.spans["entities"] = [Span(reference, *span) for span in spans]
    return Example(nlp.make_doc(text), reference)


@pytest.fixture(scope="module", params=["radical", "joint"])
def overfitted(request, tiny_bert):
    torch.manual_seed(0)
    nlp = pipeline(tiny_bert, request.param)
    toy.train(nlp, steps=250 if request.param == "joint" else 80)
    return nlp


def test_two_threads_find_what_one_finds(overfitted, monkeypatch):
    monkeypatch.setattr(RadicalNer, "CHUNK", 256)
    texts = [" ".join([text] * count) for text in toy.TEXTS for count in (1, 20)]
    expected = list(map(mentions, overfitted.pipe(texts)))
    torch.set_num_threads(2)
    try:
        assert list(map(mentions, overfitted.pipe(texts))) == expected
    finally:
        torch.set_num_threads(1)
    assert any(expected)


def test_learns_the_corpus_and_survives_saving(overfitted, tmp_path):
    overfitted.to_disk(tmp_path)
    is_flat = overfitted.get_pipe_meta("ner").factory == "radical_ner"
    for nlp in (overfitted, spacy.load(tmp_path), pickle.loads(pickle.dumps(overfitted))):
        for doc, gold in zip(nlp.pipe(toy.TEXTS), toy.corpus(), strict=True):
            expected = spacy.util.filter_spans(gold.spans["entities"]) if is_flat else gold.spans["entities"]
            assert mentions(doc) == [(span.text, span.label_) for span in expected]


def test_hard_texts_get_in_a_batch_what_they_get_alone(overfitted):
    texts = [*HARD_TEXTS.values(), *toy.TEXTS, " ".join(toy.TEXTS * 20)]
    assert list(map(mentions, overfitted.pipe(texts))) == [mentions(overfitted(text)) for text in texts]


def test_the_joint_form_trains_the_encoder(tiny_bert):
    nlp = pipeline(tiny_bert, "joint")
    toy.train(nlp, steps=1)
    adapters = nlp.get_pipe("encoder").model.shims[0].weights()
    assert all(weights.any() for weights in adapters.values())


def test_the_joint_form_needs_the_encoder():
    nlp = spacy.blank("en")
    nlp.add_pipe("mrc_ner", config={"model": {"joint": True}})
    nlp.initialize(lambda: toy.examples(nlp))
    with pytest.raises(ValueError, match="listen to an `encoder`"):
        nlp("Talby")


def test_nested_training_data_is_pointed_out(tiny_bert):
    nlp = pipeline(tiny_bert, "radical")
    with pytest.warns(UserWarning, match="has 1 such"):
        nlp.initialize(lambda: toy.examples(nlp))


def test_radicals_carry_over_to_unseen_characters(tiny_bert):
    """The tiny encoder has no Chinese at all, so only the radical can tell an illness from a river."""
    nlp = pipeline(tiny_bert, "radical", "zh")
    nlp.config["initialize"]["components"]["ner"]["mention_terms"] = False
    pairs = list(zip("病痛疼癌症痒瘤疹", "江河湖海洋波浪汗", strict=True))
    data = [example(nlp, ill + river, (0, 1, "ILL")) for ill, river in pairs]
    toy.train(nlp, 60, data + [example(nlp, river + ill, (1, 2, "ILL")) for ill, river in pairs])
    assert [mentions(nlp(text)) for text in ("沟疮", "疤泥")] == [[("疮", "ILL")], [("疤", "ILL")]]


@pytest.mark.parametrize("form", ["radical", "fast"])
def test_added_terms_are_found_without_training_and_are_saved(tiny_bert, tmp_path, form):
    """Here nothing but the dictionary tells a name from another word."""
    letters = [chr(0xAC00 + index) for index in range(44)]
    (tmp_path / "names.tsv").write_text("".join(f"{letter}\tNAME\n" for letter in letters[:20]), "utf-8")
    nlp = pipeline(tiny_bert, form, "zh", [tmp_path / "names.tsv"])
    pairs = list(zip(letters[:20], letters[20:40], strict=True))
    data = [example(nlp, name + other, (0, 1, "NAME")) for name, other in pairs]
    toy.train(nlp, 60, data + [example(nlp, other + name, (1, 2, "NAME")) for name, other in pairs])
    text = letters[40] + letters[41]
    assert (letters[41], "NAME") not in mentions(nlp(text))
    (tmp_path / "names.tsv").write_text(f"{letters[41]}\tname\n", "utf-8")
    nlp.get_pipe("ner").add_dictionary(tmp_path / "names.tsv")
    nlp.to_disk(tmp_path / "model")
    (tmp_path / "names.tsv").unlink()
    assert mentions(spacy.load(tmp_path / "model")(text)) == [(letters[41], "NAME")]
    with pytest.raises(ValueError, match="one of the types NAME"):
        nlp.get_pipe("ner").add_terms([("x", "PLACE")])


def test_a_dictionary_made_of_the_labels_does_not_give_them_away():
    documents = [[Term("Talby", "LOC"), Term("Orva", "LOC")], [Term("Talby", "LOC"), Term("Lind", "LOC")]]
    lexicon = Lexicon({})
    lexicon.add("copied", map(Term, ["Talby", "Orva", "Lind"]), new_channels=True)
    lexicon.add("honest", [Term("Orva")], new_channels=True)
    lexicon.study(documents, remember=False)
    words = ["Talby", "Orva"]
    assert [match[:3] for match in lexicon.find(words, ["talby", "orva"])] == [(0, 1, 0), (1, 2, 1)]
    assert [match[:3] for match in lexicon.find(words)] == [(0, 1, 0), (1, 2, 0), (1, 2, 1)]


def test_a_name_that_one_training_document_has_is_not_saved():
    lexicon = Lexicon({})
    lexicon.study([[Term("Talby", "LOC"), Term("Ada", "PER")], [Term("talby", "LOC")]], remember=True)
    assert [(c["type"], list(c["terms"])) for c in lexicon.channels] == [("LOC", ["talby"]), ("PER", [])]
    assert "ada" not in str(lexicon.state)


tokens = st.lists(st.text("abA", min_size=1, max_size=2), max_size=8)


@given(tokens, tokens)
def test_matches_are_the_spans_that_spell_a_term(words, terms):
    terms = [" ".join(terms[index : index + 1 + index % 3]) for index in range(len(terms))]
    lexicon = Lexicon({})
    lexicon.add("terms", map(Term, terms), new_channels=True)
    keys = {term.replace(" ", "").lower() for term in terms}
    spans = [(start, end) for start in range(len(words)) for end in range(start + 1, len(words) + 1)]
    expected = [(start, end) for start, end in spans if "".join(words[start:end]).lower() in keys]
    assert [match[:2] for match in lexicon.find(words)] == expected


def test_parts_of_characters():
    parts, places = find_parts(["CT", "病", "é", "痛病"])
    assert parts[:, 0].tolist() == [104, 104]
    assert places.tolist() == [[1, 0], [3, 1], [3, 0]]


@given(st.text("胃a \n\u3000。"))
def test_the_character_tokenizer_keeps_the_text(text):
    doc = CharacterTokenizer(CHINESE)(text)
    assert doc.text == text
    assert [token.text for token in doc if not token.is_space] == list("".join(text.split()))


def test_the_lstm_reads_each_sequence_alone():
    lstm, rows = BiLSTM(4, 6), torch.randn(9, 4)
    alone = [lstm(part, [len(part)]) for part in rows.split([2, 6, 1])]
    assert torch.allclose(lstm(rows, [2, 6, 1]), torch.cat(alone), atol=1e-6)


def test_an_unknown_label_gives_radical_ner_no_loss(tiny_bert):
    nlp = pipeline(tiny_bert, "radical")
    nlp.initialize(lambda: toy.examples(nlp))
    silent = example(nlp, "Ada left Talby")
    set_known_labels(silent.reference, [])
    assert nlp.update([silent])["ner"] == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize("form", FORMS)
def test_extending_keeps_what_was_learned_and_adds_labels(tiny_bert, form):
    nlp = pipeline(tiny_bert, form)
    old = [example(nlp, "Ada left Talby", (2, 3, "LOC"))]
    toy.train(nlp, 50, old)
    new = [example(nlp, "Ada left Talby", (0, 1, "AGENT"), (2, 3, "LOC"))]
    nlp.get_pipe("ner").extend(lambda: new, nlp=nlp)
    assert nlp.get_pipe("ner").labels == ("LOC", "AGENT")
    assert "Talby" in dict(mentions(nlp("Ada left Talby")))
    optimizer = create_adamw(0.01, 0.003)
    for _ in range(100):
        nlp.update(new, sgd=optimizer)
    assert mentions(nlp("Ada left Talby")) == [("Ada", "AGENT"), ("Talby", "LOC")]


def test_extending_encodes_only_the_questions_that_changed(tiny_bert):
    nlp = pipeline(tiny_bert, "fast")
    toy.train(nlp, 3)
    ner = nlp.get_pipe("ner")
    before = ner.network.questions.detach().clone()
    ner.questions = {"ORG": "Norvex"}
    ner.extend(lambda: toy.examples(nlp), nlp=nlp)
    is_same = (ner.network.questions == before).flatten(1).all(dim=1).tolist()
    assert dict(zip(ner.labels, is_same, strict=True)) == {"LOC": True, "ORG": False, "PER": True}


@pytest.mark.parametrize("name", ["ccks2019", "ecommerce", "papers/radical-ner", "papers/mrc-ner"])
def test_the_chinese_configs_train(tiny_bert, tmp_path, name):
    corpus = tmp_path / "corpus.bio"
    corpus.write_text("胃\tB-HC\n癌\tI-HC\n好\tO\n\n华\tB-HP\n为\tI-HP\n", "utf-8")
    for terms in ("zh-medical-dict/thuocl/THUOCL_medical.txt", "ecommerce-ner/gazetteers/brands.dic"):
        (tmp_path / terms).parent.mkdir(parents=True)
        (tmp_path / terms).write_text("胃癌\t7\n", "utf-8")
    overrides = {"paths.data": str(tmp_path), "paths.train": str(corpus), "paths.dev": str(corpus)}
    overrides |= {"components.encoder.model.name": tiny_bert, "training.max_steps": 2}
    train(Path(__file__).parents[2] / f"configs/{name}.cfg", tmp_path / "out", overrides=overrides)
    assert spacy.load(tmp_path / "out/model-last").pipeline[-1][1].labels == ("HC", "HP")
