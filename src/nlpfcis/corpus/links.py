"""For formats that link mentions, where a Record relates entities."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from .record import Mention, Record, Relation


class Link(NamedTuple):
    """`head` and `tail` are positions in a Record's mentions."""

    head: int
    tail: int
    label: str


def add_links(record: Record, clusters: Iterable[Sequence[int]] | None, links: Sequence[Link] | None) -> None:
    """Give a Record's mentions their entities, and the Record its relations. None means not annotated."""
    mentions = record.mentions or []
    parents = list(range(len(mentions)))

    def root(index: int) -> int:
        while parents[index] != index:
            parents[index] = parents[parents[index]]
            index = parents[index]
        return index

    for cluster in clusters or ():
        for one, other in pairwise(cluster):
            parents[root(one)] = root(other)
    # Without clusters, only the mentions that take part in a relation need an id.
    named = (
        range(len(mentions))
        if clusters is not None
        else {index for link in links or () for index in link[:2]}
    )
    ids: dict[int, str] = {}
    for index in sorted(named, key=lambda index: mentions[index][:3]):
        mentions[index] = mentions[index]._replace(entity=ids.setdefault(root(index), f"e{len(ids) + 1}"))
    if links is not None:
        # Repeats between the same entities are one fact with more evidence.
        evidence: dict[tuple[str, str, str], set[int]] = {}
        for head, tail, label in links:
            ends = mentions[head], mentions[tail]
            sentences = evidence.setdefault((ends[0].entity, ends[1].entity, label), set())
            sentences.update(record.sentence_of(mention.start) for mention in ends if record.sentence_starts)
        record.relations = [Relation(*fact, evidence=sorted(found)) for fact, found in evidence.items()]


def clusters_of(record: Record) -> dict[str, list[int]]:
    """The positions of each entity's mentions."""
    clusters: dict[str, list[int]] = {}
    for index, mention in enumerate(record.mentions or ()):
        if mention.entity:
            clusters.setdefault(mention.entity, []).append(index)
    return clusters


def links_of(record: Record) -> Iterator[Link]:
    """Each relation between the two mentions that are closest, within its evidence if they can be."""
    mentions: list[Mention] = record.mentions or []
    clusters = clusters_of(record)
    for relation in record.relations or ():
        heads, tails = (
            [i for i in clusters[end] if record.sentence_of(mentions[i].start) in relation.evidence]
            or clusters[end]
            for end in (relation.head, relation.tail)
        )
        _, head, tail = min((abs(mentions[h].start - mentions[t].start), h, t) for h in heads for t in tails)
        yield Link(head, tail, relation.label)
