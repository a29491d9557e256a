"""Micro-averaged scores for mentions, coreference and relations.

Each leaves out the labels that a reference does not annotate, and the documents in which its layer was
given to the pipeline.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from spacy.scorer import PRFScore
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry

from ..annotations import COREFERENCE, get_mentions, get_relations, is_given, known_labels
from ..annotations.layers import Layer
from ..annotations.store import recall, remember
from .base import Scorer
from .findings import Findings, Statement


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
    for found, gold in comparable(examples, "mentions"):
        _count(scores, found.mentions, gold.mentions)
    return _report("mentions", scores)


def score_coref(examples: Iterable[Example], **_: Any) -> dict[str, Any]:
    """`coref` counts the pairs of mentions that are in one entity, and `coref_exact` whole entities."""
    pairs, exact = PRFScore(), PRFScore()
    for found, gold in comparable(examples, "entities"):
        ours, theirs = (
            {place: m.entity for (place, _), m in side.mentions.items() if m.entity} for side in (found, gold)
        )
        right = _pairs((entity, theirs[place]) for place, entity in ours.items() if place in theirs)
        pairs += PRFScore(tp=right, fp=_pairs(ours.values()) - right, fn=_pairs(theirs.values()) - right)
        exact.score_set(set(found.entities), set(gold.entities))
    return _totals("coref", pairs) | _totals("coref_exact", exact)


def score_relations(examples: Iterable[Example], **_: Any) -> dict[str, Any]:
    """A fact is right if its label is, and its head and tail each have exactly the right mentions.

    `relations_ign` needs references that `mark_trained_facts` has seen.
    """
    scores: dict[str, PRFScore] = defaultdict(PRFScore)
    within, across, evidence = PRFScore(), PRFScore(), PRFScore()
    trained: list[int] = []
    for found, gold in comparable(examples, "relations"):
        _count(scores, found.facts, gold.facts)
        for score, shares in ((within, True), (across, False)):
            score.score_set(
                *({f for f in side.facts if gold.share_a_sentence(f) == shares} for side in (found, gold))
            )
        evidence.score_set(found.evidence(gold), gold.evidence(gold))
        if (marked := recall(gold.doc, "trained_statements")) is not None:
            seen = set(map(tuple, marked))
            right = gold.facts.keys() & found.facts.keys()
            trained.append(sum(not seen.isdisjoint(gold.statements(fact)) for fact in right))
    return (
        _report("relations", scores)
        | _ignoring(sum(scores.values(), PRFScore()), sum(trained) if trained and scores else None)
        | _totals("relations_intra", within)
        | _totals("relations_inter", across)
        | _totals("evidence", evidence if evidence.tp + evidence.fn else PRFScore())
    )


def statements_in(docs: Iterable[Doc]) -> set[Statement]:
    return {said for own in map(Findings, docs) for fact in own.facts for said in own.statements(fact)}


def mark_trained_facts(reference: Doc, training: set[Statement]) -> None:
    """Note on a reference which of its facts the training data states too, for Ign F1."""
    remember(reference, "trained_statements", sorted(statements_in([reference]) & training))


def comparable(examples: Iterable[Example], layer: Layer) -> Iterator[tuple[Findings, Findings]]:
    """Found and gold, for the examples whose reference has the layer and whose pipeline was not given it."""
    for example in examples:
        if _annotates(example.reference, layer) and not is_given(example.predicted, layer):
            yield Findings.of(example)


def _annotates(reference: Doc, layer: Layer) -> bool:
    if layer == "relations":
        return get_relations(reference) is not None
    mentions, known = get_mentions(reference), known_labels(reference)
    if mentions is None or layer == "mentions":
        return mentions is not None
    return (known is None or COREFERENCE in known) and (not mentions or any(m.entity for m in mentions))


def _pairs(groups: Iterable[object]) -> int:
    return sum(size * (size - 1) // 2 for size in Counter(groups).values())


def _count(scores: dict[str, PRFScore], found: Collection[Any], gold: Collection[Any]) -> None:
    """Each item ends with its label."""
    for item in {*found, *gold}:
        is_found, is_gold = item in found, item in gold
        scores[item[-1]] += PRFScore(tp=is_found and is_gold, fp=not is_gold, fn=not is_found)


def _ignoring(score: PRFScore, trained: int | None) -> dict[str, Any]:
    """DocRED's Ign F1: right facts that were trained on leave precision, and recall stays."""
    if trained is None:
        return {f"relations_ign_{key}": None for key in "prf"}
    precision, recall = PRFScore(tp=score.tp - trained, fp=score.fp).precision, score.recall
    f = 2 * precision * recall / (precision + recall) if precision else 0.0
    return {"relations_ign_p": precision, "relations_ign_r": recall, "relations_ign_f": f}


def _report(prefix: str, scores: dict[str, PRFScore]) -> dict[str, Any]:
    per_type = {label: _figures(score) for label, score in sorted(scores.items())}
    return _totals(prefix, sum(scores.values(), PRFScore())) | {f"{prefix}_per_type": per_type or None}


def _totals(prefix: str, score: PRFScore) -> dict[str, Any]:
    """None where there was nothing to count."""
    return {f"{prefix}_{key}": value if len(score) else None for key, value in _figures(score).items()}


def _figures(score: PRFScore) -> dict[str, float]:
    return score.to_dict() | {"gold": score.tp + score.fn, "found": score.tp + score.fp}
