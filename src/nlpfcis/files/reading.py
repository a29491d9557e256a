"""Reading one input."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from ..corpus.detect import detect
from ..corpus.errors import CorpusError, NotACorpusError, counted, warn
from ..corpus.limits import check_document
from ..corpus.record import Record
from .formats import module
from .inputs import Input

if TYPE_CHECKING:
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

    from ..corpus.tables.coded import Batch

# A smaller table is read before the shortcut has got going.
SHORTCUT_BYTES = 1 << 15


def format_of(item: Input) -> str | None:
    """None for a file in a folder that is no corpus, which is passed over."""
    try:
        item.format = item.format or detect(item.source)
    except NotACorpusError as error:
        if item.folder is None:
            raise
        warn(item.source.path, f"passed over: {error.cause}")
    return item.format


def read_records(item: Input, tally: Counter[str] | None = None) -> Iterator[Record]:
    """What was not read is added to `tally`, or without one told in a note."""
    if (name := format_of(item)) is None:
        return
    unread: Counter[str] = Counter() if tally is None else tally
    try:
        for record in module(name).read(item.source):
            check_document(len(record.tokens))
            unread.update(record.unread)
            record.unread = {}
            yield record
    except CorpusError as error:
        if error.path is None:
            raise CorpusError(error.cause, item.source.path) from None
        raise
    if tally is None:
        report_unread(item, unread)


def report_unread(item: Input, unread: Counter[str]) -> None:
    if +unread:
        warn(item.source.path, f"not read: {counted(unread)}.")


def read_in_bulk(item: Input, chunk_bytes: int | None = None) -> Iterator["Record | Batch"]:
    """Coded batches for as long as the input is a clean table, and Records from there on."""
    done = 0
    if format_of(item) == "tsv" and item.source.path.stat().st_size >= SHORTCUT_BYTES:
        from ..corpus.tables.coded import IrregularError, read_coded

        with suppress(IrregularError):
            for batch in read_coded(item.source, chunk_bytes):
                done += len(batch.documents)
                yield batch
            return
    if item.format:
        yield from islice(read_records(item), done, None)


def read_docs(item: Input, vocab: "Vocab") -> Iterator["Doc"]:
    from ..annotations import docbin

    if (name := format_of(item)) == "spacy":
        # Not by way of Records, which hold only part of what a Doc can.
        yield from docbin.read_docs(item.source, vocab)
    elif name:
        for part in read_in_bulk(item):
            yield from docs_of(part, vocab)


def docs_of(part: "Record | Batch", vocab: "Vocab") -> Iterable["Doc"]:
    from ..annotations import coded, to_doc

    return [to_doc(part, vocab)] if isinstance(part, Record) else coded.to_docs(part, vocab)
