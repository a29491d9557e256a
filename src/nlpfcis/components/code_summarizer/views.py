"""A function as three sequences of statements, each made of words. None has a docstring or a comment."""

import ast
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from ...corpus.functions import BLOCKS, Definition, parse, source_lines
from .flow import LABELS, control_flow, depth_first
from .words import code_words, name_parts

View = Literal["text", "ast", "cfg"]
# These only say what a node's place or its name says already.
_SILENT = (ast.expr_context, ast.Name, ast.arg, ast.arguments, ast.withitem, ast.alias)
_NODE_MARKS = {
    kind: f"<{name}>"
    for name, kind in vars(ast).items()
    if isinstance(kind, type) and issubclass(kind, ast.AST) and not issubclass(kind, _SILENT)
}
_DEEPEST = 8
# Words that stand for structure, and that no code spells.
MARKS = (
    *_NODE_MARKS.values(),
    *(f"<{block}>" for block in BLOCKS),
    *(f"<depth {depth}>" for depth in range(_DEEPEST + 1)),
    *(mark for label in LABELS for mark in (f"<from {label}>", f"<to {label}>")),
)


class Statement(NamedTuple):
    """A simple statement, or the head of a compound one. `line` counts from 1, and `text` is its first."""

    line: int
    text: str
    words: list[str]


def make_views(code: str, views: Sequence[View]) -> list[list[Statement]]:
    """Raises SyntaxError unless `code` is one function."""
    function, lines = _parse_function(code)
    outline = list(_outline(function))
    text = {node: _head(node, lines) for node, _, _ in outline}

    def syntax_tree() -> Iterator[Statement]:
        for node, block, depth in outline:
            place = f"<depth {min(depth, _DEEPEST)}>" if block == "body" else f"<{block}>"
            yield text[node]._replace(words=[place, *_preorder(node)])

    def flow() -> Iterator[Statement]:
        graph = control_flow(function)
        for label, node in depth_first(graph):
            names = (word for word in text[node].words if word.isalpha() and word.islower())
            exits = (f"<to {label}>" for label, _ in graph[node] if label != "next")
            yield text[node]._replace(words=[f"<from {label}>", *names, *exits])

    makers: dict[str, Any] = {"text": text.values, "ast": syntax_tree, "cfg": flow}
    return [list(makers[view]()) for view in views]


def _parse_function(code: str) -> tuple[Definition, list[bytes]]:
    # A method cut from its class is still indented.
    is_indented = code.removesuffix(code.lstrip()).endswith((" ", "\t")) and bool(code.strip())
    body = parse("if 1:\n" * is_indented + code).body
    if is_indented and len(body) == 1 and isinstance(body[0], ast.If):
        body = ast.increment_lineno(body[0], -1).body
    if len(body) != 1 or not isinstance(body[0], Definition):
        raise SyntaxError("it must be one function")
    return body[0], source_lines(code)


def _outline(function: Definition) -> Iterator[tuple[Any, str, int]]:
    """Each statement in order, with its block's name and its depth. Takes the docstrings out of the tree."""
    pending: list[tuple[Any, str, int]] = [(function, "body", 0)]
    while pending:
        node, _, depth = entry = pending.pop()
        yield entry
        if isinstance(node, Definition | ast.ClassDef):
            nothing = ast.copy_location(ast.Pass(), node.body[0])
            node.body_start = _start(node.body[0])  # type: ignore[union-attr]
            node.body = [inner for inner in node.body if not _is_string(inner)] or [nothing]
        pending += [(inner, block, depth + 1) for block in BLOCKS for inner in getattr(node, block, ())][::-1]


def _is_string(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str)


def _start(node: Any) -> tuple[int, int]:
    """A line and a column. `case` and `@` have none of their own, so they get the start of the line."""
    if isinstance(node, ast.match_case):
        return node.pattern.lineno, 0
    if decorators := getattr(node, "decorator_list", None):
        return decorators[0].lineno, 0
    return node.lineno, node.col_offset


def _head(node: Any, lines: list[bytes]) -> Statement:
    first, start = _start(node)
    if isinstance(node, ast.Pass):
        return Statement(first, "pass", ["pass"])
    inner = getattr(node, "body", None) or getattr(node, "cases", None)
    last, end = (
        getattr(node, "body_start", _start(inner[0])) if inner else (node.end_lineno, node.end_col_offset)
    )
    own = lines[first - 1 : last]
    own[-1] = own[-1][:end]
    own[0] = own[0][start:]
    line = getattr(node, "lineno", first)
    words = code_words(b"".join(own).decode())
    return Statement(line, own[line - first].decode().strip(), words or ["..."])


def _preorder(statement: ast.AST) -> list[str]:
    words: list[str] = []
    pending: list[Any] = [statement]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            words += name_parts(node)
        elif isinstance(node, ast.Constant):
            words.append(type(node.value).__name__.lower())
        elif isinstance(node, list):
            pending += node[::-1]
        elif isinstance(node, ast.AST):
            if mark := _NODE_MARKS.get(type(node)):
                words.append(mark)
            skipped = BLOCKS if node is statement else ()
            pending += [getattr(node, field, None) for field in node._fields[::-1] if field not in skipped]
    return words
