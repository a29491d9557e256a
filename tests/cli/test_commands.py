import subprocess
import sys

import pytest
import spacy

import nlpfcis
import toy
from reading import facts, quoted, read, saved
from running import files, run

TABLE = (toy.SAMPLES / "lone-quote.tsv").read_text("utf-8") + "\n"


@pytest.fixture(scope="module")
def model(trained, tmp_path_factory):
    trained.to_disk(folder := tmp_path_factory.mktemp("model"))
    return folder


def test_annotate_plain_text(model, tmp_path):
    result = run(
        "annotate", saved(tmp_path, "my notes.txt", toy.TEXTS[0]), "-o", tmp_path / "out", "--model", model
    )
    assert "1 file, 1 document, 10 tokens" in result.stdout
    assert "4 mentions, 3 entities, 2 relations" in result.stdout
    assert files(tmp_path / "out") == ["my notes.entities.tsv", "my notes.relations.tsv", "my notes.tsv"]
    assert ("Norvex", "founded by", "Ada Reyes") in facts(read(tmp_path / "out")[0])


def test_annotate_keeps_given_entities_unless_told_to_overwrite(model, tmp_path):
    doc = toy.corpus()[0]
    doc.spans["entities"], doc._.relations = list(doc.spans["entities"])[:1], []
    nlpfcis.write(doc, tmp_path / "a.tsv")
    run("annotate", tmp_path / "a.tsv", "-o", tmp_path / "kept", "--model", model)
    run("annotate", tmp_path / "a.tsv", "-o", tmp_path / "new", "--model", model, "--overwrite")
    assert read(tmp_path / "kept") == read(tmp_path / "a.tsv")
    assert (len(quoted(read(tmp_path / "new"))), len(facts(read(tmp_path / "new")[0]))) == (4, 2)


def test_annotate_keeps_columns_that_the_pipeline_would_overwrite(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("attribute_ruler").add([[{}]], {"POS": "X", "LEMMA": "x"})
    nlp.to_disk(tmp_path / "model")
    run("annotate", saved(tmp_path, "a.txt", TABLE), "-o", tmp_path / "out", "--model", tmp_path / "model")
    assert (tmp_path / "out/a.tsv").read_text("utf-8") == TABLE


def test_a_bad_file_gets_one_message_and_the_others_go_on(tmp_path):
    result = run(
        "convert", toy.SAMPLES / "short-row.tsv", toy.SAMPLES / "one-line.txt", "-o", tmp_path, "--to", "tsv"
    )
    assert result.exit_code == 1
    assert result.stderr.splitlines() == [
        f"{toy.SAMPLES / 'short-row.tsv'}, line 4: "
        "found 5 fields, but the header has 6 (id sid tid token lemma pos)."
    ]
    assert files(tmp_path) == ["one-line.tsv"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["convert", "nothing.tsv", "--to", "tsv"], "nothing.tsv: no such file"),
        (["convert", "a.tsv", "--to", "pdf"], "Cannot write the format 'pdf'"),
        (["convert", "a.tsv", "--to", "tsv", "--from", "pdf"], "Cannot read the format 'pdf'"),
        (["convert", "a.tsv", "--to", "tsv", "--encoding", "klingon"], "no encoding named"),
        (["convert", "a.tsv", "--to", "tsv", "--columns", "word,pos"], "must be named token"),
        (["convert", "a.tsv", "--to", "tsv"], "would replace this input"),
        (["annotate", "a.tsv", "--model", "./nothing"], "Cannot load the pipeline"),
    ],
)
def test_mistakes(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path, "a.tsv", TABLE)
    result = run(*arguments, "-o", ".")
    assert result.exit_code == 1
    assert message in result.stderr
    assert (files(tmp_path), (tmp_path / "a.tsv").read_text("utf-8")) == (["a.tsv"], TABLE)


def test_folders_keep_their_shape_and_no_two_inputs_share_an_output(tmp_path):
    for name in (
        "in/a.txt",
        "in/A.pos",
        "in/sub/b.tsv",
        "in/.hidden",
        "in/out/old.tsv",
        "x/c.tsv",
        "y/c.tsv",
    ):
        saved(tmp_path, name, TABLE)
    saved(tmp_path, "in/a.ent", "id\tsid\teid\tentity\ttype\nd\t1\t1\tAda\tPERSON\n")
    out = tmp_path / "in/out"
    result = run(
        "convert", tmp_path / "in", tmp_path / "x/c.tsv", tmp_path / "y/c.tsv", "-o", out, "--to", "jsonl"
    )
    assert result.exit_code == 0
    assert "a.ent: passed over" in result.stderr
    assert files(out) == ["A.pos.jsonl", "a.txt.jsonl", "old.tsv", "sub/b.jsonl", "x/c.jsonl", "y/c.jsonl"]


def test_the_tables_of_one_corpus_are_one_input(tmp_path):
    nlpfcis.write(toy.corpus(), tmp_path / "in/a.tsv")
    result = run("convert", *(tmp_path / "in").iterdir(), "-o", tmp_path / "out", "--to", "bio")
    assert "1 file, 4 documents" in result.stdout
    assert "left out, as bio cannot hold them: 1 overlapping mentions" in result.stderr


def test_converting_tables_imports_neither_spacy_nor_torch(tmp_path):
    arguments = ["convert", str(toy.SAMPLES / "lone-quote.tsv"), "-o", str(tmp_path), "--to", "conllu"]
    code = (
        f"import sys, nlpfcis.cli; nlpfcis.cli.app({arguments}, standalone_mode=False); print(*sys.modules)"
    )
    modules = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert files(tmp_path) == ["lone-quote.conllu"]
    assert {"spacy", "torch", "pandas"}.isdisjoint(modules)
