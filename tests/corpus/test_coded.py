"""The shortcut through clean tables gives exactly what the full reader does."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import DocBin
from spacy.vocab import Vocab

import nlpfcis
from nlpfcis.annotations import to_doc, to_record
from nlpfcis.corpus.source import Source
from nlpfcis.corpus.tables import coded
from reading import read, saved
from toy import SAMPLES

HEADER = "id\tsid\ttid\ttoken\tlemma\tpos\n"
words = st.sampled_from(["a", "NA", '"', "é", "007"] * 8 + ['""""', '"a"', "\xa0", ""])
tags = st.sampled_from(["NOUN", "X", "SYM"] * 4 + ["NN", ""])
steps = st.sampled_from(
    [(0, 0, 1)] * 20 + [(0, 1, 0), (1, 0, 0)] * 4 + [(0, 0, 2), (0, 2, 0), (0, 0, -1), (-1, 0, 0)]
)


@st.composite
def tables(draw):
    lines, (doc, sid, tid) = [], (1, 1, 0)
    for docs, sids, tids in draw(st.lists(steps, min_size=1, max_size=15)):
        doc, sid, tid = doc + docs, 1 if docs else sid + sids, 1 if docs or sids else tid + tids
        lines.append(f"d{doc}\t{sid}\t{tid}\t{draw(words)}\t{draw(words)}\t{draw(tags)}\n")
    return HEADER + "".join(lines)


def outcome(make):
    try:
        return [to_record(doc) for doc in make()]
    except nlpfcis.CorpusError as error:
        return str(error)


@settings(max_examples=200)
@given(table=tables(), chunk=st.sampled_from([1, 40, 1 << 20]))
def test_it_agrees_with_the_full_reader(table, chunk, tmp_path_factory):
    path = saved(tmp_path_factory.mktemp("table"), "a.tsv", table)
    expected = outcome(lambda: (to_doc(record, Vocab()) for record in read(path)))

    def through_docbin():
        nlpfcis.write(nlpfcis.read(path, Vocab()), path.with_suffix(".spacy"))
        return nlpfcis.read(path.with_suffix(".spacy"), Vocab())

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(coded, "_CHUNK_BYTES", chunk)
        patch.setattr("nlpfcis.files.reading.SHORTCUT_BYTES", 0)
        assert outcome(lambda: nlpfcis.read(path, Vocab())) == expected
        assert outcome(through_docbin) == expected
        with suppress(coded.IrregularError):
            assert [record for batch in coded.read_coded(Source(path)) for record in batch.records()] == read(
                path
            )


def test_a_clean_table_takes_the_shortcut():
    (batch,) = coded.read_coded(Source(SAMPLES / "lone-quote.tsv"))
    assert batch.tokens.strings(batch.documents[0].rows)[1:3] == ["12", '"']


def test_clean_and_other_inputs_share_one_docbin(tmp_path, monkeypatch):
    monkeypatch.setattr("nlpfcis.files.reading.SHORTCUT_BYTES", 0)
    paths = [SAMPLES / name for name in ("lone-quote.tsv", "multiword.conllu", "words-that-look-empty.tsv")]
    nlpfcis.write(nlpfcis.read(paths), tmp_path / "a.spacy")
    docs = DocBin().from_disk(tmp_path / "a.spacy").get_docs(Vocab())
    assert list(map(to_record, docs)) == [record for path in paths for record in read(path)]
