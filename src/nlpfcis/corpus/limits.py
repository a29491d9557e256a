"""The sizes past which a file is refused, as it would exhaust memory. No real document comes near them."""

from pathlib import Path

from .errors import CorpusError

LINE_CHARACTERS = 10_000_000
TEXT_CHARACTERS = 20_000_000
DOCUMENT_TOKENS = 5_000_000
JSON_CHARACTERS = 250_000_000
JSON_DEPTH = 100


def check_line(characters: int, path: Path, line: int) -> None:
    if characters > LINE_CHARACTERS:
        raise CorpusError(
            f"this line is over the limit of {LINE_CHARACTERS:,} characters. Are its line ends lost?",
            path,
            line,
        )


def check_text(characters: int, path: Path | None = None) -> None:
    if characters > TEXT_CHARACTERS:
        raise CorpusError(
            f"the text is over the limit of {TEXT_CHARACTERS:,} characters a document. Split it up.", path
        )


def check_document(tokens: int, path: Path | None = None, line: int | None = None) -> None:
    if tokens > DOCUMENT_TOKENS:
        raise CorpusError(
            f"the document is over the limit of {DOCUMENT_TOKENS:,} tokens or rows. Split it up.", path, line
        )


def check_json(characters: int, path: Path, line: int) -> None:
    if characters > JSON_CHARACTERS:
        raise CorpusError(
            f"this JSON object is over the limit of {JSON_CHARACTERS:,} characters. "
            "Give each document an object of its own.",
            path,
            line,
        )


def is_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(JSON_DEPTH):
        level = [
            inner
            for outer in level
            for inner in (outer.values() if isinstance(outer, dict) else outer)  # type: ignore[attr-defined]
            if isinstance(inner, dict | list)
        ]
        if not level:
            return False
    return True
