"""A function's control-flow graph, with a node for each statement, `except` clause and `case`."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...corpus.functions import Definition

# A label and a statement, or None for leaving the function.
Edge = tuple[str, ast.AST | None]
Graph = dict[ast.AST, list[Edge]]
LABELS = (
    "entry", "next", "true", "false", "loop", "break", "continue", "return", "raise", "except", "with",
    "body", "unreachable",
)  # fmt: skip
_JUMPS: dict[type, str] = {
    ast.Break: "break",
    ast.Continue: "continue",
    ast.Return: "return",
    ast.Raise: "raise",
}


@dataclass
class _Target:
    node: ast.AST | None
    is_used: bool = False


Targets = dict[str, _Target]
# Yields the tasks for its inner blocks. Each `elif` nests, so plain recursion would run out of stack.
Task = Iterator["Task"]


def control_flow(function: Definition) -> Graph:
    """Each statement's edges. An exception that no `raise` or `assert` spells out leaves from the `try`."""
    graph: Graph = {}
    tasks = [_block(graph, [function], [], {})]
    while tasks:
        if (inner := next(tasks[-1], None)) is None:
            tasks.pop()
        else:
            tasks.append(inner)
    return graph


def depth_first(graph: Graph) -> Iterator[tuple[str, ast.AST]]:
    """Every statement once, with the label of the edge that first reaches it."""
    seen: set[ast.AST] = set()
    for root in graph:
        pending: list[Edge] = [("unreachable" if seen else "entry", root)]
        while pending:
            label, node = pending.pop()
            if node is not None and node not in seen:
                seen.add(node)
                yield label, node
                pending += graph[node][::-1]


def _block(graph: Graph, block: Sequence[ast.AST], after: list[Edge], targets: Targets) -> Task:
    for index, node in enumerate(block, 1):
        yield _statement(graph, node, [("next", block[index])] if index < len(block) else after, targets)


def _statement(graph: Graph, node: ast.AST, after: list[Edge], targets: Targets) -> Task:
    if isinstance(node, Definition | ast.ClassDef):
        graph[node] = [("body", node.body[0]), *after]
        yield _block(graph, node.body, [("return", None)], {})
    elif isinstance(node, ast.If):
        graph[node] = [("true", node.body[0]), *_into("false", node.orelse, after)]
        yield _block(graph, node.body, after, targets)
        yield _block(graph, node.orelse, after, targets)
    elif isinstance(node, ast.For | ast.AsyncFor | ast.While):
        is_endless = isinstance(node, ast.While) and isinstance(node.test, ast.Constant) and node.test.value
        graph[node] = [("true", node.body[0]), *([] if is_endless else _into("false", node.orelse, after))]
        inner = targets | {"break": _Target(after[0][1]), "continue": _Target(node)}
        yield _block(graph, node.body, [("loop", node)], inner)
        yield _block(graph, node.orelse, after, targets)
    elif isinstance(node, ast.With | ast.AsyncWith):
        graph[node] = [("with", node.body[0])]
        yield _block(graph, node.body, after, targets)
    elif isinstance(node, ast.Match):
        graph[node] = [("next", node.cases[0])]
        yield _clauses(graph, node.cases, _into("false", [], after), after, targets)
    elif isinstance(node, ast.Try | ast.TryStar):
        yield _try(graph, node, after, targets)
    elif isinstance(node, ast.Assert):
        graph[node] = [*after, _jump("raise", targets)]
    else:
        graph[node] = [_jump(_JUMPS[type(node)], targets)] if type(node) in _JUMPS else after


def _try(graph: Graph, node: ast.Try | ast.TryStar, after: list[Edge], targets: Targets) -> Task:
    # Every way out leads through `finally`, and from its end to where it was going.
    inner = {label: _Target(node.finalbody[0]) for label in _JUMPS.values()} if node.finalbody else targets
    end: list[Edge] = [("next", node.finalbody[0])] if node.finalbody else after
    uncaught = [_jump("raise", inner)]
    graph[node] = [("next", node.body[0]), *_into("except", node.handlers, uncaught)]
    caught = inner | {"raise": _Target(node.handlers[0])} if node.handlers else inner
    yield _block(graph, node.body, [("next", node.orelse[0])] if node.orelse else end, caught)
    yield _clauses(graph, node.handlers, uncaught, end, inner)
    yield _block(graph, node.orelse, end, inner)
    if node.finalbody:
        resumed = [_jump(label, targets) for label, target in inner.items() if target.is_used]
        yield _block(graph, node.finalbody, [*dict.fromkeys(after + resumed)], targets)


def _clauses(
    graph: Graph,
    clauses: Sequence[ast.ExceptHandler | ast.match_case],
    unmatched: list[Edge],
    after: list[Edge],
    targets: Targets,
) -> Task:
    for index, clause in enumerate(clauses, 1):
        otherwise: list[Edge] = [("false", clauses[index])] if index < len(clauses) else unmatched
        graph[clause] = [("true", clause.body[0]), *([] if _always_matches(clause) else otherwise)]
        yield _block(graph, clause.body, after, targets)


def _always_matches(clause: ast.ExceptHandler | ast.match_case) -> bool:
    if isinstance(clause, ast.ExceptHandler):
        return clause.type is None
    return isinstance(clause.pattern, ast.MatchAs) and not clause.pattern.pattern and not clause.guard


def _into(label: str, block: Sequence[ast.AST], after: list[Edge]) -> list[Edge]:
    return [(label, block[0])] if block else [(label, node) for _, node in after]


def _jump(label: str, targets: Targets) -> Edge:
    target = targets.get(label, _Target(None))
    target.is_used = True
    return label, target.node
