import json

import pytest

from nlpfcis import CorpusError
from nlpfcis.corpus import limits, source
from nlpfcis.files.inputs import find_inputs
from nlpfcis.files.reading import read_in_bulk
from reading import SPLITTERS, read, saved

HEADER = "id\tsid\ttid\ttoken\tlemma\tpos\n"
WORD = "\t_" * 8 + "\n"


@pytest.fixture(autouse=True)
def low_limits(monkeypatch):
    for name in ("LINE_CHARACTERS", "TEXT_CHARACTERS", "JSON_CHARACTERS"):
        monkeypatch.setattr(limits, name, 3000)
    monkeypatch.setattr(limits, "DOCUMENT_TOKENS", 50)
    monkeypatch.setattr(source, "BLOCK_CHARACTERS", 64)
    monkeypatch.setattr("nlpfcis.corpus.grid.BLOCK_CHARACTERS", 64)
    monkeypatch.setattr("nlpfcis.corpus.json_files._BLOCK", 64)
    monkeypatch.setattr("nlpfcis.files.reading.SHORTCUT_BYTES", 0)


def nested(levels):
    return "[" * levels + "]" * levels


@pytest.mark.parametrize(
    ("make", "largest", "message"),
    [
        (
            lambda n: f"{HEADER}d\t1\t1\t{'a' * (n - 10)}\ta\tX\n",
            3000,
            "line 2: this line is over the limit of 3,000",
        ),
        (lambda n: f"token,pos\n{'a' * (n - 2)},X\n", 3000, "line 2: this line is over"),
        (lambda n: f"a O\nb O\nc O\n{'a' * (n - 2)} O", 3000, "line 4: this line is over"),
        (
            lambda n: f"{HEADER.replace(chr(9), ' ').strip()} d 1 1 {'a' * n} a X",
            2990,
            "line 1: this line is over",
        ),
        (lambda n: "a" * n, 3000, "text is over the limit of 3,000 characters"),
        (lambda n: json.dumps({"text": "a", "x": "a" * (n - 22)}), 2990, "line 1: this JSON object is over"),
        (lambda n: f'{{"text": "a", "x": {nested(n - 1)}}}', 100, "nested more than 100 levels"),
        (
            lambda n: f'token\tdoc.meta\tpos\na\t{{"x": {nested(n - 1)}}}\tX\n',
            100,
            "line 2: .* at most 100 levels",
        ),
        (
            lambda n: HEADER + "".join(f"d\t1\t{i + 1}\ta\ta\tX\n" for i in range(n)),
            50,
            "line 2: the document is over",
        ),
        (lambda n: "a O\n" * n, 50, "line 1: the document is over the limit of 50 tokens"),
        (lambda n: "-DOCSTART- O\n\n" + "a O\n\n" * n, 50, "line 3: the document is over"),
        (lambda n: "# newdoc\n" + f"1\ta{WORD}\n" * (n - 1), 50, "line 1: the document is over"),
        (lambda n: "a " * n, 50, "a.txt: the document is over"),
        (lambda n: "腹" * n, 50, "a.txt: the document is over"),
    ],
)
def test_what_is_past_a_limit_is_refused(make, largest, message, tmp_path):
    assert len(read(saved(tmp_path, "a.txt", make(largest)))) == 1
    (item,) = find_inputs(
        [saved(tmp_path, "a.txt", make(largest + (1 if largest % 50 == 0 else 200)))], SPLITTERS
    )
    with pytest.raises(CorpusError, match=message):
        list(read_in_bulk(item, 64))


def test_a_very_long_word_stays_whole(tmp_path):
    (record,) = read(saved(tmp_path, "a.txt", f"Ada ({'=' * 2000}) left."))
    assert list(map(len, record.tokens)) == [3, 2002, 4, 1]
    assert record.tokens[1].startswith("(=")
