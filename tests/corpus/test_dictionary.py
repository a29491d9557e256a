import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlpfcis.corpus.dictionary import Term, read_terms
from nlpfcis.corpus.errors import CorpusError

TYPED = [Term("Norvex", "ORG"), Term("Lake Orva", "LOC")]


def read(folder, text, name="terms.txt"):
    (folder / name).write_bytes(text.encode())
    return list(read_terms(folder / name))


@pytest.mark.parametrize(
    "text",
    [
        "Norvex\tORG\nLake Orva\tLOC",
        "\ufeffNorvex \tORG\t\r\n\r\n\t\r\nLake Orva\tLOC\r\n",
        "Norvex,ORG\n,\nLake Orva,LOC\n",
        "Norvex;ORG\nLake Orva;LOC\n",
        '"Norvex","ORG"\n"Lake Orva","LOC"\n',
        "My terms\n\nLabel,Term\nORG,Norvex\nLOC,Lake Orva\n",
        ",term,type\n0,Norvex,ORG\n1,Lake Orva,LOC\n",
    ],
)
def test_a_typed_list_however_it_was_saved(tmp_path, text):
    assert read(tmp_path, text) == TYPED


def test_plain_terms_stay_as_they_were_typed(tmp_path):
    terms = ["611", "Reyes, Ada", "1,2-diol", '12" pan', "null", "胃 癌"]
    assert read(tmp_path, "\n".join(terms)) == list(map(Term, terms))


def test_type_and_frequency_in_either_order(tmp_path):
    found = read(tmp_path, "a\t7\nb\tX\t2\nc\t3\tY\n")
    assert found == [Term("a", "", 7), Term("b", "X", 2), Term("c", "Y", 3)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n \n", "no terms"),
        ("a\tX\nb\tX\tY\n", "line 2: found 3 fields"),
        ("term\tfrequency\na\tmany\n", "line 2: the row does not fit"),
    ],
)
def test_errors_name_the_line(tmp_path, text, message):
    with pytest.raises(CorpusError, match=message):
        read(tmp_path, text)


words = st.text('ab 胃,;"', min_size=1, max_size=6).map(str.strip).filter(lambda text: text.strip(",; "))


@given(st.lists(st.tuples(words, st.sampled_from("XY")), min_size=1), st.sampled_from(",;\t"), st.booleans())
def test_whatever_a_spreadsheet_saves_is_read_back(tmp_path_factory, rows, separator, has_header):
    path = tmp_path_factory.mktemp("terms") / "terms.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([("term", "type")] * has_header + rows)
    try:
        assert list(read_terms(path)) == [Term(*row) for row in rows]
    except CorpusError as error:
        assert not has_header
        assert "header" in str(error)
