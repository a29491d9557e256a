"""What a report holds: the corpus as the plain data that web/corpus.js reads."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import count
from typing import Any

from ..corpus.errors import counted
from ..corpus.raw_text import is_chinese
from ..corpus.record import Mention, Record
from ..files.writing import with_distinct_ids
from . import MAX_TOKENS
from .colours import colours_of
from .display import beginning, with_spacing
from .merging import GENERIC, Entities


class Contents:
    """The first `max_tokens` tokens of a corpus, with their annotations. The rest is counted."""

    def __init__(self, records: Iterable[Record], max_tokens: int = MAX_TOKENS) -> None:
        self.documents: list[dict[str, Any]] = []
        self.held: Counter[str] = Counter()
        self.left_out: Counter[str] = Counter()
        self._max_tokens = max_tokens
        self._entities = Entities()
        self._types: dict[str, int] = defaultdict(count().__next__)
        self._labels: dict[str, int] = defaultdict(count().__next__)
        self._last = ""
        for record in with_distinct_ids(records):
            self._take(record)

    def notes(self) -> list[str]:
        """What a reader must know about this report."""
        notes = []
        if self.left_out:
            notes.append(
                f"This report stops at its limit of {self._max_tokens:,} tokens, {self._last}. "
                f"Left out: {in_words(self.left_out)}. --max-tokens raises the limit."
            )
        if not self.held["mentions"]:
            notes.append("These documents have no entities. `nlpfcis annotate` finds them.")
        return notes

    def to_data(self) -> dict[str, Any]:
        colours = colours_of(self._types)
        return {
            "types": [[name, colours[name], name == GENERIC] for name in self._types],
            "labels": list(self._labels),
            "entities": [[name, self._types[label]] for name, label in self._entities.named()],
            "documents": self.documents,
        }

    def _take(self, record: Record) -> None:
        room = self._max_tokens - self.held["tokens"]
        size = _size(record)
        if self.left_out or (record.tokens and not room):
            self.left_out += size
            return
        self._last = f"after the document {record.id}"
        if len(record.tokens) > room:
            self._last = f"inside the document {record.id}"
            record = beginning(record, room)
            self.left_out += size - _size(record)
        self.held += _size(record)
        self.documents.append(self._document(record))

    def _document(self, record: Record) -> dict[str, Any]:
        record = with_spacing(record)
        text, starts, ends = record.text()
        if astral := [] if text.isascii() else [at for at, char in enumerate(text) if char > "\uffff"]:
            # JavaScript counts these characters twice.
            starts, ends = ([at + bisect_left(astral, at) for at in edges] for edges in (starts, ends))
        # A mention of unknown coreference stands alone.
        groups: dict[str | int, list[Mention]] = {}
        for position, mention in enumerate(record.all_mentions() or ()):
            groups.setdefault(mention.entity or position, []).append(mention)
        places = {key: place for place, key in enumerate(groups)}
        return {
            "id": record.id,
            "lang": "zh" if is_chinese(text) else "",
            "text": text,
            "tokens": len(record.tokens),
            "sentences": [starts[start] for start, _ in record.sentences()],
            "sids": record.sids,
            "entities": [
                self._entities.add([(record.mention_text(m), m.label) for m in group])
                for group in groups.values()
            ],
            "mentions": [
                [starts[m.start], ends[m.end - 1], self._types[m.label], places[key], _rounded(m.score)]
                for key, group in groups.items()
                for m in group
            ],
            "relations": [
                [places[r.head], places[r.tail], self._labels[r.label], _rounded(r.score), r.evidence]
                for r in record.relations or ()
            ],
        }


def in_words(size: Counter[str]) -> str:
    names = ("documents", "tokens", "mentions", "relations")
    return counted({name.removesuffix("s") if size[name] == 1 else name: size[name] for name in names})


def _size(record: Record) -> Counter[str]:
    mentions, relations = record.all_mentions() or (), record.relations or ()
    return Counter(documents=1, tokens=len(record.tokens), mentions=len(mentions), relations=len(relations))


def _rounded(score: float | None) -> float | None:
    return None if score is None else round(score, 4)
