"""DyGIE's JSON lines, as SciERC comes: spans count the document's tokens, ends inclusive."""

from collections.abc import Iterator
from itertools import chain

from ..json_files import Json, other_fields, parse_objects, sentence_record
from ..links import Link, add_links
from ..record import Mention, Record
from ..source import Source

# For a span that takes part in a cluster or relation but has no type of its own.
UNTYPED = "ENTITY"
_LAYERS = ("ner", "clusters", "relations")


def read(source: Source) -> Iterator[Record]:
    return parse_objects(source, _parse)


def _parse(data: Json, fallback_id: str) -> Record:
    record = sentence_record(data.get("doc_key", fallback_id), data["sentences"])
    record.meta = other_fields(data, ("doc_key", "sentences", *_LAYERS))
    if data.keys().isdisjoint(_LAYERS):
        return record
    mentions = [Mention(start, last + 1, label) for start, last, label in chain(*data.get("ner", ()))]
    positions = {mention[:2]: index for index, mention in enumerate(mentions)}

    def find(start: int, last: int) -> int:
        if positions.setdefault((start, last + 1), len(mentions)) == len(mentions):
            mentions.append(Mention(start, last + 1, UNTYPED))
        return positions[start, last + 1]

    clusters = [[find(*span) for span in cluster] for cluster in data.get("clusters", ())]
    links = [Link(find(*row[:2]), find(*row[2:4]), row[4]) for row in chain(*data.get("relations", ()))]
    record.mentions = mentions
    add_links(record, clusters if "clusters" in data else None, links if "relations" in data else None)
    return record
