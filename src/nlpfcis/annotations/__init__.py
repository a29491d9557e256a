"""What lives on a Doc, and the only code that knows how it is stored."""

from .extensions import RelationList
from .layers import (
    COREFERENCE,
    Entity,
    add_mentions,
    clear_layers,
    get_entities,
    get_mentions,
    get_relations,
    has_mention_spans,
    is_given,
    known_labels,
    mark_given,
    sentence_starts,
    set_known_labels,
    set_mentions,
    set_relations,
)
from .records import to_doc, to_record

__all__ = [
    "COREFERENCE",
    "Entity",
    "RelationList",
    "add_mentions",
    "clear_layers",
    "get_entities",
    "get_mentions",
    "get_relations",
    "has_mention_spans",
    "is_given",
    "known_labels",
    "mark_given",
    "sentence_starts",
    "set_known_labels",
    "set_mentions",
    "set_relations",
    "to_doc",
    "to_record",
]
