"""A Record as it is shown."""

from dataclasses import replace
from itertools import pairwise
from unicodedata import east_asian_width

from ..corpus.raw_text import is_chinese
from ..corpus.record import Record


def with_spacing(record: Record) -> Record:
    """Chinese from a table that has no spacing is still shown without spaces."""
    if record.spacing is not None or not is_chinese("".join(record.tokens[:5000])):
        return record

    def joins(one: str, other: str) -> bool:
        return len(one + other) == 2 or any(
            east_asian_width(char) in ("W", "F") for char in one[-1:] + other[:1]
        )

    return replace(record, spacing=["" if joins(*pair) else " " for pair in pairwise(record.tokens)] + [""])


def beginning(record: Record, length: int) -> Record:
    """The first tokens, and the annotations that lie wholly within them."""
    mentions = [mention for mention in record.all_mentions() or () if mention.end <= length]
    entities = {mention.entity for mention in mentions}
    starts = [start for start, _ in record.sentences() if start < length]
    whole = record.sentence_of(length)
    return Record(
        record.id,
        record.tokens[:length],
        starts,
        record.spacing and record.spacing[:length],
        record.indent,
        sids=record.sids and record.sids[: len(starts)],
        mentions=mentions,
        relations=[
            relation
            for relation in record.relations or ()
            if {relation.head, relation.tail} <= entities and all(at < whole for at in relation.evidence)
        ],
    )
