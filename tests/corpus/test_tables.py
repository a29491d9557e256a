import csv
import gzip

import pandas as pd
import pytest
from openpyxl import Workbook, load_workbook

import nlpfcis
import toy
from nlpfcis import CorpusError, CorpusWarning
from nlpfcis.corpus import grid
from nlpfcis.corpus.formats import xlsx
from nlpfcis.corpus.spool import Spool
from reading import quoted, read, saved

CLEAN = toy.SAMPLES / "lone-quote.tsv"
TEXT = CLEAN.read_text("utf-8") + "\n"
HEADER, *ROWS = TEXT.splitlines(keepends=True)
FRAME = pd.read_csv(CLEAN, sep="\t", quoting=csv.QUOTE_NONE, dtype=str)
VARIANTS = {
    "crlf and bom": "\ufeff" + TEXT.replace("\n", "\r\n"),
    "old mac": TEXT.replace("\n", "\r"),
    "title": "My tokens, by id\n\n" + TEXT,
    "upper case": HEADER.upper() + "".join(ROWS),
    "empty rows": HEADER + "\n" + "\t\t\t\t\t\n".join(ROWS) + "\n\n",
    "cat": HEADER + "".join(ROWS[:6]) + "\ufeff" + HEADER + "".join(ROWS[6:]),
    "trailing tabs": TEXT.replace("\n", "\t\n"),
    "tab after the header": HEADER.replace("\n", "\t\n") + "".join(ROWS),
    "comma and space": FRAME.to_csv(sep="|", index=False, quoting=csv.QUOTE_ALL).replace("|", ", "),
    "spaces": TEXT.replace("\t", " "),
    "pandas csv": FRAME.to_csv(),
    "pandas tsv": FRAME.to_csv(sep="\t"),
    "all quoted": FRAME.to_csv(sep="\t", index=False, quoting=csv.QUOTE_ALL),
    "other order": FRAME[FRAME.columns[::-1]].to_csv(sep=";", index=False),
}


@pytest.mark.parametrize("block", [16, 1 << 20])
@pytest.mark.parametrize("variant", VARIANTS)
def test_a_table_as_people_save_it(variant, block, tmp_path, monkeypatch):
    expected = read(CLEAN)
    monkeypatch.setattr(grid, "BLOCK_CHARACTERS", block)
    monkeypatch.setattr("nlpfcis.corpus.source.BLOCK_CHARACTERS", block)
    assert read(saved(tmp_path, "a.txt", VARIANTS[variant])) == expected


def test_gzip_in_and_out(tmp_path):
    nlpfcis.write(toy.corpus(), tmp_path / "a.tsv.gz")
    assert gzip.decompress((tmp_path / "a.entities.tsv.gz").read_bytes()).startswith(b"id\tsid")
    assert len(quoted(read(tmp_path / "a.tsv.gz"))) == 10


def test_other_encodings_are_named_not_guessed(tmp_path):
    path = saved(tmp_path, "a.tsv", TEXT.encode("cp1252"))
    with pytest.raises(CorpusError, match=r"line 11: .*--encoding"):
        read(path)
    assert read(path, encoding="cp1252") == read(CLEAN)


def test_a_table_without_a_header_needs_its_columns(tmp_path):
    path = saved(tmp_path, "a.txt", "Cats\tNNS\tcat\nsleep\tVVP\tsleep\n.\tSENT\t.\nYes\tUH\tyes\n")
    with pytest.raises(CorpusError, match="--columns"):
        read(path)
    (record,) = read(path, columns=["token", "pos", "lemma"])
    assert (record.id, record.lemmas[0], record.tags[0], record.sentence_starts) == (
        "a",
        "cat",
        "NNS",
        [0, 3],
    )


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([ROWS[1], ROWS[0]], "line 3: tid 1 follows tid 2"),
        ([ROWS[6], ROWS[0]], "line 3: sid 1 follows sid 2"),
        ([ROWS[0], ROWS[1].replace("\t1\t", "\tn/a\t")], "line 3: the sid 'n/a' is not a whole number"),
        ([ROWS[0], ROWS[0]], "line 3: tid 1 follows tid 1"),
        ([ROWS[0], ROWS[1].replace("d1", "d2"), ROWS[2]], "line 4: the id 'd1' comes again"),
        ([ROWS[0], "d1\t1\t2\t\t\tX\n"], "line 3: the token is empty"),
        ([ROWS[0].replace("\n", "\tmore\n")], "line 2: found 7 fields"),
    ],
)
def test_bad_rows_are_named(rows, message, tmp_path):
    with pytest.raises(CorpusError, match=message):
        read(saved(tmp_path, "a.tsv", HEADER + "".join(rows)))


def test_a_lost_field_in_the_one_line_form_is_noticed(tmp_path):
    with pytest.raises(CorpusError, match="lost or gained a field"):
        read(saved(tmp_path, "a.txt", " ".join(TEXT.split()).replace("pipe pipe", "pipe")))


def test_own_columns_come_back_before_new_ones(tmp_path):
    (doc,) = nlpfcis.read(
        saved(tmp_path, "a.tsv", "id\tsid\ttid\ttoken\tlemma\tpos\tTag\nd\t7\t3\tA\ta\tX\t1.0\n")
    )
    doc.ents = [("ORG", 0, 1)]
    nlpfcis.write(doc, tmp_path / "b.tsv")
    assert (
        tmp_path / "b.tsv"
    ).read_text() == "id\tsid\ttid\ttoken\tlemma\tpos\tTag\tent\nd\t7\t3\tA\ta\tX\t1.0\tB-ORG\n"


