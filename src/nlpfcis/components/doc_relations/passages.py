"""Cutting a document into overlapping passages, each with its graph and its pairs of entities.

Only entities that share a passage are paired, so the cost grows with the document's length and not with
the square of its entities. A document that fits in one passage is read whole.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ..text import Ints


class Edge(IntEnum):
    SAME_ENTITY = 0
    SAME_SENTENCE = 1
    MENTION_AND_SENTENCE = 2
    NEXT_SENTENCE = 3


@dataclass
class Document:
    """Positions count words. spans: (mentions, 2), by start; types, entities, scores: (mentions,)."""

    length: int
    sentence_starts: Ints
    spans: Ints
    types: Ints
    entities: Ints
    scores: np.ndarray


@dataclass
class Passage:
    """Words `start` to `end` of a document. All else counts from the passage's own beginning."""

    start: int
    end: int
    # For each sentence, its span and its number in the document. A very long one is cut into several.
    sentences: Ints
    sentence_numbers: Ints
    # For each mention.
    spans: Ints
    types: Ints
    entities: Ints
    scores: np.ndarray
    sentence_of: Ints
    # For each entity, in order of appearance, its number in the document.
    entity_numbers: Ints
    # For each ordered pair of entities, their two mentions that are closest to each other: (pairs, 2).
    pairs: Ints

    def pair_entities(self) -> Ints:
        """The document's numbers for each pair's head and tail: (pairs, 2)."""
        return self.entity_numbers[self.entities[self.pairs]]

    def sentence_gaps(self) -> Ints:
        head, tail = self.sentence_numbers[self.sentence_of[self.pairs]].T
        return abs(head - tail)

    def edges(self) -> Ints:
        """Source, target and kind: (edges, 3). The nodes are the mentions and then the sentences."""
        mentions, sentences = len(self.spans), len(self.sentences)
        linked = np.zeros((mentions + sentences, mentions + sentences, len(Edge)), dtype=bool)
        own, rest = np.arange(mentions), mentions + np.arange(sentences)
        linked[:mentions, :mentions, Edge.SAME_ENTITY] = self.entities[:, None] == self.entities
        linked[:mentions, :mentions, Edge.SAME_SENTENCE] = self.sentence_of[:, None] == self.sentence_of
        linked[own, own] = False
        linked[own, rest[self.sentence_of], Edge.MENTION_AND_SENTENCE] = True
        linked[rest[:-1], rest[1:], Edge.NEXT_SENTENCE] = True
        return np.argwhere(linked | linked.transpose(1, 0, 2))


def cut_passages(document: Document, *, max_words: int, max_mentions: int) -> Iterator[Passage]:
    """Runs of sentences with two entities or more. Each repeats the last quarter of the one before."""
    bounds = _sentence_bounds(document, max_words, max_mentions)
    mentions_before = np.searchsorted(document.spans[:, 0], bounds)
    first, count = 0, len(bounds) - 1
    while first < count:
        by_words = np.searchsorted(bounds, bounds[first] + max_words, side="right")
        by_mentions = np.searchsorted(mentions_before, mentions_before[first] + max_mentions, side="right")
        last = min(count, max(first + 2, int(min(by_words, by_mentions)) - 1))
        mentions = slice(mentions_before[first], mentions_before[last])
        if len(set(document.entities[mentions].tolist())) > 1:
            yield _passage(document, bounds[first : last + 1], mentions)
        first = count if last == count else last - max(1, (last - first) // 4)


def _sentence_bounds(document: Document, max_words: int, max_mentions: int) -> Ints:
    """Sentence starts and the document's end, with further cuts so that any two neighbours fit a passage."""
    bounds = np.unique([0, *document.sentence_starts, document.length])
    starts = document.spans[:, 0]
    before = np.searchsorted(starts, bounds)
    cuts = [bounds]
    for long in np.flatnonzero(np.diff(bounds) > max_words // 2):
        cuts.append(np.arange(bounds[long], bounds[long + 1], max(1, max_words // 8)))
    for crowded in np.flatnonzero(np.diff(before) > max_mentions // 2):
        cuts.append(starts[before[crowded] : before[crowded + 1] : max(1, max_mentions // 8)])
    return np.unique(np.concatenate(cuts))


def _passage(document: Document, bounds: Ints, mentions: slice) -> Passage:
    start = int(bounds[0])
    spans = document.spans[mentions]
    order: dict[int, int] = {}
    entities = np.array(
        [order.setdefault(entity, len(order)) for entity in document.entities[mentions].tolist()]
    )
    return Passage(
        start=start,
        end=int(max(bounds[-1], spans[:, 1].max())),
        sentences=np.stack([bounds[:-1], bounds[1:]], axis=1) - start,
        sentence_numbers=np.searchsorted(document.sentence_starts, bounds[:-1], side="right") - 1,
        spans=spans - start,
        types=document.types[mentions],
        entities=entities,
        scores=document.scores[mentions],
        sentence_of=(sentence_of := np.searchsorted(bounds, spans[:, 0], side="right") - 1),
        entity_numbers=np.array(list(order)),
        pairs=_closest_mentions(spans, sentence_of, entities),
    )


def _closest_mentions(spans: Ints, sentence_of: Ints, entities: Ints) -> Ints:
    """Closest by sentences, and then by words."""
    count = len(spans)
    gaps = abs(sentence_of[:, None] - sentence_of) * spans.max() + abs(spans[:, None, 0] - spans[:, 0])
    # With the two indices in the low digits, the smallest key also says whose it is.
    keys = gaps * count**2 + np.arange(count**2).reshape(count, count)
    by_entity = np.argsort(entities, kind="stable")
    firsts = np.searchsorted(entities[by_entity], np.arange(entities.max() + 1))
    best = np.minimum.reduceat(np.minimum.reduceat(keys[by_entity], firsts)[:, by_entity], firsts, axis=1)
    return np.stack(np.divmod(best[~np.eye(len(firsts), dtype=bool)] % count**2, count), axis=1)
