import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nlpfcis
from nlpfcis import CorpusError, CorpusWarning
from nlpfcis.corpus.functions import find_functions, first_sentence

CODE = '''\
raise SystemExit("never run")
\f
class A:
    @(
        cached
    )
    async def größe(self):
        """Return the ``size``,
        in é. More.
        """
        def inner(): "Do nothing"
        return """
x"""
if A:
    def bare(): return 1
'''
EXPECTED = [
    (
        '@(\n    cached\n)\nasync def größe(self):\n    def inner(): "Do nothing"\n    return """\nx"""',
        "Return the size, in é.",
    ),
    ("def inner(): pass", "Do nothing"),
    ("def bare(): return 1", None),
]


def pairs(path, **options):
    return [(doc.text, doc._.summary) for doc in nlpfcis.read(path, **options)]


@pytest.mark.parametrize(
    "content",
    [
        CODE.encode(),
        CODE.encode("utf-8-sig"),
        CODE.replace("\n", "\r\n").encode(),
        CODE.replace("\n", "\r").encode(),
        f"# coding: latin-1\n{CODE}".encode("latin-1"),
    ],
)
def test_functions_and_their_summaries(content, tmp_path):
    (tmp_path / "a.py").write_bytes(content)
    assert pairs(tmp_path / "a.py") == EXPECTED


@pytest.mark.parametrize("suffix", ["jsonl", "spacy"])
def test_summaries_survive_conversion(suffix, tmp_path):
    (tmp_path / "a.py").write_text(CODE, "utf-8")
    nlpfcis.write(nlpfcis.read(tmp_path / "a.py"), tmp_path / f"a.{suffix}")
    assert pairs(tmp_path / f"a.{suffix}") == EXPECTED


@pytest.mark.parametrize(
    ("content", "line"),
    [(b"\n\nprint 1", 3), (b"\n\n'\xff'", 3), (b"\0", 1), (b"# coding: none", 1), (b"-" * 20_000 + b"1", 1)],
    ids=["python 2", "not utf-8", "binary", "unknown encoding", "too deep"],
)
def test_a_tree_goes_on_past_a_file_that_does_not_parse(content, line, tmp_path):
    (tmp_path / "a.py").write_bytes(content)
    (tmp_path / "b.py").write_text(CODE, "utf-8")
    (tmp_path / "c.png").write_bytes(b"\0")
    with pytest.warns(CorpusWarning, match=rf"a\.py, line {line}:"):
        assert pairs(tmp_path, format="python") == EXPECTED


@pytest.mark.parametrize(
    ("docstring", "expected"),
    [
        ("Use e.g. os.path. Then more.", "Use e.g. os.path."),
        ("No stop\n\nMore.", "No stop"),
        ("Add x\n:param x: a number.", "Add x"),
        ("Add x\nArgs:\n  x: a number.", "Add x"),
        ("Add x\nParameters\n----------\nx.", "Add x"),
        ("Make a\n:class:`~a.B` of `x`", "Make a a.B of x"),
        (">>> f()\n1", ""),
    ],
)
def test_first_sentence(docstring, expected):
    assert first_sentence(docstring) == expected


@given(
    st.text(),
    st.sampled_from(["\n\t\t{}\n\t\tx", " {}; x", "\n\t\t({}\n)  # why\n\t\tx", "\n\t\t{};\n\t\tx"]),
)
def test_only_the_docstring_is_taken_out(docstring, body):
    (function,) = find_functions("class A:\n\tdef é():" + body.format(repr(docstring)))
    assert ast.dump(ast.parse(function.without_docstring)) == ast.dump(ast.parse("def é(): x"))


def test_the_edinburgh_corpus(tmp_path):
    code, docstrings = tmp_path / "a.declbodies.valid", tmp_path / "a.desc.valid"
    code.write_text(
        "@d DCNL def f(x): DCNL  DCSP if x: DCNL DCSP  DCSP return 'a DCSP b'\n"
        "def g(: DCNL  DCSP pass\n"
        "def h(): DCNL  DCSP print 'a', 1L DCNL DCSP raise E, 'b'\n"
    )
    with pytest.raises(CorpusError, match="docstrings are missing"):
        pairs(code)
    docstrings.write_text("'Get the DCNL user\\'s name DCNL More'\n'Broken.'\n'Old. DCNL :param x: y'\n")
    with pytest.warns(CorpusWarning) as caught:
        assert pairs(tmp_path) == [
            ("@d\ndef f(x):\n\tif x:\n\t\treturn 'a b'", "Get the user's name"),
            ("def h():\n\tprint('a', 1)\n\traise E('b')", "Old."),
        ]
    assert any("line 2: skipped" in str(note.message) for note in caught)
    docstrings.write_text("'One.'\n")
    with pytest.raises(CorpusError, match="line 2: only one"):
        pairs(code)
