"""Cutting a long document into pieces that fit a training step."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from ..corpus.record import Mention, Record, Relation, uncrossed

_COLUMNS = ("spacing", "lemmas", "pos", "tags", "morphs", "deps")


def cut(record: Record, max_length: int) -> list[Record]:
    """Pieces of at most `max_length` tokens, cut between sentences where it can be and never in a mention.

    A piece has the relations whose head and tail it mentions, unless all their evidence is elsewhere.
    """
    if len(record.tokens) <= max_length:
        return [record]
    edges = list(_edges(record, max_length))
    mentions, flat = _shared_out(record.mentions, edges), _shared_out(record.flat, edges)
    starts = record.sentence_starts or [0]
    by_head: dict[str, list[Relation]] = {}
    for relation in record.relations or ():
        by_head.setdefault(relation.head, []).append(relation)
    pieces = []
    for index, (start, end) in enumerate(pairwise(edges)):
        piece = Record(record.id, record.tokens[start:end], mentions=mentions[index], flat=flat[index])
        for name in _COLUMNS:
            if (column := getattr(record, name)) is not None:
                setattr(piece, name, column[start:end])
        if record.heads is not None:
            piece.heads = [head - start for head in record.heads[start:end]]
        sentences = range(record.sentence_of(start), bisect_left(starts, end))
        if record.sentence_starts is not None:
            piece.sentence_starts = [max(starts[sentence] - start, 0) for sentence in sentences]
        if record.relations is not None:
            piece.relations = list(_stated_in(piece, sentences, by_head))
        pieces.append(piece)
    return pieces


def _edges(record: Record, max_length: int) -> Iterator[int]:
    length = len(record.tokens)
    whole = [*(record.mentions or ()), *(record.flat or ())]
    # A dependency arc is kept whole just as a mention is.
    whole += [Mention(min(arc), max(arc) + 1, "") for arc in enumerate(record.heads or ())]
    anywhere = [*uncrossed(range(length), whole), length]
    between_sentences = sorted({0, *(record.sentence_starts or ())}.intersection(anywhere))
    start = 0
    while length - start > max_length:
        yield start
        furthest = (at[bisect_right(at, start + max_length) - 1] for at in (between_sentences, anywhere))
        start = next((end for end in furthest if end > start), anywhere[bisect_right(anywhere, start)])
    yield from sorted({start, length})


def _shared_out(mentions: list[Mention] | None, edges: list[int]) -> list[list[Mention]] | list[None]:
    if mentions is None:
        return [None] * (len(edges) - 1)
    shares: list[list[Mention]] = [[] for _ in edges[1:]]
    for mention in mentions:
        index = bisect_right(edges, mention.start) - 1
        shares[index].append(mention.at(mention.start - edges[index], mention.end - edges[index]))
    return shares


def _stated_in(piece: Record, sentences: range, by_head: dict[str, list[Relation]]) -> Iterator[Relation]:
    entities = piece.entities()
    for head in entities:
        for relation in by_head.get(head, ()):
            evidence = [cited - sentences.start for cited in relation.evidence if cited in sentences]
            if relation.tail in entities and (evidence or not relation.evidence):
                yield replace(relation, evidence=evidence)
