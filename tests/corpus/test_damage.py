"""Any bytes give a result or a CorpusError."""

import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from spacy.vocab import Vocab

import fuzzing
import nlpfcis
from nlpfcis import CorpusError
from reading import read, saved


@pytest.fixture(scope="module")
def seeds(tmp_path_factory):
    return fuzzing.make_seeds(tmp_path_factory.mktemp("seeds"))


def test_random_damage(seeds):
    rng = random.Random(0)
    for seed in seeds * 15:
        fuzzing.check(seed, fuzzing.damage(seed.content(), rng), rng.randrange(256))


@pytest.mark.parametrize(
    ("member", "old", "new"),
    [
        ("workbook", b"minimized", b"minimizad"),
        ("styles", b"<fonts", b"<fonts\xff"),
        ("worksheets/sheet1", b'<row r="2"', b'<row r="2r"'),
        ("worksheets/sheet1", b'<row r="2"', b'<row r="99999999999"'),
        ("worksheets/sheet2", b"defaultRowHeight", b"defaultRowHeifht"),
    ],
)
def test_damage_inside_a_workbook(member, old, new, seeds, monkeypatch):
    monkeypatch.setattr("nlpfcis.corpus.formats.xlsx.SHEET_ROWS", 1000)
    (seed,) = (seed for seed in seeds if seed.member == f"xl/{member}.xml")
    with fuzzing.damaged(seed, seed.content().replace(old, new)), pytest.raises(CorpusError, match="damaged"):
        read(seed.main)


def test_a_parquet_file_whose_text_is_not_utf8(tmp_path):
    pq.write_table(pa.table({"token": ["Ada"]}), path := tmp_path / "a.parquet", compression="none")
    with pytest.raises(CorpusError, match="damaged"):
        read(saved(tmp_path, "a.parquet", path.read_bytes().replace(b"Ada", b"A\xb1a")))


@pytest.mark.parametrize(
    "content",
    [
        r'{"tokens": ["a"], "columns": {"extra": {"own": ["\ud800"]}}}',
        r'{"tokens": ["a"], "columns": {"lemmas": ["\ud800"]}}',
        'token\tpos\tdoc.meta\na\tX\t{"x": "\\ud800"}',
        "token\tpos\ttoken.head\ttoken.dep\na\tX\t" + "9" * 5000 + "\tROOT",
        '{"text": "a", "tokens": ["a"], "sents": [{"start": 9}]}',
    ],
    ids=[
        "surrogate in a column",
        "surrogate in a lemma",
        "surrogate in a field",
        "endless head",
        "late sentence",
    ],
)
def test_odd_values_are_refused_with_their_line(content, tmp_path):
    with pytest.raises(CorpusError, match=r"a\.txt, line \d"):
        read(saved(tmp_path, "a.txt", content))


def test_features_that_spacy_cannot_hold_are_named(tmp_path):
    path = saved(tmp_path, "a.jsonl", '{"tokens": ["a"], "columns": {"morphs": ["A}b"]}}')
    with pytest.raises(CorpusError, match="has the features 'A}b'"):
        list(nlpfcis.read(path, Vocab()))


def test_a_category_too_large_for_a_docbin_is_kept(tmp_path):
    path = saved(tmp_path, "a.jsonl", f'{{"tokens": ["a"], "cats": {{"c": {10**30}}}}}')
    nlpfcis.write(nlpfcis.read(path, Vocab()), tmp_path / "a.spacy")
    assert read(tmp_path / "a.spacy")[0].meta == {"cats": {"c": 10**30}}
