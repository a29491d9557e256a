import ast
import inspect
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlpfcis.components.code_summarizer.flow import control_flow, depth_first
from nlpfcis.components.code_summarizer.views import MARKS, make_views
from nlpfcis.components.code_summarizer.words import code_words, comment_words, join_comment, usual_spellings
from nlpfcis.corpus.functions import find_functions

VIEWS = ["text", "ast", "cfg"]


def words(code, views=VIEWS):
    return [[" ".join(statement.words) for statement in view] for view in make_views(code, views)]


def edges(code):
    """By line, with 0 for leaving the function."""

    def line(node):
        return getattr(node, "pattern", node).lineno if node else 0

    graph = control_flow(ast.parse(inspect.cleandoc(code)).body[0])
    return {line(node): " ".join(f"{label}:{line(to)}" for label, to in out) for node, out in graph.items()}


def test_the_three_views():
    assert words("@cache\nasync def getURL(é):\n    if é: return 'a_b'  # why\n    f(1)") == [
        ["@ cache async def get url getURL ( é", "if é", 'return " a b', "f ( 1"],
        [
            "<depth 0> <AsyncFunctionDef> get url é cache",
            "<depth 1> <If> é",
            "<depth 2> <Return> str",
            "<depth 1> <Expr> <Call> f int",
        ],
        [
            "<from entry> cache async def get url é <to body>",
            "<from body> if é <to true> <to false>",
            "<from true> return a b <to return>",
            "<from false> f <to return>",
        ],
    ]


@pytest.mark.parametrize(
    "shape",
    ["def f():{}\n    return 1", "def f():\n  class A:{}\n    x = 1", "def f():\n  def g():{}\n    pass"],
)
def test_no_view_shows_a_docstring(shape):
    assert words(shape.format('\n    """Secret\n    words."""')) == words(shape.format(""))


def test_a_docstring_alone_is_an_empty_body():
    assert words('def f(): "Secret"') == words("def f(): pass")


def test_indentation_and_line_ends_change_nothing():
    code = "def f(self):\n    return (\n        1\n    )\n"
    assert make_views(textwrap.indent(code, "    ").replace("\n", "\r\n"), VIEWS) == make_views(code, VIEWS)


@pytest.mark.parametrize("code", ["", "x = 1", "def f(:", "def f(): pass\ndef g(): pass", "\0", "\ud800"])
def test_anything_but_one_function_is_refused(code):
    with pytest.raises(SyntaxError):
        make_views(code, VIEWS)


def test_loops():
    assert edges("""
        def f():
            for x in y:
                if x:
                    continue
                while True:
                    break
                z()
            else:
                a()
            return
    """) == {
        1: "body:2", 2: "true:3 false:9", 3: "true:4 false:5", 4: "continue:2", 5: "true:6", 6: "break:7",
        7: "loop:2", 9: "next:10", 10: "return:0",
    }  # fmt: skip


def test_jumps_go_through_finally():
    assert edges("""
        def f():
            try:
                with a:
                    raise E
            except E:
                return 1
            else:
                b()
            finally:
                c()
            d()
    """) == {
        1: "body:2", 2: "next:3 except:5", 3: "with:4", 4: "raise:5", 5: "true:6 raise:10", 6: "return:10",
        8: "next:10", 10: "next:11 return:0 raise:0", 11: "return:0",
    }  # fmt: skip


def test_match():
    assert edges("""
        def f():
            match x:
                case 1:
                    a()
                case _:
                    assert b
            c()
    """) == {
        1: "body:2", 2: "next:3", 3: "true:4 false:5", 4: "next:7", 5: "true:6",
        6: "next:7 raise:0", 7: "return:0",
    }  # fmt: skip


def test_the_order_is_depth_first_and_keeps_dead_code():
    function = ast.parse("def f():\n if a:\n  b\n else:\n  c\n return\n d").body[0]
    order = [(label, node.lineno) for label, node in depth_first(control_flow(function))]
    assert order == [("entry", 1), ("body", 2), ("true", 3), ("next", 6), ("false", 5), ("unreachable", 7)]


SHAPES = [
    "if a:\n{}\nelse:\n{}",
    "while a:\n{}\nelse:\n{}",
    "async for a in b:\n{}",
    "with a as b:\n{}",
    "try:\n{}\nexcept* E:\n{}",
    "try:\n{}\nfinally:\n{}",
    "@d\ndef g():\n{}",
    "class A:\n{}",
]
BLOCKS = st.recursive(
    st.sampled_from(["x = '''\né'''", "return", "break", "continue", "raise", "a; b", "...", "()", "_"]),
    lambda inner: st.builds(
        lambda shape, a, b, after: (
            shape.format(textwrap.indent(a, " "), textwrap.indent(b, " ")) + "\n" + after
        ),
        st.sampled_from(SHAPES),
        *[inner] * 3,
    ),
    max_leaves=12,
)


@given(BLOCKS)
def test_every_view_has_every_statement_once(block):
    for function in find_functions("def f():\n" + textwrap.indent(block, " ")):
        nodes = [n for n in ast.walk(ast.parse(function.text)) if isinstance(n, ast.stmt | ast.ExceptHandler)]
        for view in make_views(function.text, VIEWS):
            assert sorted(statement.line for statement in view) == sorted(node.lineno for node in nodes)
            assert all(statement.words for statement in view)
            assert {word for statement in view for word in statement.words if word[0] == "<"} <= set(MARKS)


def test_long_chains_need_no_recursion():
    code = "def f(x):\n if x: y = " + "+".join("x" * 1200) + "\n" + " elif x:\n  y()\n" * 1000
    assert [len(view) for view in make_views(code, VIEWS)] == [2003] * 3


def test_a_comment_spells_identifiers_as_the_code_does():
    comment = (
        "Return the URL of max_len or getHTTPHeader (e.g. 'a b'), if it doesn't hold the user's built-in f()."
    )
    assert {"max_len", "getHTTPHeader"} <= {*comment_words(comment)} & {*code_words("getHTTPHeader(max_len)")}
    assert join_comment(comment_words(comment), usual_spellings([comment] * 2)) == comment