@pytest.fixture
def tables(tmp_path):
    nlpfcis.write(toy.corpus(), tmp_path / "a.tsv")
    return tmp_path / "a.tsv", tmp_path / "a.entities.tsv", tmp_path / "a.relations.tsv"


def test_the_three_tables(tables):
    tokens, entities, relations = (path.read_text().splitlines() for path in tables)
    assert tokens[:2] == ["id\tsid\ttid\ttoken\tlemma\tpos\tent\tspacing", "doc1\t1\t1\tAda\t\t\tB-PER\t\\s"]
    assert entities[3] == "doc1\t2\t1\t5\t6\tReyes\tPER\ta\t"
    assert relations[1] == "doc1\tn\ta\tfounded by\tNorvex\tAda Reyes\t\t1"


def test_frames_match_the_files(tables):
    for frame, path in zip(nlpfcis.to_frames(toy.corpus()), tables, strict=True):
        assert frame.to_csv(sep="\t", index=False) == path.read_text()


def test_the_other_tables_may_be_sorted_any_way(tables):
    before = [toy.findings(doc) for doc in nlpfcis.read(tables[0])]
    pd.read_csv(tables[1], sep="\t").sort_values("label").to_csv(tables[1], sep="\t")
    assert [toy.findings(doc) for doc in nlpfcis.read(tables[0])] == before


def test_an_absent_table_means_not_annotated(tables):
    tables[2].unlink()
    assert [doc._.relations for doc in nlpfcis.read(tables[0])] == [None] * 4


def test_writing_again_removes_tables_that_no_longer_apply(tables):
    nlpfcis.write(nlpfcis.read(CLEAN), tables[0])
    assert list(tables[0].parent.iterdir()) == [tables[0]]


@pytest.mark.parametrize(
    ("table", "old", "new", "message"),
    [
        (1, "0\t2\tAda", "0\t99\tAda", "entities.tsv, line 2: start '0' and end '99'"),
        (1, "Ada Reyes", "Eve Reyes", "entities.tsv, line 2: the text is 'Eve Reyes'"),
        (1, "doc3", "doc9", "line 9: the id 'doc9' is not in the token table"),
        (2, "\tn\t", "\tz\t", "relations.tsv, line 2: the head 'z'"),
        (2, "\t\t1", "\t\t5", "the evidence '5' is not a sid"),
        (2, "\t\t1", "\thigh\t1", "the score 'high'"),
    ],
)
def test_tables_that_disagree(tables, table, old, new, message):
    tables[table].write_text(tables[table].read_text().replace(old, new))
    with pytest.raises(CorpusError, match=message):
        read(tables[0])


def test_documents_that_share_an_id_stay_apart(tmp_path):
    with pytest.warns(CorpusWarning, match="d1~2"):
        nlpfcis.write(nlpfcis.read([CLEAN, toy.SAMPLES / "one-line.txt"]), tmp_path / "a.tsv")
    assert [record.id for record in read(tmp_path / "a.tsv")] == ["d1", "d1~2"]


def test_a_corpus_larger_than_the_spool(tables, monkeypatch, tmp_path):
    monkeypatch.setattr(Spool, "TOKENS_IN_MEMORY", 1)
    nlpfcis.write(toy.corpus(), tmp_path / "b.tsv")
    assert (tmp_path / "b.tsv").read_text() == tables[0].read_text()


def test_in_a_workbook_text_stays_text(tmp_path):
    nlpfcis.write(nlpfcis.read(toy.SAMPLES / "words-that-look-empty.tsv"), tmp_path / "a.xlsx")
    cells = load_workbook(tmp_path / "a.xlsx")["tokens"]["D"]
    assert {cell.data_type for cell in cells} == {"s"}
    assert (cells[6].value, cells[12].value) == ("007", "=1+1")


def test_a_workbook_typed_by_hand(tmp_path):
    book = Workbook()
    for row in [
        ["Notes"],
        [],
        HEADER.title().split(),
        *([d, int(s), int(t), *rest] for d, s, t, *rest in FRAME.values),
    ]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx") == read(CLEAN)


def test_what_exceeds_a_sheet_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx, "SHEET_ROWS", 10)
    with pytest.raises(CorpusError, match="a sheet holds 10 rows"):
        nlpfcis.write(nlpfcis.read(CLEAN), tmp_path / "a.xlsx")
    assert not list(tmp_path.iterdir())


def test_rows_above_the_header_are_not_taken_for_a_title(tmp_path):
    with pytest.raises(CorpusError, match="line 1: this row comes before the header"):
        read(saved(tmp_path, "a.tsv", ROWS[0] + HEADER + ROWS[1]))


def test_excel_quotes_commas_between_tabs(tmp_path):
    assert read(saved(tmp_path, "a.txt", 'token\tpos\n"1,000"\tNUM\n'))[0].tokens == ["1,000"]


@pytest.mark.parametrize("text", ["tid,token\n1,a\n2,b\n1,c\n", "token\tnote\na\t1\nb\t2\n\nc\t3\n"])
def test_sentences_without_sids(text, tmp_path):
    (record,) = read(saved(tmp_path, "a.txt", text))
    assert (record.tokens, record.sentence_starts) == (["a", "b", "c"], [0, 2])


def test_a_file_that_is_being_read_is_not_replaced(tables):
    with pytest.raises(CorpusError, match="would replace this input"):
        nlpfcis.write((doc for doc in nlpfcis.read(tables[0])), tables[0])
