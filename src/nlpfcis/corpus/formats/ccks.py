"""The CCKS clinical corpora: JSON lines with `originalText` and `entities`, ends exclusive."""

from collections.abc import Iterator

from ..json_files import Json, other_fields, parse_objects
from ..raw_text import from_text
from ..record import Mention, Record
from ..source import Source


def read(source: Source) -> Iterator[Record]:
    def parse(data: Json, doc_id: str) -> Record:
        spans = [Mention(e["start_pos"], e["end_pos"], e["label_type"]) for e in data.get("entities", ())]
        record = from_text(
            doc_id, data["originalText"], source.splitter("zh"), spans if "entities" in data else None
        )
        record.meta = other_fields(data, ("originalText", "entities"))
        return record

    return parse_objects(source, parse)
