"""CoNLL-U. What a Record has no column for travels in further columns, so a file comes back byte for byte."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from typing import TypeVar

from ..errors import CorpusError
from ..limits import check_document
from ..losses import Layer
from ..record import Record
from ..source import Source
from ..tags import TagError, from_tags, to_tags
from ..target import Target, concatenate
from .conllu_fields import COLUMNS, format_misc, parse_misc

DROPS = (Layer.META, Layer.NESTED, Layer.COREFERENCE, Layer.SCORES, Layer.RELATIONS)
# The comments, multiword tokens and empty nodes before and after a word, as JSON lists of lines.
BEFORE, AFTER = "conllu.before", "conllu.after"
HEAD, ENHANCED, MISC = "conllu.head", "conllu.enhanced", "conllu.misc"
_NEW_DOCUMENT = re.compile(r"#\s*newdoc\b(?:\s*id\s*=\s*(.*\S))?")
_SENTENCE_ID = re.compile(r"#\s*sent_id\s*=\s*(.*\S)")
_OTHER_ID = re.compile(r"(\d{1,9})-(\d{1,9})|\d+\.\d+")
Lines = list[tuple[int, str]]
T = TypeVar("T")


def read(source: Source) -> Iterator[Record]:
    """Each sentence is a document, until a `# newdoc` comment begins to group them."""
    fallback_ids = (f"{source.stem}-{number}" for number in count(1))
    doc_id, size = "", 0
    document: list[Lines] = []
    for lines in source.paragraphs():
        comments = [line for _, line in lines if line[0] == "#"]
        if start := next(filter(None, map(_NEW_DOCUMENT.match, comments)), None):
            if document:
                yield _record(doc_id, document, source)
            doc_id, document, size = start[1] or next(fallback_ids), [lines], len(lines)
        elif document:
            document.append(lines)
            size += len(lines)
            check_document(size, source.path, document[0][0][0])
        else:
            named = next(filter(None, map(_SENTENCE_ID.match, comments)), None)
            yield _record(named[1] if named else next(fallback_ids), [lines], source)
    if document:
        yield _record(doc_id, document, source)


def write(records: Iterable[Record], target: Target) -> None:
    file = target.open(target.path)
    grouped = False
    for record in records:
        lost = (values for name, values in record.extra.items() if not name.startswith("conllu."))
        target.left_out[Layer.COLUMNS.value] += sum(map(bool, (value for values in lost for value in values)))
        target.left_out["documents without tokens"] += not record.tokens
        text = "".join(_sentences(record))
        opens = any(map(_NEW_DOCUMENT.match, text.partition("\n\n")[0].split("\n")))
        if text and not opens and (grouped or MISC not in record.extra):
            text, opens = f"# newdoc id = {' '.join(record.id.split())}\n{text}", True
        grouped |= opens
        file.write(text)


join = concatenate


def _record(doc_id: str, sentences: list[Lines], source: Source) -> Record:
    rows: list[list[str]] = []
    numbers, starts, heads = [], [], []
    before: dict[int, list[str]] = {}
    after: dict[int, list[str]] = {}
    # The first row, the last row and the fields of each multiword token.
    ranges: list[tuple[int, int, list[str]]] = []
    for lines in sentences:
        starts.append(first := len(rows))
        for number, line in lines:
            fields = line.split("\t")
            if line[0] != "#" and (len(fields) != 10 or "" in fields):
                cause = f"found {sum(map(bool, fields))} fields, but CoNLL-U has 10, separated by tabs."
                raise CorpusError(cause, source.path, number)
            if fields[0] == str(len(rows) - first + 1):
                rows.append(fields)
                numbers.append(number)
                continue
            if line[0] != "#":
                if not (other := _OTHER_ID.fullmatch(fields[0])):
                    cause = f"expected word {len(rows) - first + 1}, but found {fields[0]!r}."
                    raise CorpusError(cause, source.path, number)
                if other[1]:
                    ranges.append((first + int(other[1]) - 1, first + int(other[2]) - 1, fields))
            before.setdefault(len(rows), []).append(line)
        if first == len(rows):
            raise CorpusError(
                "this sentence has no words. Remove the blank line after it.", source.path, lines[0][0]
            )
        if len(rows) in before:
            after[len(rows) - 1] = before.pop(len(rows))
        for row in range(first, len(rows)):
            head = rows[row][6]
            if head != "_" and not (head.isdecimal() and len(head) < 10 and int(head) <= len(rows) - first):
                raise CorpusError(
                    f"the head {head!r} is not a word of this sentence.", source.path, numbers[row]
                )
            heads.append(row if head in ("_", "0") else first + int(head) - 1)

    columns = list(map(list, zip(*rows, strict=True)))
    record = Record(doc_id, columns[1], starts)
    for column in COLUMNS:
        raw = columns[column.place]
        values = _convert(column.parse, raw)
        setattr(record, column.name, values if any(values) else None)
        if _convert(column.format, values) != raw:
            record.extra[column.verbatim] = raw
    record.heads = heads if record.deps else None
    if _heads(record) != columns[6]:
        record.extra[HEAD] = columns[6]
    record.extra[MISC] = columns[9]
    if set(columns[8]) != {"_"}:
        record.extra[ENHANCED] = columns[8]
    for name, others in ((BEFORE, before), (AFTER, after)):
        if others:
            record.extra[name] = [""] * len(rows)
            for row, own in others.items():
                record.extra[name][row] = json.dumps(own, ensure_ascii=False)
    record.spacing, tags = map(list, zip(*_convert(parse_misc, columns[9]), strict=True))
    for first, last, fields in ranges:
        if 0 <= first <= last < len(rows):
            # "don't" is do + n't with nothing between, but "al" is a + el.
            if "".join(record.tokens[first : last + 1]) == fields[1]:
                record.spacing[first:last] = [""] * (last - first)
            record.spacing[last] = parse_misc(fields[9])[0]
    if any(tags):
        try:
            record.mentions = from_tags([tag or "O" for tag in tags])
        except TagError as error:
            raise CorpusError(f"{error}.", source.path, numbers[error.position]) from None
    return record


def _convert(function: Callable[[str], T], values: Sequence[str]) -> list[T]:
    return list(map({value: function(value) for value in set(values)}.__getitem__, values))


def _heads(record: Record) -> list[str]:
    if not record.heads or not record.deps:
        return ["_"] * len(record.tokens)
    return [
        "_" if not record.deps[row] else "0" if head == row else str(head - start + 1)
        for start, end in record.sentences()
        for row, head in enumerate(record.heads[start:end], start)
    ]


def _sentences(record: Record) -> Iterator[str]:
    empty = [""] * len(record.tokens)
    fields = {
        1: record.tokens,
        8: [value or "_" for value in record.extra.get(ENHANCED, empty)],
        9: _misc(record),
    }
    for column in COLUMNS:
        values = getattr(record, column.name) or empty
        fields[column.place] = [
            raw if raw and column.parse(raw) == value else column.format(value)
            for value, raw in zip(values, record.extra.get(column.verbatim, empty), strict=True)
        ]
    pairs = zip(_heads(record), record.extra.get(HEAD, empty), strict=True)
    fields[6] = [raw if raw and (head == "_" or (head, raw) == ("0", "_")) else head for head, raw in pairs]
    rows = ["\t".join(row) for row in zip(*(fields[index] for index in range(1, 10)), strict=True)]
    text, starts, ends = record.text()
    before, after = record.extra.get(BEFORE, empty), record.extra.get(AFTER, empty)
    for sid, (start, end) in zip(record.sentence_ids(), record.sentences(), strict=True):
        lines = []
        if not record.extra.get(MISC, empty)[start]:
            lines.append(f"# sent_id = {'_'.join(record.id.split())}-{sid}")
            lines.append(f"# text = {' '.join(text[starts[start] : ends[end - 1]].split())}")
        for number, row in enumerate(range(start, end), 1):
            if rows[row].count("\t") != 8 or "\n" in rows[row] or "\r" in rows[row]:
                raise CorpusError(
                    f"{record.tokens[row]!r} in {record.id} has a tab or a line end in a field."
                )
            lines += (*_lines(before[row]), f"{number}\t{rows[row]}", *_lines(after[row]))
        yield "\n".join(lines) + "\n\n"


def _lines(value: str) -> list[str]:
    try:
        return [str(line).encode().decode() for line in json.loads(value)] if value else []
    except (RecursionError, TypeError, ValueError):
        raise CorpusError(f"the columns {BEFORE} and {AFTER} must hold JSON lists, not {value!r}.") from None


def _misc(record: Record) -> list[str]:
    length = len(record.tokens)
    raw = record.extra.get(MISC, [""] * length)
    had = [parse_misc(misc)[1] for misc in raw]
    tags = [""] * length if record.all_mentions() is None else to_tags(record.flat_mentions(), length)
    # The file's own way of tagging stays as long as it says the same.
    if any(had) and to_tags(from_tags([tag or "O" for tag in had]), length) == tags:
        tags = had
    return [
        format_misc(misc or "_", None if misc else spacing, tag)
        for misc, spacing, tag in zip(raw, record.spacing or [" "] * length, tags, strict=True)
    ]
