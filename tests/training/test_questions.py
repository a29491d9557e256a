import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlpfcis import CorpusError
from nlpfcis.training.questions import read_questions
from reading import saved

LABELS = {"NO", "007", "PER", "a:b"}


@pytest.mark.parametrize(
    "text",
    [
        "NO: Which?\n007: Who?\n",
        '\ufeff{\r\n\t"NO": "Which?",\r\n\t"007": "Who?"\r\n}',
        "# Mine\n\nno: Which?\n007: Who?",
    ],
)
def test_forms_of_one_file(tmp_path, text):
    assert read_questions(saved(tmp_path, "q", text), LABELS) == {"NO": "Which?", "007": "Who?"}


@given(st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1), st.booleans())
def test_any_question_in_json(tmp_path, question, escaped):
    path = saved(tmp_path, "q.json", json.dumps({"PER": question}, ensure_ascii=escaped))
    assert read_questions(path, LABELS) == {"PER": question}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("NO: a\nPERS: Who?", "line 2: .*Did you mean PER"),
        ("PER: a\nPER: b", "line 2: PER has two"),
        ("PER: Who: he?", "line 1: .*quotes"),
        ("PER: [a, b]", "line 1: expected"),
        ("PER:", "line 1: expected"),
        ('{"PER": null}', "line 1: expected"),
        ("", "expected"),
        ('"a:b": Who?', "cannot hold"),
    ],
)
def test_faults_are_named(tmp_path, text, message):
    with pytest.raises(CorpusError, match=message):
        read_questions(saved(tmp_path, "q.yml", text), LABELS)
