"""Keeping only the wanted predictions."""

from collections.abc import Collection, Iterator

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations import get_mentions, get_relations, is_given, set_mentions, set_relations
from ..corpus.errors import CorpusError


class Selection:
    """Mentions are chosen by label only if a mention's label is named, and relations likewise."""

    def __init__(self, nlp: Language, labels: str | None, min_score: float, more: Collection[str]) -> None:
        """more: the labels of mentions that come from outside the pipeline."""
        mentions = _labels(nlp, {"doc.ents", "doc.spans"}).union(more)
        relations = _labels(nlp, {"doc._.relations"})
        named = set() if labels is None else set(_named(labels, sorted(mentions) + sorted(relations)))
        self._mention_labels = named & mentions
        self._relation_labels = named & relations
        self._min_score = min_score

    def apply(self, doc: Doc, brought: Collection[tuple]) -> None:
        """brought: the start, end and label of each mention that the input had."""
        if not (self._mention_labels or self._relation_labels or self._min_score):
            return
        mentions = get_mentions(doc) or []
        kept = [
            m for m in mentions if m[:3] in brought or self._wants(m.label, m.score, self._mention_labels)
        ]
        if len(kept) < len(mentions):
            set_mentions(doc, kept)
        # These no longer include a relation whose head or tail has lost its last mention.
        relations = get_relations(doc)
        if relations is not None and not is_given(doc, "relations"):
            wanted = [r for r in relations if self._wants(r.label, r.score, self._relation_labels)]
            set_relations(doc, wanted, given=False)

    def _wants(self, label: str, score: float | None, labels: set[str]) -> bool:
        return (not labels or label in labels) and (score is None or score >= self._min_score)


def _labels(nlp: Language, layers: set[str]) -> set[str]:
    return {
        label
        for name, pipe in nlp.pipeline
        if layers.intersection(nlp.get_pipe_meta(name).assigns)
        for label in getattr(pipe, "labels", ())
    }


def _named(typed: str, known: list[str]) -> Iterator[str]:
    """A label may hold commas of its own, and be typed in another letter case."""
    parts = _parts(typed)
    while parts:
        fits = [label for label in known if _fold(_parts(label)) == _fold(parts[: len(_parts(label))])]
        if not fits:
            raise CorpusError(
                f"There is no label {parts[0]!r}. The pipeline has: {', '.join(known) or 'none'}."
            )
        best = max(fits, key=lambda label: (len(own := _parts(label)), own == parts[: len(own)]))
        yield best
        parts = parts[len(_parts(best)) :]


def _parts(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()] or [text]


def _fold(parts: list[str]) -> list[str]:
    return [part.casefold() for part in parts]
