"""Micro-averaged scores for mentions, coreference and relations.

Each leaves out the labels that a reference does not annotate, and the documents in which its layer was
given to the pipeline.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from itertools import accumulate
from typing import Any

from spacy.scorer import PRFScore
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry

from ..annotations import get_mentions, get_relations, is_given, known_labels
from .base import Scorer

# A mention's place, in characters other than whitespace, so that it holds under any tokenization.
Place = tuple[int, int]


@registry.scorers("nlpfcis.mention_scorer.v1")
def make_mention_scorer() -> Scorer:
    return score_mentions


@registry.scorers("nlpfcis.coref_scorer.v1")
def make_coref_scorer() -> Scorer:
    return score_coref


@registry.scorers("nlpfcis.relation_scorer.v1")
def make_relation_scorer() -> Scorer:
    return score_relations


def score_mentions(examples: Iterable[Example], **_: Any) -> dict[str, Any]:
    """A mention is right if its edges and label are."""
    scores: dict[str, PRFScore] = defaultdict(PRFScore)
    for example in examples:
        if get_mentions(example.reference) is not None and not is_given(example.predicted, "mentions"):
            known = known_labels(example.reference)
            found, gold = (
                {m[:2] for m in _mentions(doc, known)} for doc in (example.predicted, example.reference)
            )
            _count(scores, found, gold)
    return _report("mentions", scores)


def score_coref(examples: Iterable[Example], **_: Any) -> dict[str, Any]:
    """Counts the pairs of mentions that are in one entity."""
    score, counted = PRFScore(), False
    for example in examples:
        known = known_labels(example.reference)
        found, gold = (
            {place: entity for place, _, entity in _mentions(doc, known) if entity}
            for doc in (example.predicted, example.reference)
        )
        if gold and not is_given(example.predicted, "entities"):
            right = _pairs((entity, gold[place]) for place, entity in found.items() if place in gold)
            score += PRFScore(tp=right, fp=_pairs(found.values()) - right, fn=_pairs(gold.values()) - right)
            counted = True
    return _totals("coref", score if counted else None)


def score_relations(examples: Iterable[Example], **_: Any) -> dict[str, Any]:
    """A fact is right if its label is, and its head and tail each have exactly the right mentions."""
    scores: dict[str, PRFScore] = defaultdict(PRFScore)
    evidence = PRFScore()
    for example in examples:
        if get_relations(example.reference) is not None and not is_given(example.predicted, "relations"):
            known = known_labels(example.reference)
            found, gold = _facts(example.predicted, known), _facts(example.reference, known)
            _count(scores, set(found), set(gold))
            evidence.score_set(
                *({(f, s) for f, cited in facts.items() for s in cited} for facts in (found, gold))
            )
    return {**_report("relations", scores), **_totals("evidence", evidence if scores else None)}


def _mentions(doc: Doc, known: Collection[str] | None) -> list[tuple[Place, str, str]]:
    offsets = [*accumulate((len("".join(token.text.split())) for token in doc), initial=0)]
    return [
        ((offsets[start], offsets[end]), label, entity)
        for start, end, label, entity, _ in get_mentions(doc) or []
        if known is None or label in known
    ]


def _facts(doc: Doc, known: Collection[str] | None) -> dict[tuple[Any, str], Collection[int]]:
    places = defaultdict(set)
    for place, _, entity in _mentions(doc, None):
        places[entity].add(place)
    return {
        (
            (frozenset(places[relation.head]), frozenset(places[relation.tail])),
            relation.label,
        ): relation.evidence
        for relation in get_relations(doc) or []
        if known is None or relation.label in known
    }


def _pairs(groups: Iterable[object]) -> int:
    return sum(size * (size - 1) // 2 for size in Counter(groups).values())


def _count(scores: dict[str, PRFScore], found: set[tuple[Any, str]], gold: set[tuple[Any, str]]) -> None:
    for label in {label for _, label in found | gold}:
        scores[label].score_set(*({item for item in items if item[1] == label} for items in (found, gold)))


def _report(prefix: str, scores: dict[str, PRFScore]) -> dict[str, Any]:
    per_type = {label: score.to_dict() for label, score in sorted(scores.items())}
    total = sum(scores.values(), PRFScore()) if scores else None
    return {**_totals(prefix, total), f"{prefix}_per_type": per_type or None}


def _totals(prefix: str, score: PRFScore | None) -> dict[str, Any]:
    return {f"{prefix}_{key}": None if score is None else score.to_dict()[key] for key in "prf"}
