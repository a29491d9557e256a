"""`doc._.tasks`, the dataset that a Doc belongs to, and the texts of a pair."""

import json
from collections.abc import Iterator, MutableMapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from spacy.tokens import Doc

from .store import recall, remember


class Membership(NamedTuple):
    """tasks: the components that apply. embedding: the id of the dataset embedding, or one for each token."""

    dataset: str
    tasks: Sequence[str]
    embedding: str | Sequence[str] | None = None


def get_membership(doc: Doc) -> Membership | None:
    stored = recall(doc, "dataset")
    return None if stored is None else Membership(*stored)


def set_membership(doc: Doc, membership: Membership) -> None:
    remember(doc, "dataset", list(membership))


def text_starts(doc: Doc) -> list[int]:
    """The first token of each of the texts that were joined in this Doc."""
    later = recall(doc, "texts")
    return [0, *np.searchsorted(doc.to_array("IDX"), later).tolist()] if later else [0]


def join_texts(*texts: Doc) -> Doc:
    """One Doc of several texts, such as a premise and a hypothesis, that remembers where each begins."""
    words: list[str] = []
    spaces: list[bool] = []
    starts = []
    for text in texts:
        starts.append(len(words))
        words += [token.text for token in text]
        spaces += [bool(token.whitespace_) or (token.i + 1 == len(text)) for token in text]
    doc = Doc(texts[0].vocab, words=words, spaces=spaces)
    offsets = [doc[start].idx if start < len(doc) else len(doc.text) for start in starts[1:]]
    remember(doc, "texts", offsets or None)
    return doc


class Tasks(MutableMapping[str, Any]):
    """A list has a string for each token, and is a further column of the Doc's table.

    Any other value is for the whole Doc, and is a further field of its JSON record.
    """

    def __init__(self, doc: Doc) -> None:
        self._doc = doc

    def __getitem__(self, name: str) -> Any:
        extra = recall(self._doc, "extra")
        if not extra or name not in extra["columns"]:
            return self._fields()[name]
        values = extra["columns"][name]
        offsets = self._doc.to_array("IDX").tolist()
        if offsets == list(extra["offsets"]):
            return list(values)
        return [values[row] for row in np.searchsorted(extra["offsets"], offsets, side="right") - 1]

    def __setitem__(self, name: str, value: Any) -> None:
        if not isinstance(value, list | tuple):
            remember(self._doc, "meta", json.dumps(self._fields() | {name: value}))
        elif len(value) == len(self._doc):
            self._set_columns(self._columns() | {name: list(value)})
        else:
            raise ValueError(f"{name!r} has {len(value)} values, but the Doc has {len(self._doc)} tokens.")

    def __delitem__(self, name: str) -> None:
        columns, fields = self._columns(), self._fields()
        del (columns if name in columns else fields)[name]
        self._set_columns(columns)
        remember(self._doc, "meta", json.dumps(fields) if fields else None)

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns() | self._fields())

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return repr(dict(self))

    def _fields(self) -> dict[str, Any]:
        return json.loads(recall(self._doc, "meta", "{}"))

    def _columns(self) -> dict[str, list[str]]:
        return {name: self[name] for name in recall(self._doc, "extra", {}).get("columns", ())}

    def _set_columns(self, columns: dict[str, list[str]]) -> None:
        offsets = self._doc.to_array("IDX").tolist()
        remember(self._doc, "extra", {"offsets": offsets, "columns": columns} if columns else None)


Doc.set_extension("tasks", getter=Tasks, force=True)
