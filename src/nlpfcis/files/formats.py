"""The formats by name."""

from importlib import import_module
from pathlib import Path
from types import ModuleType

from ..corpus.errors import CorpusError

# Those that can be written, with their suffixes.
WRITABLE = {
    "tsv": ".tsv",
    "spacy": ".spacy",
    "conllu": ".conllu",
    "bio": ".bio",
    "bioes": ".bioes",
    "jsonl": ".jsonl",
    "docred": ".json",
    "squad": ".json",
    "brat": ".ann",
    "label-studio": ".json",
    "parquet": ".parquet",
    "xlsx": ".xlsx",
    "graphml": ".graphml",
}
READABLE = (
    *(name for name in WRITABLE if name != "graphml"),
    "text",
    "dygie",
    "pubtator",
    "ccks",
    "cluener",
    "s2orc",
    "python",
    "edinburgh",
)
_NOT_COMPRESSIBLE = ("spacy", "brat", "parquet", "xlsx")


def module(name: str) -> ModuleType:
    if name == "spacy":
        return import_module("..annotations.docbin", __package__)
    return import_module(f"..corpus.formats.{name.replace('-', '_')}", __package__)


def check_readable(name: str) -> str:
    if name.lower() not in READABLE:
        raise CorpusError(f"Cannot read the format {name!r}. Choose from {', '.join(READABLE)}.")
    return name.lower()


def check_writable(name: str) -> str:
    if name.lower() not in WRITABLE:
        raise CorpusError(f"Cannot write the format {name!r}. Choose from {', '.join(WRITABLE)}.")
    return name.lower()


def format_to_write(path: Path, name: str | None) -> str:
    """The named format, or that of the suffix. Of the three that end in .json, that is DocRED's."""
    plain = path.name.lower().removesuffix(".gz")
    name = name or next((name for name, suffix in WRITABLE.items() if plain.endswith(suffix)), None)
    if name is None:
        raise CorpusError(f"the suffix names no format. Pass format=, one of {', '.join(WRITABLE)}.", path)
    if check_writable(name) in _NOT_COMPRESSIBLE and plain != path.name.lower():
        raise CorpusError(f"the format {name} cannot be gzipped.", path)
    return name.lower()
