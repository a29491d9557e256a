"""Imports point one way, as docs/architecture.md says. Those inside functions count too."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[1] / "src"
# A part may import itself and the parts in the rows above it.
ROWS = [
    {"corpus"},
    {"annotations", "layers"},
    {"files", "encoder"},
    {"components", "api"},
    {"training", "batch", "report", "pipelines"},
    {"cli"},
    {"__init__", "__main__"},
]
ROW_OF = {part: number for number, row in enumerate(ROWS) for part in row}
FORBIDDEN = {"corpus": {"spacy", "thinc", "torch", "transformers"}, "layers": {"spacy"}}
PARTS = {
    path.relative_to(SOURCE / "nlpfcis").parts[0].removesuffix(".py")
    for path in SOURCE.glob("nlpfcis/**/*.py")
}


def imports(source, package):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def is_allowed(part, name):
    library, _, rest = name.partition(".")
    if library != "nlpfcis":
        return library not in FORBIDDEN.get(part, ())
    other = rest.partition(".")[0]
    return other == part or ROW_OF.get(other, ROW_OF["__init__"]) < ROW_OF[part]


@pytest.mark.parametrize("part", sorted(PARTS))
def test_imports_point_up(part):
    assert part in ROW_OF, "Give the new part a row, here and in docs/architecture.md."
    wrong = [
        f"{path.relative_to(SOURCE)} imports {name}"
        for path in (*SOURCE.glob(f"nlpfcis/{part}.py"), *SOURCE.glob(f"nlpfcis/{part}/**/*.py"))
        for name in imports(path.read_text("utf-8"), ".".join(path.relative_to(SOURCE).parent.parts))
        if not is_allowed(part, name)
    ]
    assert wrong == []


@pytest.mark.parametrize(
    "source", ["from .. import cli", "def f():\n from ..files.inputs import Input", "import torch.nn"]
)
def test_a_wrong_import_is_noticed(source):
    assert [is_allowed("corpus", name) for name in imports(source, "nlpfcis.corpus")] == [False]
