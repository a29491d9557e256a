"""CLUENER's JSON lines: `label` maps each type to mention texts and their spans, ends inclusive."""

from collections.abc import Iterator

from ..json_files import Json, other_fields, parse_objects
from ..raw_text import check_quote, from_text
from ..record import Mention, Record
from ..source import Source


def read(source: Source) -> Iterator[Record]:
    def parse(data: Json, fallback_id: str) -> Record:
        spans = []
        for label, quotes in data.get("label", {}).items():
            for quote, places in quotes.items():
                for start, last in places:
                    check_quote(data["text"], start, last + 1, quote)
                    spans.append(Mention(start, last + 1, label))
        doc_id = data.get("id", fallback_id)
        record = from_text(
            doc_id, data["text"], source.splitter("zh"), sorted(spans) if "label" in data else None
        )
        record.meta = other_fields(data, ("id", "text", "label"))
        return record

    return parse_objects(source, parse)
