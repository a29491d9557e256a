"""Where a Doc keeps what spaCy has no place for.

It is plain data in the `attrs` of an empty span group, because those survive a default DocBin and are
not lost when a user replaces `doc.spans["entities"]`. Positions are character offsets, which outlast
retokenizing.
"""

from typing import Any

from spacy.tokens import Doc

STORE = "nlpfcis"


def recall(doc: Doc, key: str, default: Any = None) -> Any:
    return doc.spans[STORE].attrs.get(key, default) if STORE in doc.spans else default


def remember(doc: Doc, key: str, value: Any) -> None:
    """Keep `value`, or forget the key if it is None."""
    if value is not None:
        doc.spans.setdefault(STORE).attrs[key] = value
    elif STORE in doc.spans:
        doc.spans[STORE].attrs.pop(key, None)
