"""Telling a file's format from its content."""

import re
from collections.abc import Callable
from pathlib import Path
from zipfile import ZipFile

from .errors import CorpusError, NotACorpusError, damage_reported, warn
from .formats import bio, edinburgh, pubtator
from .grid import HEADER_LINES, find_header
from .json_files import Json, objects
from .source import Source
from .tables.columns import ENTITIES, RELATIONS, TOKENS
from .tags import TAG

_SAMPLE = 1 << 16
_ZLIB = (b"x\x01", b"x\x9c", b"x\xda")
# JSON under a comment or a code fence is still JSON, and gets that format's error.
_JSON_START = re.compile(r'\s*(?:(?:#|//|```).*\n\s*)?(?:\[\s*)?\{\s*"')
_JSON: dict[str, Callable[[Json], object]] = {
    "ccks": lambda data: "originalText" in data,
    "docred": lambda data: "sents" in data and "text" not in data,
    "dygie": lambda data: "sentences" in data and "text" not in data,
    "s2orc": lambda data: data.keys() & {"pdf_parse", "latex_parse", "jats_parse", "body_text"},
    "label-studio": lambda data: isinstance(data.get("data"), dict) and "text" not in data,
    "squad": lambda data: isinstance(data.get("data"), list) and "text" not in data,
    "cluener": lambda data: "text" in data and isinstance(data.get("label"), dict),
    "jsonl": lambda data: data.keys() & {"text", "tokens"},
}


def detect(source: Source) -> str:
    path = source.path
    if path.suffix.lower() == ".py":
        return "python"
    with path.open("rb") as binary:
        magic = binary.read(4)
    if magic == b"PAR1":
        return "parquet"
    if magic == b"PK\x03\x04":
        return _zip_format(path)
    if magic.startswith(_ZLIB):
        return "spacy"
    if path.suffix == ".ann" or (path.suffix == ".txt" and path.with_suffix(".ann").is_file()):
        return "brat"
    with source.open() as file:
        sample = file.read(_SAMPLE)
    if "\0" in sample:
        raise CorpusError("this is not text. If it is UTF-16, say so with --encoding.", path)
    if '<meta name="generator" content="nlpfcis">' in sample[:200]:
        raise NotACorpusError("this is a report that nlpfcis wrote.", path)
    if not sample.strip() and not path.name.lower().removesuffix(".gz").endswith(".txt"):
        warn(path, "the file is empty.")
        return "jsonl"
    if _JSON_START.match(sample) or re.fullmatch(r"\s*\[\s*\]\s*", sample):
        return _json_format(source)
    if edinburgh.fits(path, sample):
        return "edinburgh"
    lines = sample.split("\n")
    if source.columns or find_header(lines, "token", TOKENS):
        return "tsv"
    return _line_format(source, lines[: -1 if len(sample) == _SAMPLE and lines[1:] else None])


def _zip_format(path: Path) -> str:
    with damage_reported("zip archive", path), ZipFile(path) as archive:
        if any(name.startswith("xl/") for name in archive.namelist()):
            return "xlsx"
    raise NotACorpusError("this is an archive or an office document. Unpack it, or save it as text.", path)


def _json_format(source: Source) -> str:
    for _, first, _ in objects(source):
        for name, fits in _JSON.items():
            if fits(first):
                return name
        raise NotACorpusError(
            f"no format that nlpfcis reads has the JSON fields {', '.join([*first][:6])}.", source.path
        )
    return "jsonl"


def _line_format(source: Source, lines: list[str]) -> str:
    filled = [line for line in lines if line.strip()][: 4 * HEADER_LINES]
    if find_header(lines, "eid", ("id", "sid", "eid", "entity", "type")):
        raise NotACorpusError(
            "an .ent table has no offsets, so it is not a corpus. Read its .pos table.", source.path
        )
    if find_header(lines, "start", ENTITIES) or find_header(lines, "head", RELATIONS):
        raise NotACorpusError(
            "this table has no tokens. It is read along with the token table beside it.", source.path
        )
    if any(pubtator.TEXT_LINE.match(line) for line in filled[:1]):
        return "pubtator"
    words = [line for line in filled if not line.startswith("#")]
    if _most(words, lambda line: line.count("\t") == 9 and line[0].isdigit()):
        return "conllu"
    # A line of prose may end in "U-Net" too, but then has many fields.
    rows = [row for row in map(bio.split_line, filled) if len(row) > 1 and TAG.fullmatch(row[-1])]
    if len(rows) > len(filled) / 2 and (len(rows[0]) == 2 or any(row[-1] == "O" for row in rows)):
        return "bio"
    # Read as prose, a table would give a wrong result without a word.
    for delimiter in "\t,;":
        if len(filled) > 2 and _most(filled, lambda line, d=delimiter: _is_row(line, d, filled[-1].count(d))):
            raise CorpusError(
                "this looks like a table, but no header names a token column. Name the columns, "
                "as in --columns token,pos,lemma, or read it as prose with --from text.",
                source.path,
            )
    return "text"


def _is_row(line: str, delimiter: str, count: int) -> bool:
    inner = line.strip().strip(delimiter)
    return (
        delimiter in inner
        and line.count(delimiter) == count
        and (delimiter == "\t" or f"{delimiter} " not in inner)
    )


def _most(lines: list[str], test: Callable[..., object]) -> bool:
    return sum(bool(test(line)) for line in lines) > len(lines) / 2
