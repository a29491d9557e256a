"""PubTator: a title, an abstract, mentions with concept ids, and relations between concepts."""

import re
from collections.abc import Iterator
from itertools import groupby

from ..errors import CorpusError
from ..raw_text import check_quote, check_span, from_text
from ..record import Mention, Record, Relation
from ..source import Source

TEXT_LINE = re.compile(r"([^|\t]+)\|[ta]\|(.*)")
_NO_CONCEPT = ("-1", "-")


def read(source: Source) -> Iterator[Record]:
    for doc_id, lines, kinds in source.excerpts or (excerpt for excerpt, _ in excerpts(source)):
        record = _record(doc_id, lines, source)
        record.mentions = record.mentions if True in kinds else None
        record.relations = record.relations if kinds == {True, False} else None
        yield record


def excerpts(source: Source) -> Iterator[tuple[tuple[str, list[tuple[int, str]], set[bool]], int]]:
    """Each document's id and lines and the kinds of annotation in the file, and its length."""
    # A file of bare abstracts is not annotated, whereas one abstract among others may have nothing in it.
    kinds = {line.split("\t")[1].isdecimal() for _, line in source.lines() if "\t" in line.partition("|")[0]}
    for paragraph in source.paragraphs():
        for doc_id, lines in groupby(paragraph, key=lambda line: re.split(r"[|\t]", line[1], maxsplit=1)[0]):
            own = list(lines)
            yield (doc_id, own, kinds), sum(len(line) for _, line in own)


def _record(doc_id: str, lines: list[tuple[int, str]], source: Source) -> Record:
    # Offsets count one character between the title and the abstract.
    text = "\n".join(found[2] for _, line in lines if (found := TEXT_LINE.fullmatch(line)))
    spans: list[Mention] = []
    relations = []
    further = 0
    for number, line in lines:
        if TEXT_LINE.fullmatch(line):
            continue
        fields = line.rstrip("\t").split("\t")[1:]
        try:
            if len(fields) >= 4 and fields[0].isdecimal():
                quote, label, concepts, *rest = *fields[2:], ""
                span = Mention(int(fields[0]), int(fields[1]), label)
                check_span(text, span)
                # PubTator blanks the quotation marks in a mention's text.
                check_quote(text.replace('"', " "), span.start, span.end, quote.replace('"', " "))
                # "heart and lung failure" is one span and two concepts.
                ids = ["" if concept in _NO_CONCEPT else concept for concept in concepts.split("|")]
                spans += (span._replace(entity=concept) for concept in dict.fromkeys(ids))
            elif len(fields) >= 3 and not fields[0].isdecimal():
                label, head, tail, *rest = fields
                relations.append(Relation(head, tail, label))
            else:
                raise ValueError("this is not a title, an abstract, a mention or a relation")
        except ValueError as error:
            raise CorpusError(f"{error}.", source.path, number) from None
        further += any(rest)
    record = from_text(doc_id, text, source.splitter(), spans)
    entities = record.entities()
    record.relations = [r for r in relations if r.head in entities and r.tail in entities]
    record.unread = {
        "relations of a concept that has no mention": len(relations) - len(record.relations),
        "fields after a concept id": further,
    }
    return record
