"""The files in tests/samples, each a kind of input that other tools get wrong."""

import json

import pytest

import nlpfcis
from reading import quoted, read
from toy import SAMPLES


def test_a_lone_quotation_mark_is_a_token():
    (record,) = read(SAMPLES / "lone-quote.tsv")
    assert record.tokens == ["a", "12", '"', "pipe", ";", "cheap", '"buy', "it", ",", "zoë"]
    assert record.sentence_starts == [0, 6]


@pytest.mark.parametrize("name", ["one-line.txt", "saved-by-a-spreadsheet.csv"])
def test_other_forms_of_the_same_table(name):
    assert read(SAMPLES / name) == read(SAMPLES / "lone-quote.tsv")


@pytest.mark.parametrize("name", ["words-that-look-empty.tsv", "penn-tags-and-gaps.tsv", "multiword.conllu"])
def test_comes_back_byte_for_byte_through_docs(name, tmp_path):
    nlpfcis.write(list(nlpfcis.read(SAMPLES / name)), tmp_path / name)
    assert (tmp_path / name).read_bytes() == (SAMPLES / name).read_bytes()


def test_words_that_look_empty_stay_words():
    tokens = nlpfcis.to_frames(nlpfcis.read(SAMPLES / "words-that-look-empty.tsv")).tokens
    assert " ".join(tokens["token"]) == "null NA nan None N/A 007 1e3 1.50 true _ # =1+1"
    assert set(tokens["id"]) == {"007"}


def test_penn_tags_are_tags():
    docs = list(nlpfcis.read(SAMPLES / "penn-tags-and-gaps.tsv"))
    assert [[token.tag_ for token in doc] for doc in docs] == [["PRP", "VBD", "_SP", ".", "UH"], ["UH"]]
    assert not docs[0].has_annotation("POS")


def test_a_short_row_is_named_and_leaves_no_output(tmp_path):
    with pytest.raises(
        nlpfcis.CorpusError, match=r"short-row\.tsv, line 4: found 5 fields, but the header has 6"
    ):
        nlpfcis.write(nlpfcis.read(SAMPLES / "short-row.tsv"), tmp_path / "out.jsonl")
    assert not list(tmp_path.iterdir())


def test_hashes_are_tokens_and_the_last_entity_is_kept():
    records = read(SAMPLES / "hashes-and-last-entity.bio")
    assert [len(record.tokens) for record in records] == [3, 4]
    assert quoted(records) == [("#talby", "LOC"), ("Ada", "PER"), ("Lake Orva", "LOC")]


def test_multiword_tokens_and_empty_nodes_are_not_words():
    (doc,) = nlpfcis.read(SAMPLES / "multiword.conllu")
    assert [(token.text, token.head.i) for token in doc] == [
        ("Vamos", 0),
        ("a", 3),
        ("el", 3),
        ("río", 0),
        (".", 0),
    ]


def test_offsets_hold_in_mixed_scripts():
    path = SAMPLES / "mixed-scripts.jsonl"
    docs = list(nlpfcis.read(path))
    for doc, line in zip(docs, map(json.loads, path.read_text("utf-8").splitlines()), strict=True):
        assert doc.text == line["originalText"]
        expected = [(entity["start_pos"], entity["end_pos"]) for entity in line["entities"]]
        assert [(span.start_char, span.end_char) for span in doc.spans["entities"]] == expected
    assert [len(doc.spans["entities"]) for doc in docs] == [3, 2, 0]
