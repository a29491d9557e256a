"""A token and its entity tag a line, with a blank line after each sentence. Reads BIOES and BMES too."""

import re
from collections.abc import Iterable, Iterator
from itertools import count, groupby

from ..errors import CorpusError
from ..limits import check_document
from ..losses import CROSSED, TOKEN_LAYERS, Layer
from ..raw_text import is_chinese
from ..record import Mention, Record, uncrossed
from ..source import Source
from ..tags import TagError, from_tags, to_tags
from ..target import Target

DROPS = (*TOKEN_LAYERS, Layer.META, Layer.NESTED, Layer.COREFERENCE, Layer.SCORES, Layer.RELATIONS)
DOCUMENT_START = "-DOCSTART-"
Sentence = list[tuple[int, str]]


def split_line(line: str) -> list[str]:
    line = line.rstrip(" \t")
    if "\t" in line:
        return line.split("\t")
    # In files with a line a character, a space can be the token.
    return [" ", line.lstrip(" ")] if re.fullmatch(" +[^ ]+", line) else re.split(" +", line.lstrip(" "))


def read(source: Source) -> Iterator[Record]:
    """Each sentence is a document, until a -DOCSTART- line begins to group them."""
    ids = (f"{source.stem}-{number}" for number in count(1))
    document: list[Sentence] | None = None
    size = 0
    for paragraph in source.paragraphs():
        for is_start, lines in groupby(paragraph, key=lambda line: line[1].startswith(DOCUMENT_START)):
            if is_start:
                if document is not None:
                    yield _record(next(ids), document, source)
                document, size = [], 0
            elif document is None:
                yield _record(next(ids), [list(lines)], source)
            else:
                document.append(list(lines))
                size += len(document[-1])
                check_document(size, source.path, document[0][0][0])
    if document is not None:
        yield _record(next(ids), document, source)


def write(records: Iterable[Record], target: Target, *, bioes: bool = False) -> None:
    file = target.open(target.path)
    grouped = False
    for record in records:
        if bad := [
            text for text in (*record.tokens, *(m.label for m in record.flat_mentions())) if _unfit(text)
        ]:
            raise CorpusError(
                f"{bad[0]!r} in {record.id} cannot stand on a line of this format.", target.path
            )
        mentions = record.flat_mentions()
        tags = to_tags(mentions, len(record.tokens), bioes=bioes)
        starts = uncrossed(record.sentence_starts or [0], mentions)
        target.left_out[CROSSED] += len(record.sentence_starts or [0]) - len(starts)
        if grouped := grouped or len(starts) > 1 or not record.tokens:
            file.write(f"{DOCUMENT_START}\tO\n\n")
        for start, end in Record("", record.tokens, starts).sentences():
            file.write("".join(map("{}\t{}\n".format, record.tokens[start:end], tags[start:end])) + "\n")


def _unfit(text: str) -> bool:
    return "\t" in text or "\n" in text or "\r" in text or text.startswith(DOCUMENT_START)


def _record(doc_id: str, sentences: list[Sentence], source: Source) -> Record:
    rows: list[list[str]] = []
    starts: list[int] = []
    mentions: list[Mention] = []
    for lines in sentences:
        starts.append(first := len(rows))
        rows += (split_line(line) for _, line in lines)
        width = max(2, len(rows[0]))
        for (number, _), row in zip(lines, rows[first:], strict=True):
            if len(row) != width or not row[0]:
                cause = f"expected {width} fields, from the token to its entity tag, but found {row}."
                raise CorpusError(cause, source.path, number)
        try:
            found = from_tags([row[-1] for row in rows[first:]])
        except TagError as error:
            raise CorpusError(f"{error}.", source.path, lines[error.position][0]) from None
        mentions += (Mention(first + start, first + end, label) for start, end, label, *_ in found)
    tokens, *middle = [list(column) for column in zip(*rows, strict=True)][:-1] or [[]]
    record = Record(doc_id, tokens, starts, mentions=mentions)
    # Some files number each sentence's tokens in their first field.
    if middle and tokens == record.token_ids() and all(middle[0]):
        record.tokens = tokens = middle.pop(0)
    # CoNLL-2003 has the POS tag second and the chunk third.
    if middle:
        record.set_pos(middle[0])
    record.extra = {f"column{number}": column for number, column in enumerate(middle[1:], 3)}
    if tokens and max(map(len, tokens)) == 1 and is_chinese("".join(tokens)):
        record.spacing = [""] * len(tokens)
    return record
