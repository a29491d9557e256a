import shutil

import pytest
import spacy
from spacy.tokens import Span

import nlpfcis
import toy
from reading import saved
from running import run


@pytest.fixture
def tune(model, tmp_path):
    """Fine-tunes a copy of the toy chain, which is gone by the time the result is loaded."""

    def tuned(data, *more):
        source = shutil.copytree(model, tmp_path / "source")
        more += ("--set", "training.eval_frequency=1000")
        result = run("train", data, "--dev", data, "-o", tmp_path / "out", "--from", source, *more)
        assert result.exit_code == 0, result.stderr
        shutil.rmtree(source)
        return spacy.load(tmp_path / "out/model-best")

    return tuned


def mentions(doc):
    return {(span.text, span.label_) for span in doc.spans["entities"]}


def test_new_labels_join_the_old_ones(tune, tmp_path):
    docs = toy.corpus()
    docs[1].spans["entities"].append(Span(docs[1], 1, 2, "WEATHER", span_id="w"))
    nlpfcis.write(docs, data := tmp_path / "new.tsv")
    questions = saved(tmp_path, "q.json", '{"WEATHER": "What is the weather?"}')
    nlp = tune(data, "--steps", 60, "--questions", questions, "--set", "training.optimizer.learn_rate=0.01")
    assert mentions(nlp(toy.TEXTS[1])) == mentions(docs[1])
    assert nlp.get_pipe("mrc_ner").questions == {"WEATHER": "What is the weather?"}
    assert nlp.get_pipe("encoder").listening_components == list(toy.HEADS)


@pytest.mark.parametrize(
    ("components", "kept"),
    [(["mrc_ner"], "doc_relations"), (["mrc_ner", "entity_coref"], "doc_relations"), (["ner"], "mrc_ner")],
)
def test_the_other_components_see_the_encoder_that_they_knew(tune, trained, table, components, kept):
    nlp = tune(table, "--steps", 3, "--component", *components)
    assert set(nlp.pipe_names) == {*trained.pipe_names, *components}

    def vectors(nlp, name):
        return nlp.get_pipe(name).model.get_ref("tok2vec").predict([nlp.make_doc(toy.TEXTS[0])])[0]

    assert vectors(nlp, kept) == pytest.approx(vectors(trained, kept), abs=1e-5)
    if components[0] in toy.HEADS:
        assert vectors(nlp, components[0]) != pytest.approx(vectors(trained, components[0]), abs=1e-5)
    assert nlp(toy.TEXTS[0])._.relations


def test_several_trained_components_share_one_copy_of_the_encoder(tune, trained, table):
    nlp = tune(table, "--steps", 3, "--component", "mrc_ner", "ner")
    encoders = [nlp.get_pipe(name) for name in ("encoder", "encoder2")]
    assert [own.listening_components for own in encoders] == [
        ["entity_coref", "doc_relations"],
        ["ner", "mrc_ner"],
    ]
    docs = [nlp.make_doc(toy.TEXTS[0])]
    before, kept, tuned = (own.predict(docs)[0] for own in (trained.get_pipe("encoder"), *encoders))
    assert kept == pytest.approx(before, abs=1e-5)
    assert 1e-4 < abs(tuned - before).mean() < 0.2


def test_a_pipeline_of_spacys_own_keeps_its_tokenizer(table, tmp_path):
    nlp = spacy.blank("en")
    nlp.tokenizer.add_special_case("gimme", [{"ORTH": "gim"}, {"ORTH": "me"}])
    nlp.add_pipe("ner").add_label("OLD")
    nlp.add_pipe("tagger").add_label("NN")
    nlp.initialize()
    nlp.to_disk(tmp_path / "source")
    common = ["--from", tmp_path / "source", "--steps", 2, "-o"]
    assert "\n  PER " in run("train", table, "--dev", table, *common, tmp_path / "out").stdout
    tuned = spacy.load(tmp_path / "out/model-best")
    assert (len(tuned("gimme")), tuned.get_pipe("ner").labels) == (2, ("LOC", "OLD", "ORG", "PER"))
    tags = saved(tmp_path, "tags.tsv", "token\tpos\nleft\tVBD\n")
    assert "cannot take new labels" in run("train", tags, "--dev", tags, *common, tmp_path / "two").stderr
