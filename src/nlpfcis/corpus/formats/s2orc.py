"""S2ORC's JSON, as doc2json writes it: the running text of a paper."""

from collections.abc import Iterator

from ..json_files import Json, other_fields, parse_objects
from ..raw_text import from_text
from ..record import Record
from ..source import Source

_PARSES = ("pdf_parse", "latex_parse", "jats_parse")
_PARTS = ("abstract", "body_text", "back_matter")


def read(source: Source) -> Iterator[Record]:
    def parse(data: Json, fallback_id: str) -> Record:
        body = next((data[key] for key in _PARSES if data.get(key)), data)
        # An abstract that the parser missed may still be in the metadata.
        parts = [body.get("abstract") or data.get("abstract"), body.get("body_text"), body.get("back_matter")]
        blocks = [data.get("title")]
        section = None
        for part in parts:
            for paragraph in [{"text": part}] if isinstance(part, str) else part or ():
                if paragraph.get("section") != section:
                    blocks.append(section := paragraph.get("section"))
                blocks.append(paragraph["text"])
        blocks += (figure.get("text") for figure in body.get("ref_entries", {}).values())
        record = from_text(
            data.get("paper_id") or fallback_id, "\n\n".join(filter(None, blocks)), source.splitter()
        )
        record.meta = other_fields(data, ("paper_id", "ref_entries", "bib_entries", *_PARSES, *_PARTS))
        record.unread = {"bibliography entries": len(body.get("bib_entries", ()))}
        return record

    return parse_objects(source, parse)
