"""Mentions, entities and relations on a Doc."""

from bisect import bisect_right
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from spacy.tokens import Doc, Span

from ..corpus.record import Mention, Relation, best_name, flatten
from .store import recall, remember

SPANS = "entities"
# Where spaCy's spancat and span_ruler write by default. They stand in until there are "entities".
SPACY_SPANS = ("sc", "ruler")
# Among a Doc's known labels, says that mentions of different entities are known not to corefer.
COREFERENCE = "<coreference>"
Layer = Literal["mentions", "entities", "relations"]


@dataclass(frozen=True, slots=True)
class Entity:
    """Coreferent mentions. `name` and `label` are those of the mention that names it best."""

    id: str
    label: str
    name: str
    mentions: list[Span]


def is_given(doc: Doc, layer: Layer) -> bool:
    """Whether the layer came complete from a file or the user, so that components leave it alone."""
    return bool(recall(doc, f"{layer}_given"))


def mark_given(doc: Doc) -> None:
    """Mark the layers that a Doc has as complete."""
    if (mentions := get_mentions(doc)) is not None:
        set_mentions(doc, mentions, given=True)
    set_relations(doc, get_relations(doc))


def known_labels(doc: Doc) -> Collection[str] | None:
    """The labels whose absence from this Doc is meaningful. None stands for all."""
    return recall(doc, "known_labels")


def set_known_labels(doc: Doc, labels: Iterable[str]) -> None:
    remember(doc, "known_labels", sorted(labels))


def sentence_starts(doc: Doc) -> list[int] | None:
    """The first token of each sentence, or None if the Doc has no boundaries."""
    if not len(doc):
        return []
    if not doc.has_annotation("SENT_START"):
        return None
    return [0, *(np.flatnonzero(doc.to_array("SENT_START")[1:] == 1) + 1).tolist()]


def has_mention_spans(doc: Doc) -> bool:
    return any(key in doc.spans for key in (SPANS, *SPACY_SPANS))


def get_mentions(doc: Doc) -> list[Mention] | None:
    """Those in `doc.spans["entities"]`, and any that another component has put in `doc.ents`."""
    if not has_mention_spans(doc) and not (len(doc) and doc.has_annotation("ENT_IOB")):
        return None
    scores = {(start, end, label): score for start, end, label, score in recall(doc, "scores", ())}
    spans: list[Span] = []
    for name in [SPANS] if SPANS in doc.spans else [name for name in SPACY_SPANS if name in doc.spans]:
        spans += (group := doc.spans[name])
        # spaCy's spancat keeps its scores by position.
        if len(theirs := group.attrs.get("scores", ())) == len(group):
            scores.update(zip(map(_key, group), map(float, theirs), strict=True))
    # An entry of doc.ents that has a score but is not among the spans is one that the user filtered out.
    seen = {*map(_key, spans), *(scores if SPANS in doc.spans else ())}
    spans += [span for span in doc.ents if _key(span) not in seen]
    return [Mention(span.start, span.end, span.label_, span.id_, scores.get(_key(span))) for span in spans]


def set_mentions(
    doc: Doc, mentions: Iterable[Mention], *, flat: Iterable[Mention] | None = None, given: bool | None = None
) -> None:
    """Replace the mentions. `doc.ents` becomes the best of them, with those it had (or `flat`) first."""
    ordered = sorted(mentions, key=lambda mention: (mention.start, -mention.end))
    kb_ids = {_key(span): span.kb_id for span in (*doc.spans.get(SPANS, ()), *doc.ents) if span.kb_id}
    spans = [Span(doc, start, end, label, span_id=entity) for start, end, label, entity, _ in ordered]
    keys = list(map(_key, spans))
    if kb_ids:
        for span, key in zip(spans, keys, strict=True):
            span.kb_id = kb_ids.get(key, 0)
    if flat is None:
        flat = [Mention(span.start, span.end, span.label_) for span in doc.ents]
    span_of = dict(zip(ordered, spans, strict=True))
    doc.spans[SPANS] = spans
    doc.set_ents([span_of[mention] for mention in flatten(ordered, flat)])
    remember(doc, "scores", [[*key, mention.score] for key, mention in zip(keys, ordered, strict=True)])
    if given is not None:
        remember(doc, "mentions_given", given)
        remember(doc, "entities_given", given and all(mention.entity for mention in ordered))


def add_mentions(doc: Doc, mentions: Iterable[Mention]) -> None:
    """Add those whose edges no mention of the Doc has."""
    present = get_mentions(doc) or []
    taken = {mention[:2] for mention in present}
    set_mentions(doc, present + [mention for mention in mentions if mention[:2] not in taken])


def get_entities(doc: Doc) -> list[Entity]:
    """In order of first mention. A mention of unknown coreference stands alone, with an empty id."""
    groups: dict[str | int, list[Span]] = {}
    for position, (start, end, label, entity, _) in enumerate(get_mentions(doc) or []):
        groups.setdefault(entity or position, []).append(Span(doc, start, end, label, span_id=entity))
    entities = []
    for spans in groups.values():
        name, label = best_name((" ".join(span.text.split()), span.label_) for span in spans)
        entities.append(Entity(spans[0].id_, label, name, spans))
    return entities


def get_relations(doc: Doc) -> list[Relation] | None:
    """The relations whose head and tail still have a mention."""
    stored = recall(doc, "relations")
    if not stored:
        return None if stored is None else []
    entities = _entity_ids(doc)
    offsets = _sentence_offsets(doc)
    return [
        Relation(head, tail, label, score, [*dict.fromkeys(bisect_right(offsets, at) - 1 for at in evidence)])
        for head, tail, label, score, evidence in stored
        if head in entities and tail in entities
    ]


def set_relations(doc: Doc, relations: Iterable[Relation] | None, *, given: bool = True) -> None:
    stored = None
    if relations is not None:
        entities = _entity_ids(doc)
        offsets = _sentence_offsets(doc)
        stored = []
        for relation in relations:
            if not {relation.head, relation.tail} <= entities:
                raise ValueError(
                    f"{relation} names an entity that the Doc lacks. Head and tail must each be "
                    f'the id_ of a span in doc.spans["{SPANS}"].'
                )
            if not all(0 <= sentence < len(offsets) for sentence in relation.evidence):
                raise ValueError(f"{relation} cites a sentence outside the Doc's 0 to {len(offsets) - 1}.")
            evidence = [offsets[sentence] for sentence in relation.evidence]
            stored.append([relation.head, relation.tail, relation.label, relation.score, evidence])
    remember(doc, "relations", stored)
    remember(doc, "relations_given", (given and stored is not None) or None)


def clear_layers(doc: Doc) -> None:
    """Make mentions, entities and relations unannotated."""
    for name in (SPANS, *SPACY_SPANS):
        doc.spans.pop(name, None)
    # Unlike `set_ents`, this also takes the entity ids off the tokens.
    blank: Any = np.zeros((len(doc), 4), dtype=np.uint64)
    doc.from_array(["ENT_IOB", "ENT_TYPE", "ENT_ID", "ENT_KB_ID"], blank)
    for key in ("scores", "mentions_given", "entities_given", "relations", "relations_given"):
        remember(doc, key, None)


def _key(span: Span) -> tuple[int, int, str]:
    return span.start_char, span.end_char, span.label_


def _entity_ids(doc: Doc) -> set[str]:
    return {mention.entity for mention in get_mentions(doc) or [] if mention.entity}


def _sentence_offsets(doc: Doc) -> list[int]:
    return [doc[start].idx for start in sentence_starts(doc) or [0]] if len(doc) else []
