import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.vocab import Vocab

from nlpfcis import CorpusError
from nlpfcis.annotations import to_doc, to_record
from nlpfcis.corpus.record import Mention
from nlpfcis.corpus.tags import from_tags, to_tags
from nlpfcis.files.formats import WRITABLE
from nlpfcis.files.writing import write_records
from reading import read, saved
from strategies import comparable, corpora, records

pytestmark = pytest.mark.filterwarnings("ignore::nlpfcis.CorpusWarning")


def through(format, corpus, folder):
    write_records(corpus, folder / f"a{WRITABLE[format]}", format)
    return read(folder)


@given(records("a"))
def test_a_record_survives_being_a_doc(record):
    doc = to_doc(record, Vocab())
    assert doc.text.rstrip(" ") == record.text()[0].rstrip(" ")
    assert comparable(to_record(doc)) == comparable(record)


@pytest.mark.parametrize("format", ["tsv", "parquet", "xlsx", "jsonl", "spacy"])
@given(corpus=corpora)
def test_lossless_formats_keep_everything_and_say_nothing(format, corpus, tmp_path_factory):
    with warnings.catch_warnings(action="error"):
        back = through(format, corpus, tmp_path_factory.mktemp("out"))
    assert list(map(comparable, back)) == list(map(comparable, corpus))


@pytest.mark.parametrize("format", ["bio", "bioes", "conllu"])
@given(corpus=corpora)
def test_column_formats_keep_tokens_and_flat_mentions(format, corpus, tmp_path_factory):
    corpus = [record for record in corpus if record.tokens]
    back = through(format, corpus, tmp_path_factory.mktemp("out"))
    assert [(r.tokens, [m[:3] for m in r.flat_mentions()]) for r in back if r.tokens] == [
        (r.tokens, [m[:3] for m in r.flat_mentions()]) for r in corpus
    ]


@given(corpus=corpora)
def test_docred_keeps_tokens_mentions_and_relations(corpus, tmp_path_factory):
    def summary(record):
        places = {entity: sorted(m[:3] for m in mentions) for entity, mentions in record.entities().items()}
        relations = record.relations and [(places[r.head], places[r.tail], r.label) for r in record.relations]
        return record.id, record.tokens, sorted(m[:3] for m in record.mentions or ()), relations

    corpus = [record for record in corpus if "text" not in record.meta]
    assert list(map(summary, through("docred", corpus, tmp_path_factory.mktemp("out")))) == list(
        map(summary, corpus)
    )


@pytest.mark.parametrize("format", ["squad", "brat", "label-studio"])
@given(record=records("a").filter(lambda record: "\xa0" not in record.tokens))
def test_standoff_formats_keep_the_text_and_its_spans(format, record, tmp_path_factory):
    def spans(record):
        text, starts, ends = record.text()
        return text, sorted(
            (starts[m.start], ends[m.end - 1], m.label.replace(" ", "_")) for m in record.mentions or ()
        )

    (back,) = through(format, [record], tmp_path_factory.mktemp("out"))
    assert spans(back) == spans(record)


@given(records("a"), st.booleans())
def test_tags_spell_mentions(record, bioes):
    flat = [Mention(*mention[:3]) for mention in record.flat_mentions()]
    assert from_tags(to_tags(flat, len(record.tokens), bioes=bioes)) == flat


@pytest.mark.parametrize("format", ["tsv", "conllu", "bio", "jsonl", "docred", "squad", "label-studio"])
@given(corpus=corpora, data=st.data())
def test_a_damaged_file_gives_a_result_or_our_own_error(format, corpus, data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("out")
    path = folder / f"a{WRITABLE[format]}"
    write_records(corpus, path, format)
    whole = path.read_bytes()
    at = data.draw(st.integers(0, len(whole)))
    patch = data.draw(st.sampled_from([b"", b"\t", b"\n", b"9", b"-", b'"', b"[", b"\xff", b"null"]))
    saved(folder, path.name, whole[:at] + patch + whole[at + data.draw(st.integers(0, 3)) :])
    try:
        docs = [to_doc(record, Vocab()) for record in read(path, format=format)]
    except CorpusError as error:
        assert str(folder) in str(error)
    else:
        assert all(token.text for doc in docs for token in doc)
