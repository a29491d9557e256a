"""The functions in Python source, which is parsed and never run."""

import ast
import re
import tokenize
import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from .errors import CorpusError
from .raw_text import from_edges
from .record import Record
from .source import Source

Definition = ast.FunctionDef | ast.AsyncFunctionDef
# The fields that hold statements, in the order of the source.
BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")
_TOKEN = re.compile(r"\w+|\S")
# A blank line, a field such as ":param x:" or "Args:", a doctest, or a heading with its underline.
_PARAGRAPH_END = re.compile(
    r"\n\s*\n|^\s*(?:[:@]\w+[^\n:]*:(?!\S)|@\w+ |>>>|\.\. |.*\n\s*[-=~]{3,}\s*$"
    r"|(?:Arg(?:ument)?s|Param(?:eter)?s|Returns|Raises|Yields|Examples?|Notes?):)",
    re.MULTILINE,
)
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bcf)(?<!\bal)(?<!\.\.)[.!?](?= )")
_MARKUP = re.compile(r"(?::[\w:]+:)?`+~?")


class Function(NamedTuple):
    """line: that of the `def`; first_line: that of `text`, which has the decorators and is not indented."""

    name: str
    qualified_name: str
    line: int
    first_line: int
    text: str
    without_docstring: str
    docstring: str

    def record(self, doc_id: str) -> Record:
        edges = [match.span() for match in _TOKEN.finditer(self.without_docstring)]
        record = from_edges(doc_id, self.without_docstring, edges, None, None)
        record.meta = {"name": self.name, "line": self.line}
        if summary := first_sentence(self.docstring):
            record.meta["summary"] = summary
        return record


def parse(text: str) -> ast.Module:
    """Raises SyntaxError and nothing else."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(text)
        except (RecursionError, MemoryError):
            raise SyntaxError("the code is nested too deeply for Python") from None
        except ValueError as error:
            raise SyntaxError(str(error)) from None


def read_functions(source: Source) -> list[Function]:
    try:
        if source.encoding == "utf-8":
            with source.path.open("rb") as binary:
                source = replace(source, encoding=tokenize.detect_encoding(binary.readline)[0])
        with source.open() as file:
            return list(find_functions(file.read()))
    except (SyntaxError, LookupError) as error:
        cause, line = getattr(error, "msg", error), getattr(error, "lineno", None)
        raise CorpusError(f"skipped, as it does not parse: {cause}.", source.path, line or 1) from None


def find_functions(text: str) -> Iterator[Function]:
    """Methods and nested functions too, in the order of the source."""
    pending: list[tuple[ast.AST, str]] = [(parse(text), "")]
    lines = source_lines(text)
    while pending:
        node, prefix = pending.pop()
        if isinstance(node, Definition):
            yield _function(node, prefix, lines)
        if isinstance(node, Definition | ast.ClassDef):
            prefix += f"{node.name}."
        pending += [(child, prefix) for block in BLOCKS for child in getattr(node, block, ())][::-1]


def source_lines(text: str) -> list[bytes]:
    """As the parser counts them: its columns are bytes, and a form feed ends no line."""
    return text.encode().splitlines(keepends=True)


def first_sentence(docstring: str) -> str:
    """On one line, without reStructuredText's and Markdown's marks for code."""
    paragraph = _PARAGRAPH_END.split(docstring.strip(), maxsplit=1)[0]
    text = " ".join(_MARKUP.sub("", paragraph).split())
    end = _SENTENCE_END.search(text)
    # A docstring may spell out half of a surrogate pair, which no file can hold.
    return text[: end and end.end()].encode(errors="backslashreplace").decode()


def _function(node: Definition, prefix: str, lines: list[bytes]) -> Function:
    first = node.decorator_list[0].lineno if node.decorator_list else node.lineno
    while node.decorator_list and not lines[first - 1].lstrip().startswith(b"@"):
        first -= 1
    own = lines[first - 1 : node.end_lineno]
    own[-1] = own[-1][: node.end_col_offset]
    indent = own[0][: len(own[0]) - len(own[0].lstrip())]
    bare = own
    if (docstring := ast.get_docstring(node)) is not None:
        string = node.body[0]
        start, end = string.lineno - first, (string.end_lineno or 0) - first
        rest = own[end][string.end_col_offset :].lstrip(b"; \t") if node.body[1:] else b"pass"
        left = own[start][: string.col_offset] + rest
        bare = [*own[:start], *([left] if left.strip() else []), *own[end + 1 :]]
    text, without = (b"".join(line.removeprefix(indent) for line in part).decode() for part in (own, bare))
    return Function(node.name, prefix + node.name, node.lineno, first, text, without, docstring or "")
