"""Counting what a run has done."""

import time
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from ..corpus.record import Record


@dataclass
class Totals:
    files: int = 0
    # Files that an earlier run had finished.
    skipped: int = 0
    documents: int = 0
    tokens: int = 0
    mentions: int = 0
    entities: int = 0
    relations: int = 0
    # Documents whose mentions came with them.
    given: int = 0
    # For the notes on a file that is shared out: what its parts did not read, and could not hold.
    unread: Counter[str] = field(default_factory=Counter)
    left_out: Counter[str] = field(default_factory=Counter)

    def add(self, other: "Totals") -> None:
        for name, value in vars(other).items():
            if isinstance(value, dict):
                getattr(self, name).update(value)
            else:
                setattr(self, name, getattr(self, name) + value)

    def count(self, item: Any) -> int:
        """Add a Record, a coded batch or a Doc. Returns its tokens."""
        documents, mentions, relations = 1, None, None
        if isinstance(item, Record):
            tokens, mentions, relations = len(item.tokens), item.all_mentions(), item.relations
        elif hasattr(item, "documents"):
            documents, tokens = len(item.documents), len(item.tokens.codes)
        else:
            from ..annotations import get_mentions, get_relations, is_given

            tokens, mentions, relations = len(item), get_mentions(item), get_relations(item)
            self.given += is_given(item, "mentions")
        self.documents += documents
        self.tokens += tokens
        self.mentions += len(mentions or ())
        self.entities += len({mention.entity for mention in mentions or ()} - {""})
        self.relations += len(relations or ())
        return tokens


@dataclass
class Progress:
    """How far a run has got. Work is in the units of a job's weight."""

    files: int = 0
    all_files: int = 0
    tokens: int = 0
    work: float = 0
    all_work: float = 0
    started: float = field(default_factory=time.monotonic)
    # The tokens and work seen so far of a task that runs in this process.
    _seen: tuple[int, float] = (0, 0)

    def watch(self, weight: float, tokens: int) -> None:
        seen, credited = self._seen
        work = min(tokens, weight - credited)
        self._seen = seen + tokens, credited + work
        self.tokens += tokens
        self.work += work

    def advance(self, tokens: int, work: float) -> None:
        """A task has ended."""
        (seen, credited), self._seen = self._seen, (0, 0)
        self.tokens += tokens - seen
        self.work += work - credited

    def estimate(self) -> tuple[float, float] | None:
        """The tokens a second, and the seconds left."""
        seconds = time.monotonic() - self.started
        if not (self.work and seconds):
            return None
        return self.tokens / seconds, max(0, self.all_work - self.work) * seconds / self.work
