"""A Doc's mentions, entities and facts, in a form that can be compared under any tokenization."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection
from functools import cached_property
from itertools import accumulate, product
from typing import NamedTuple

from spacy.tokens import Doc
from spacy.training import Example

from ..annotations import get_mentions, get_relations, known_labels, sentence_starts
from ..corpus.record import Mention, Relation

# Start and end, in characters other than whitespace.
Place = tuple[int, int]
# What a fact says, wherever it stands: a name of its head, one of its tail, and its label.
Statement = tuple[str, str, str]


class Group(NamedTuple):
    """An entity. `twin` tells apart those of the same mentions, as in "heart and lung failure"."""

    places: frozenset[Place]
    twin: int


class Fact(NamedTuple):
    head: Group
    tail: Group
    label: str


class Findings:
    def __init__(self, doc: Doc, known: Collection[str] | None = None) -> None:
        """known: the labels to keep. None stands for all."""
        self.doc = doc
        self._known = known
        words = ["".join(token.text.split()) for token in doc]
        self._text = "".join(words)
        self._offsets = [*accumulate(map(len, words), initial=0)]
        self._mentions = get_mentions(doc) or []

    @classmethod
    def of(cls, example: Example) -> tuple["Findings", "Findings"]:
        """What was found and what is right, in the labels that the reference annotates."""
        known = known_labels(example.reference)
        return cls(example.predicted, known), cls(example.reference, known)

    @cached_property
    def mentions(self) -> dict[tuple[Place, str], Mention]:
        return {(self._place(m), m.label): m for m in self._mentions if self._is_known(m.label)}

    @cached_property
    def entities(self) -> dict[Group, list[Mention]]:
        return {
            group: mentions
            for group, mentions in self._groups.values()
            if any(self._is_known(mention.label) for mention in mentions)
        }

    @cached_property
    def facts(self) -> dict[Fact, list[Relation]]:
        facts = defaultdict(list)
        for relation in get_relations(self.doc) or []:
            if self._is_known(relation.label):
                head, tail = (self._groups[entity][0] for entity in (relation.head, relation.tail))
                facts[Fact(head, tail, relation.label)].append(relation)
        return dict(facts)

    def mentions_of(self, entity: str) -> list[Mention]:
        return self._groups[entity][1]

    def statements(self, fact: Fact) -> set[Statement]:
        names = ({self._text[start:end] for start, end in group.places} for group in (fact.head, fact.tail))
        return {(head, tail, fact.label) for head, tail in product(*names)}

    def share_a_sentence(self, fact: Fact) -> bool:
        head, tail = ({self._sentence_at(start) for start, _ in group.places} for group in fact[:2])
        return not head.isdisjoint(tail)

    def evidence(self, reference: "Findings") -> set[tuple[Fact, int]]:
        """Each fact with each sentence of the reference that its evidence covers."""
        edges, theirs = self._sentence_edges, reference._sentence_edges
        return {
            (fact, sentence)
            for fact, relations in self.facts.items()
            for relation in relations
            for cited in relation.evidence
            for sentence in range(reference._sentence_at(edges[cited]), bisect_left(theirs, edges[cited + 1]))
        }

    @cached_property
    def _groups(self) -> dict[str, tuple[Group, list[Mention]]]:
        by_entity = defaultdict(list)
        for mention in self._mentions:
            if mention.entity:
                by_entity[mention.entity].append(mention)
        groups = {}
        twins: Counter[frozenset[Place]] = Counter()
        for entity, mentions in sorted(by_entity.items()):
            places = frozenset(map(self._place, mentions))
            groups[entity] = Group(places, twins[places]), mentions
            twins[places] += 1
        return groups

    @cached_property
    def _sentence_edges(self) -> list[int]:
        return [self._offsets[token] for token in (*(sentence_starts(self.doc) or [0]), len(self.doc))]

    def _sentence_at(self, offset: int) -> int:
        return bisect_right(self._sentence_edges, offset) - 1

    def _place(self, mention: Mention) -> Place:
        return self._offsets[mention.start], self._offsets[mention.end]

    def _is_known(self, label: str) -> bool:
        return self._known is None or label in self._known
