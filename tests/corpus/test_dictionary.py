import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlpfcis.corpus.dictionary import Term, read_terms
from nlpfcis.corpus.errors import CorpusError

TYPED = [Term("Norvex", "ORG"), Term("Lake Orva", "LOC")]


def read(folder, text, name="terms.txt"):
    (folder / name).write_bytes(text.encode())
    return read_terms(folder / name)


@pytest.mark.parametrize(
    "text",
    [
        "Norvex\tORG\nLake Orva\tLOC",
        "\ufeffNorvex \tORG\t\r\n\r\n\t\r\nLake Orva\tLOC\r\n",
        "Norvex,ORG\n,\nLake Orva,LOC\n",
        "Norvex;ORG\nLake Orva;LOC\n",
        '"Norvex","ORG"\n"Lake Orva","LOC"\n',
        "My terms\n\nLabel,Term\nORG,Norvex\nLOC,Lake Orva\n",
        "Norvex, ORG\nLake Orva, LOC\n",
        "# Places\nEntity\tTag\nNorvex\tORG\nLake Orva\tLOC",
        "Terms\nof 2020\nterm,type,id\nNorvex,ORG,1\nLake Orva,LOC,2\n",
        ",Norvex,ORG\n,Lake Orva,LOC\n",
        ",term,type\n0,Norvex,ORG\n1,Lake Orva,LOC\n",
    ],
)
def test_a_typed_list_however_it_was_saved(tmp_path, text):
    assert read(tmp_path, text) == TYPED


def test_plain_terms_stay_as_they_were_typed(tmp_path):
    terms = ["611", "Reyes, Ada", "1,2-diol", '12" pan', "null", "胃 癌"]
    assert read(tmp_path, "\n".join(terms)) == list(map(Term, terms))


def test_a_late_comma_is_part_of_its_term_and_a_late_tab_is_not(tmp_path):
    many = "".join(f"w{number}\n" for number in range(300))
    assert read(tmp_path, many + "1,2,3-triazole")[-1] == Term("1,2,3-triazole")
    assert read(tmp_path, many + "Norvex\tORG")[-1] == Term("Norvex", "ORG")


@pytest.mark.parametrize("text", ["胃癌 1200 疾病\n顺铂 药物", "胃癌\uff0c疾病\uff0c1200\n顺铂\uff0c药物"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_chinese_lists(tmp_path, text, encoding):
    (tmp_path / "terms.txt").write_text(text, encoding)
    assert read_terms(tmp_path / "terms.txt") == [Term("胃癌", "疾病", 1200), Term("顺铂", "药物")]


def test_a_header_settles_what_the_columns_are(tmp_path):
    assert read(tmp_path, "name,id\nTalby,D1\nOrva,D2") == [Term("Talby"), Term("Orva")]
    assert read(tmp_path, "term,type\nTalby\nOrva\nAda,PER") == [
        Term("Talby"),
        Term("Orva"),
        Term("Ada", "PER"),
    ]
    assert read(tmp_path, "term\n" + "Boeing 747\n" * 20) == [Term("Boeing 747")] * 20


def test_type_and_frequency_in_either_order(tmp_path):
    found = read(tmp_path, "a\t7\nb\tX\t2\nc\t3\tY\n")
    assert found == [Term("a", "", 7), Term("b", "X", 2), Term("c", "Y", 3)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n \n", "no terms"),
        ("a\tX\n\tX\n", "line 2: the row has no term"),
        ('{"label": "ORG", "pattern": "Norvex"}', "this is JSON"),
        ("Norvex ORG\nTalby LOC\nLake Orva LOC", "Put a tab before it"),
        ("name,text,type\na,b,X", "two columns"),
        pytest.param("".join(f"a{n}\tD{n}\n" for n in range(300)), "300 types", id="ids"),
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
        assert read_terms(path) == [Term(*row) for row in rows]
    except CorpusError as error:
        assert not has_header
        assert "terms.csv" in str(error)
