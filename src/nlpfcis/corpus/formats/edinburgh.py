"""The code-docstring corpus (Miceli Barone and Sennrich, 2017): a function a line, docstrings beside them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from ..errors import CorpusError, NotACorpusError, warn
from ..functions import Function, find_functions
from ..record import Record
from ..source import Source

_CODE = "declbodies"
_DOCSTRINGS = ("descriptions", "desc")
_FIRST_LINE = re.compile(r"(?:@|def ).* DCNL ")
# The corpus was printed from syntax trees, so each of Python 2's forms has one spelling.
_PYTHON_2 = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in [
        (r"^(\t+)print >>([^,\n]+),? ?(.*?),?$", r"\1print(\2, \3)"),
        (r"^(\t+)(print|exec) (.*)$", r"\1\2(\3)"),
        (r"^(\t+)raise ([\w.]+), (.*)$", r"\1raise \2(\3)"),
        (r"\b(\d+)L\b", r"\1"),
        (r"`([^`\n]+)`", r"repr(\1)"),
        (r"\b(async|await|nonlocal)\b", r"\1_"),
    ]
]


def fits(path: Path, sample: str) -> bool:
    if sample.startswith(("'", '"')):
        for name in _DOCSTRINGS:
            if name in path.name and (code := path.with_name(path.name.replace(name, _CODE))).is_file():
                raise NotACorpusError(f"these docstrings are read along with {code.name}.", path)
    return bool(_FIRST_LINE.match(sample))


def read(source: Source) -> Iterator[Record]:
    beside = replace(source, path=_docstring_file(source.path))
    for code, docstring in zip_longest(_filled(source), _filled(beside)):
        if code is None or docstring is None or code[0] != docstring[0]:
            line = min(pair[0] for pair in (code, docstring) if pair)
            raise CorpusError(
                f"only one of this file and {beside.path.name} has this line.", source.path, line
            )
        try:
            function = _function(code[1])
        except SyntaxError as error:
            warn(None, f"{source.path}, line {code[0]}: skipped, as it does not parse: {error.msg}.")
            continue
        # The corpus has lost its docstrings' blank lines, so a capital stands for a new paragraph.
        text = re.sub(r" DCNL (?=[A-Z][a-z])", "\n\n", docstring[1].strip()[1:-1]).replace(" DCNL ", "\n")
        text = re.sub(r"\\(['\"\\])", r"\1", text)
        yield function._replace(docstring=text, line=code[0]).record(f"{source.stem}-{code[0]}")


def _filled(source: Source) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in source.lines() if line.strip())


def docstring_files(path: Path) -> list[Path]:
    """Where the docstrings of this code may be."""
    return [path.with_name(path.name.replace(_CODE, name)) for name in _DOCSTRINGS if _CODE in path.name]


def _docstring_file(path: Path) -> Path:
    for beside in docstring_files(path):
        if beside.is_file():
            return beside
    raise CorpusError(
        f'its docstrings are missing. They belong in a file with "desc" where its name has "{_CODE}".', path
    )


def _function(line: str) -> Function:
    rows = (re.sub(r"^(?: *DCSP )+", _tabs, row) for row in line.strip().split(" DCNL "))
    text = "\n".join(rows).replace(" DCSP ", " ")
    try:
        functions = list(find_functions(text))
    except SyntaxError:
        for pattern, replacement in _PYTHON_2:
            text = pattern.sub(replacement, text)
        functions = list(find_functions(text))
    if not functions:
        raise SyntaxError("there is no function")
    return functions[0]


def _tabs(indent: re.Match[str]) -> str:
    return "\t" * indent[0].count("DCSP")
