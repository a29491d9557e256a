"""Cutting a large file between its documents. The cuts depend on nothing but the file and the size."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import TYPE_CHECKING, Any

from ..corpus import json_files
from ..corpus.formats import pubtator
from ..corpus.grouping import fill
from ..corpus.record import Record
from ..files.inputs import Input
from ..files.reading import docs_of, read_docs, read_in_bulk, read_records
from .plan import TOKEN_BYTES

if TYPE_CHECKING:
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

# These are cut without being parsed, which leaves the tokenizing to the workers.
EXCERPTS: dict[Any, Any] = {
    **dict.fromkeys(
        ("jsonl", "docred", "dygie", "ccks", "cluener", "s2orc", "label-studio"), json_files.excerpts
    ),
    "pubtator": pubtator.excerpts,
}
CUTTABLE = (*EXCERPTS, "tsv", "parquet", "xlsx", "conllu", "bio", "bioes", "spacy")
# What a document costs beyond its tokens, in tokens.
_DOCUMENT = 10


@dataclass
class Piece:
    """Some documents of one input: excerpts, Records, a coded batch, or the bytes of a DocBin."""

    content: Any

    @property
    def is_coded(self) -> bool:
        return hasattr(self.content, "documents")

    def records(self, item: Input, unread: Counter[str]) -> Iterable[Record]:
        if item.format in EXCERPTS:
            return read_records(replace(item, source=replace(item.source, excerpts=self.content)), unread)
        return self.content.records() if self.is_coded else self.content

    def docs(self, item: Input, unread: Counter[str], vocab: "Vocab") -> Iterable["Doc"]:
        from ..annotations import docbin

        if item.format == "spacy":
            return docbin.from_bytes(self.content, vocab)
        parts = [self.content] if self.is_coded else self.records(item, unread)
        return (doc for part in parts for doc in docs_of(part, vocab))


def cut(item: Input, tokens: int) -> Iterator[Piece]:
    """Pieces of about so many tokens, or of one longer document."""
    if item.format in EXCERPTS:
        yield from map(Piece, fill(EXCERPTS[item.format](item.source), tokens * TOKEN_BYTES["text"]))
    elif item.format == "spacy":
        from spacy.vocab import Vocab

        from ..annotations import docbin

        for docs in fill(((doc, len(doc) + _DOCUMENT) for doc in read_docs(item, Vocab())), tokens):
            yield Piece(docbin.to_bytes(docs, Counter()))
    else:
        parts: Iterator[Any] = read_in_bulk(item, tokens * TOKEN_BYTES["tsv"])
        for are_records, run in groupby(parts, key=lambda part: isinstance(part, Record)):
            if are_records:
                yield from map(Piece, fill(((one, len(one.tokens) + _DOCUMENT) for one in run), tokens))
            else:
                yield from map(Piece, run)
