"""Reading one input."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from ..corpus.detect import detect
from ..corpus.errors import CorpusError, NotACorpusError, counted, warn
from ..corpus.record import Record
from .formats import module
from .inputs import Input

if TYPE_CHECKING:
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

    from ..corpus.tables.coded import Batch


def format_of(item: Input) -> str | None:
    """None for a file in a folder that is no corpus, which is passed over."""
    try:
        item.format = item.format or detect(item.source)
    except NotACorpusError as error:
        if item.folder is None:
            raise
        warn(item.source.path, f"passed over: {error.cause}")
    return item.format


def read_records(item: Input) -> Iterator[Record]:
    if (name := format_of(item)) is None:
        return
    unread: Counter[str] = Counter()
    try:
        for record in module(name).read(item.source):
            unread.update(record.unread)
            record.unread = {}
            yield record
    except CorpusError as error:
        if error.path is None:
            raise CorpusError(error.cause, item.source.path) from None
        raise
    if +unread:
        warn(item.source.path, f"not read: {counted(unread)}.")


def read_in_bulk(item: Input) -> Iterator["Record | Batch"]:
    """Coded batches for as long as the input is a clean table, and Records from there on."""
    from ..corpus.tables.coded import IrregularError, read_coded

    done = 0
    if format_of(item) == "tsv":
        with suppress(IrregularError):
            for batch in read_coded(item.source):
                done += len(batch.documents)
                yield batch
            return
    if item.format:
        yield from islice(read_records(item), done, None)


def read_docs(item: Input, vocab: "Vocab") -> Iterator["Doc"]:
    from ..annotations import coded, docbin, to_doc

    if (name := format_of(item)) == "spacy":
        # Not by way of Records, which hold only part of what a Doc can.
        yield from docbin.read_docs(item.source, vocab)
    elif name:
        for part in read_in_bulk(item):
            yield from [to_doc(part, vocab)] if isinstance(part, Record) else coded.to_docs(part, vocab)
