import pytest
import spacy
from spacy.language import Language

import nlpfcis
import toy
from nlpfcis.annotations import set_mentions, set_relations
from nlpfcis.batch.loading import load_pipeline
from nlpfcis.corpus.record import Mention, Relation
from reading import facts, quoted, read, saved
from running import files, run


@pytest.fixture
def annotate(tmp_path):
    def annotate(text, *options):
        source = saved(tmp_path, "a.txt", text) if isinstance(text, str) else text
        result = run("annotate", source, "-o", tmp_path / "out", *options)
        assert result.exit_code == 0, result.stderr
        return read(tmp_path / "out")

    return annotate


@pytest.mark.parametrize(
    ("labels", "kept", "relations"),
    [
        ("PER, org", {"PER", "ORG"}, ["founded by"]),
        ("residence", {"PER", "ORG", "LOC"}, ["residence"]),
        ("ORG,LOC,founded by", {"ORG", "LOC"}, []),
    ],
)
def test_labels(annotate, model, labels, kept, relations):
    records = annotate(toy.TEXTS[0], "--model", model, "--labels", labels)
    assert {label for _, label in quoted(records)} == kept
    assert [label for _, label, _ in facts(records[0])] == relations


@Language.component("test_guesser")
def guess(doc):
    scores = {"a": 0.9, "b": 0.7, "c": 0.6}
    set_mentions(doc, [Mention(token.i, token.i + 1, "X", token.text, scores[token.text]) for token in doc])
    found = [
        Relation("a", "b", "sure", 0.7),
        Relation("a", "b", "unsure", 0.6),
        Relation("a", "c", "sure", 1),
    ]
    set_relations(doc, found, given=False)
    return doc


def test_min_score(annotate, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("test_guesser")
    nlp.to_disk(tmp_path / "model")
    (record,) = annotate("a b c", "--model", tmp_path / "model", "--min-score", 0.7)
    assert (quoted([record]), facts(record)) == ([("a", "X"), ("b", "X")], [("a", "sure", "b")])


def test_what_the_input_brought_is_not_filtered(annotate, model, tmp_path):
    nlpfcis.write(toy.corpus(), path := tmp_path / "gold.tsv")
    assert annotate(path, "--model", model, "--labels", "LOC,residence", "--min-score", 1) == read(path)
    table = saved(tmp_path, "b.tsv", "token\tent\nAda\tB-SAINT\nfounded\tO\nNorvex\tO\n")
    assert ("Ada", "SAINT") in quoted(annotate(table, "--model", model, "--labels", "LOC"))


def test_a_label_may_hold_a_comma(annotate, tmp_path):
    terms = saved(tmp_path, "terms.tsv", "Ada\tsaint, or hero\nBo\tsaint\nTalby\tLOC\n")
    records = annotate("Ada and Bo left Talby.", "--dictionary", terms, "--labels", "saint, or hero,LOC")
    assert quoted(records) == [("Ada", "saint, or hero"), ("Talby", "LOC")]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("In NEW\nYORK city, newer e-mail.", [("NEW YORK city", "CITY"), ("e-mail", "TOOL")]),
        ("token\tpos\ne-mail\tX\nnew\tX\nyork\tX\nc\tX\nt\tX\n", [("e-mail", "TOOL"), ("new york", "STATE")]),
        ("患者腹部ct正常，ACTH偏高。", [("腹部", "部位"), ("ct", "检查")]),
        ("token\tpos\n腹\tX\n部\tX\nC\tX\nT\tX\n", [("腹 部", "部位"), ("C T", "检查")]),
        ("token\tpos\n腹部\tX\n下腹\tX\n部门\tX\n", [("腹部", "部位")]),
        ("", []),
    ],
)
def test_a_dictionary_alone(annotate, tmp_path, text, found):
    terms = "New York\tSTATE\nNew York City\tCITY\nE-Mail\tTOOL\n腹部\t部位\nCT\t检查\n"
    assert quoted(annotate(text, "--dictionary", saved(tmp_path, "terms.tsv", terms))) == found


@pytest.mark.parametrize(
    ("text", "found"),
    [("It is IT, said Norvex.", ["IT", "Norvex"]), ("the it staff of norvex", ["it", "norvex"])],
)
def test_an_acronym_needs_capitals_in_a_text_that_has_them(annotate, tmp_path, text, found):
    saved(tmp_path, "terms/a.tsv", "IT\tDEPT")
    saved(tmp_path, "terms/b.tsv", "NORVEX\tORG")
    assert [mention for mention, _ in quoted(annotate(text, "--dictionary", tmp_path / "terms"))] == found


def test_a_dictionary_adds_to_a_model(annotate, model, tmp_path):
    records = annotate(
        toy.TEXTS[0], "--model", model, "--dictionary", saved(tmp_path, "t.tsv", "lives\tVERB")
    )
    assert {("lives", "VERB"), ("Norvex", "ORG")} <= set(quoted(records))
    assert all(mention.entity for mention in records[0].mentions)


@Language.factory("test_dictionary_taker")
class DictionaryTaker:
    def __init__(self, nlp, name):
        self.dictionaries = ["built in"]

    def add_dictionary(self, path):
        self.dictionaries.append(path.name)

    def __call__(self, doc):
        doc.cats = dict.fromkeys(self.dictionaries, 1.0)
        return doc


def test_a_component_that_takes_dictionaries_gets_them(annotate, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("test_dictionary_taker")
    nlp.to_disk(tmp_path / "model")
    (record,) = annotate(
        "Ada", "--model", tmp_path / "model", "--dictionary", saved(tmp_path, "t.txt", "Ada")
    )
    assert (list(record.meta["cats"]), record.mentions) == (["built in", "t.txt"], None)


def test_precision_reaches_every_component(model):
    components = load_pipeline(str(model), precision="BF16").config["components"]
    assert [settings["model"]["precision"] for settings in components.values()] == ["bf16"] * 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            ["--labels", "PER,CITY"],
            "no label 'CITY'. The pipeline has: LOC, ORG, PER, founded by, residence.",
        ),
        (["--precision", "fp3"], "no precision 'fp3'. Choose from auto, "),
        (["--gpu-id", "99"], "Cannot use GPU 99"),
        (["--dictionary", "a.txt"], "a.txt: the term 'Ada' has no type"),
        (["--dictionary", "nothing.txt"], "nothing.txt: there is no such dictionary"),
    ],
)
def test_mistakes(options, message, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run("annotate", saved(tmp_path, "a.txt", "Ada").name, "-o", "out", "--model", model, *options)
    assert result.exit_code == 1
    assert message in result.stderr
    assert files(tmp_path) == ["a.txt"]
