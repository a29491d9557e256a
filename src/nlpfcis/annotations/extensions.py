"""`doc._.entities`, `doc._.relations` and `doc._.summary`."""

from collections.abc import Callable
from typing import Any

from spacy.tokens import Doc

from ..corpus.record import Relation
from .layers import get_entities, get_relations, set_relations
from .summary import get_summary, get_summary_statements, set_summary


def _writing_back(name: str) -> Callable[..., Any]:
    def method(self: "RelationList", *arguments: Any) -> Any:
        result = getattr(list, name)(self, *arguments)
        set_relations(self.doc, self)
        return result

    return method


class RelationList(list[Relation]):
    """A Doc's relations. The list is made on each access, so a change to it has to be written back."""

    append, extend, insert = map(_writing_back, ("append", "extend", "insert"))
    remove, pop, clear = map(_writing_back, ("remove", "pop", "clear"))
    __setitem__, __delitem__ = map(_writing_back, ("__setitem__", "__delitem__"))

    def __init__(self, doc: Doc, relations: list[Relation]) -> None:
        super().__init__(relations)
        self.doc = doc

    def __reduce__(self) -> tuple[type, tuple[list[Relation]]]:
        return list, (list(self),)


def _relations(doc: Doc) -> RelationList | None:
    relations = get_relations(doc)
    return None if relations is None else RelationList(doc, relations)


Doc.set_extension("entities", getter=get_entities, force=True)
Doc.set_extension("relations", getter=_relations, setter=set_relations, force=True)
Doc.set_extension("summary", getter=get_summary, setter=set_summary, force=True)
Doc.set_extension("summary_statements", getter=get_summary_statements, force=True)
