"""A function's summary. It is one of the document's fields, so every format that has those keeps it."""

import json

from spacy.tokens import Doc

from .store import recall, remember


def get_summary(doc: Doc) -> str | None:
    summary = json.loads(recall(doc, "meta", "{}")).get("summary")
    return summary if isinstance(summary, str) else None


def set_summary(doc: Doc, summary: str | None, statements: list[dict] | None = None) -> None:
    if not isinstance(summary, str | None):
        raise ValueError(f"A summary must be a string, not {summary!r}.")
    meta = json.loads(recall(doc, "meta", "{}"))
    for field, value in (("summary", summary), ("summary_statements", statements)):
        meta.pop(field, None)
        if value is not None:
            meta[field] = value
    remember(doc, "meta", json.dumps(meta) if meta else None)


def get_summary_statements(doc: Doc) -> list[dict] | None:
    """The statements that got most attention when the summary was written: line, text and weight."""
    return json.loads(recall(doc, "meta", "{}")).get("summary_statements")
