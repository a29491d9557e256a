import json
import re
import subprocess
import sys
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nlpfcis
import toy
from nlpfcis.corpus.record import Mention, Record
from nlpfcis.report.contents import Contents
from nlpfcis.report.page import render
from reading import saved
from running import run
from strategies import corpora


def data_of(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page, re.DOTALL)[1])


def as_javascript_slices(text, start, end):
    return text.encode("utf-16-le")[2 * start : 2 * end].decode("utf-16-le")


@given(corpora)
def test_every_mention_and_relation_reaches_the_page(records):
    data = data_of(render(Contents(records), "Test"))
    for record, doc in zip(records, data["documents"], strict=True):
        shown = [
            ("".join(as_javascript_slices(doc["text"], start, end).split()), data["types"][type][0])
            for start, end, type, *_ in doc["mentions"]
        ]
        assert sorted(shown) == sorted(
            ("".join(record.mention_text(m).split()), m.label) for m in record.mentions or ()
        )
        assert [
            (data["labels"][label], tuple(evidence)) for _, _, label, _, evidence in doc["relations"]
        ] == [(relation.label, relation.evidence) for relation in record.relations or ()]


@given(corpora, st.integers(1, 30))
def test_what_is_held_and_what_is_left_out_add_up(records, limit):
    whole, cut = Contents(records), Contents(records, limit)
    assert cut.held + cut.left_out == whole.held
    assert cut.held["tokens"] == min(limit, whole.held["tokens"])
    assert ("Left out" in "".join(cut.notes())) == (limit < whole.held["tokens"])
    rows = Counter(name for doc in cut.documents for name in ("mentions", "relations") for _ in doc[name])
    assert rows == +Counter(mentions=cut.held["mentions"], relations=cut.held["relations"])
    for doc in cut.documents:
        assert all(index < len(doc["sentences"]) for *_, evidence in doc["relations"] for index in evidence)


def test_chinese_without_spacing_is_shown_without_spaces():
    record = Record("a", [*"腹部CT示", "New", "York", "。"], mentions=[Mention(0, 4, "影像检查")])
    data = Contents([record]).to_data()
    assert (data["documents"][0]["text"], data["entities"]) == ("腹部CT示New York。", [["腹部CT", 0]])


def test_half_a_surrogate_pair_can_be_saved():
    page = render(Contents([Record("a", ["x\ud83d"])]), "Test")
    assert data_of(page.encode().decode())["documents"][0]["text"] == "x\ud83d"


@pytest.fixture
def folder(tmp_path):
    nlpfcis.write(toy.corpus(), tmp_path / "我的 corpus" / "toy.tsv")
    return tmp_path / "我的 corpus"


def test_the_command_loads_neither_spacy_nor_torch_for_tables(folder):
    code = "import sys; from nlpfcis.cli import app; app(standalone_mode=False); print(*sys.modules)"
    arguments = [sys.executable, "-c", code, "report", folder, "-o", folder / "report.html"]
    printed = subprocess.run(arguments, capture_output=True, text=True, check=True).stdout
    assert "Reported 4 documents, 29 tokens, 10 mentions, 3 relations." in printed
    assert not {"spacy", "torch"} & set(printed.split())
    page = (folder / "report.html").read_text("utf-8")
    assert "<h1>我的 corpus</h1>" in page
    assert str(folder.parent) not in page


def test_a_report_among_the_inputs_is_replaced_and_not_read(folder):
    first = run("report", folder, "-o", folder / "report.html")
    again = run("report", folder, "-o", folder / "report.html")
    assert (again.exit_code, again.stdout, again.stderr) == (0, first.stdout, "")
    other = run("report", folder, "-o", folder / "other.html")
    assert other.stdout == first.stdout.replace("report.html", "other.html")
    assert "report.html: passed over" in other.stderr


def test_the_command_says_what_it_left_out(folder, tmp_path):
    result = run("report", folder, "-o", tmp_path / "a.html", "--max-tokens", 12)
    assert (
        "inside the document doc2. Left out: 2 documents, 17 tokens, 6 mentions, 1 relation." in result.stderr
    )


def test_text_without_annotations_gets_advice(tmp_path):
    result = run("report", toy.SAMPLES / "lone-quote.tsv", "-o", tmp_path / "a.html")
    assert (result.exit_code, "nlpfcis annotate" in result.stderr) == (0, True)


def test_mistakes_get_a_message_and_spoil_nothing(folder, tmp_path):
    earlier = saved(tmp_path, "earlier.html", "Talby")
    table = (folder / "toy.tsv").read_bytes()
    for arguments, message in [
        ((folder, "-o", folder / "toy.tsv"), "must end in .html"),
        ((earlier, "-o", earlier), "would replace this input"),
        ((folder, toy.SAMPLES / "short-row.tsv", "-o", earlier), "short-row.tsv, line 4"),
        ((saved(tmp_path, "empty.json", "[]"), "-o", earlier), "no documents"),
    ]:
        result = run("report", *arguments)
        assert (result.exit_code, message in result.stderr) == (1, True), result.stderr
    assert (earlier.read_text(), (folder / "toy.tsv").read_bytes()) == ("Talby", table)
