"""Tests that use real weights. They download the base encoder."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin

import nlpfcis
import toy
from hard_texts import HARD_TEXTS
from running import run

ROOT = Path(__file__).parents[2]
FACT = "Ada Reyes was born in Lisbon."


@pytest.fixture(scope="module")
def nlp():
    return spacy.load("nlpfcis")


def facts(doc):
    return {
        tuple(row) for row in nlpfcis.to_frames(doc).relations[["head_text", "label", "tail_text"]].values
    }


def test_importing_spacy_is_enough():
    code = f"import spacy; print(spacy.load('nlpfcis')({FACT!r})._.relations)"
    assert (
        "place of birth"
        in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    )


def test_the_sample_paper(nlp):
    (doc,) = nlp.pipe(nlpfcis.read(ROOT / "assets/sample-paper.tsv", nlp.vocab))
    assert ("attention mechanism", "USED-FOR", "evidence selection") in facts(doc)
    assert ("bergen", "country", "norway") in facts(doc)
    assert all(relation.evidence for relation in doc._.relations)
    assert len(DocBin(docs=[doc], store_user_data=True).to_bytes()) < 20_000


def test_general_and_scientific_mentions_are_never_one_entity(nlp):
    general = {"PER", "ORG", "LOC", "TIME", "NUM", "MISC"}
    assert all(
        (one in general) == (other in general) for one, other in nlp.get_pipe("entity_coref").cfg["joinable"]
    )


def test_hard_texts_get_in_a_batch_what_they_get_alone(nlp):
    texts = [*HARD_TEXTS.values(), *toy.TEXTS]
    assert [toy.findings(doc) for doc in nlp.pipe(texts)] == [toy.findings(nlp(text)) for text in texts]
    assert "Ada Reyes" in [span.text for span in nlp(HARD_TEXTS["huge token"]).ents]


def test_a_mention_across_a_windows_edge_is_found_once_and_whole(nlp):
    # Two windows meet in the middle of the text, and the name moves across that point.
    filler = "it was a quiet day . " * 40
    for shift in range(0, 24, 2):
        doc = nlp(f"{filler}he met Maria Teresa Gonzalez there . {filler}{'so ' * shift}")
        assert [span.text for span in doc.spans["entities"] if span.label_ == "PER"] == [
            "Maria Teresa Gonzalez"
        ]


def test_a_relation_in_the_last_sentence_of_100_000_tokens(nlp):
    doc = nlp("It was a quiet day and nothing much happened. " * 10_000 + FACT)
    assert ("Ada Reyes", "place of birth", "Lisbon") in facts(doc)
    assert {relation.evidence for relation in doc._.relations} == {(10_000,)}


EXAMPLES = {
    "tasks": "[('Ada', 'PROPN', 'nsubj', 'laughed'), ('laughed', 'VERB', 'ROOT', 'laughed')] glad",
    "code_summarizer": "Check whether the queue is empty.",
    "sentence_starts": "['reyes et al . agree .', 'we do not .']",
    "radical_ner": "[('胃癌', '疾病'), ('顺铂', '药物')]",
    "encoder": "['NNP', 'VBD', 'NNP']",
    "mrc_ner": "[('Talby Bank', 'ORG'), ('Talby', 'LOC')]",
    "entity_coref": "[('graph convolutional networks', 3), ('decision trees', 1)]",
    "doc_relations": "[('Norvex', 'founded by', 'Ada')]",
}


@pytest.mark.parametrize("name", sorted(path.name for path in (ROOT / "components").iterdir()))
def test_each_components_example(name, capsys, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["example.py"])
    runpy.run_path(str(ROOT / "components" / name / "example.py"))
    assert capsys.readouterr().out.strip() == EXAMPLES[name]


@pytest.mark.parametrize(
    ("page", "printed"),
    [
        ("README.md", "place of birth"),
        ("docs/annotations.md", "founded by"),
        ("docs/getting-started.md", "place of birth"),
    ],
)
def test_the_manuals_python(page, printed, capsys, tmp_path, monkeypatch):
    (tmp_path / "assets").symlink_to(ROOT / "assets")
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)), {})
    assert printed in capsys.readouterr().out


def test_plain_text_gets_all_six_columns(tmp_path):
    (tmp_path / "notes.txt").write_text("The cat sat. The dogs ran, as yao et al. showed.")
    assert run("annotate", tmp_path / "notes.txt", "-o", tmp_path / "out").exit_code == 0
    rows = [line.split("\t")[:6] for line in (tmp_path / "out/notes.tsv").read_text().splitlines()]
    assert rows[6] == ["notes", "2", "2", "dogs", "dog", "NOUN"]
    assert rows[-1] == ["notes", "2", "11", ".", ".", "PUNCT"]


def test_a_tables_own_lemmas_and_penn_tags_stay(tmp_path):
    table = toy.SAMPLES / "penn-tags-and-gaps.tsv"
    assert run("annotate", table, "-o", tmp_path).exit_code == 0
    before, after = (
        [line.split("\t")[:6] for line in path.read_text().splitlines()]
        for path in (table, tmp_path / table.name)
    )
    assert after == before
    first = next(nlpfcis.read(tmp_path / table.name, spacy.blank("en").vocab))[1]
    assert (first.tag_, first.pos_) == ("VBD", "VERB")


def test_letter_case_changes_no_finding(nlp):
    text = f"{FACT} In 1998, Reyes founded Norvex. We use Conditional Random Fields (CRF) for Parsing."
    assert toy.findings(nlp(text.lower())) == toy.findings(nlp(text))


def test_a_reference_or_a_formula_states_nothing(nlp):
    reference = (
        "[7] Ada Reyes, Bo Lind, and Ming Zhao. 2019. Graph networks for relation extraction. "
        "In Proceedings of the Conference on Language Processing, pages 229-240, Florence, Italy."
    )
    for text in (reference, "h t = tanh(w x + b) (4)"):
        assert not nlp(text)._.entities
