"""The `doc_relations` component."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from spacy.language import Language
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ...annotations import get_mentions, get_relations, is_given, sentence_starts, set_mentions, set_relations
from ...corpus.grouping import fill
from ...corpus.record import Mention, Relation, group_by_entity
from ...encoder.listeners import Tok2Vec
from ..base import DEFAULT_TOK2VEC, SCORE_DIGITS, Scorer, TorchPipe
from ..entity_ids import is_predicted_generic, link_mentions
from ..text import Text, gold_mentions, gold_sentences, in_order, is_known, type_indices
from .model import PassageScores
from .passages import Document, Passage, cut_passages
from .schema import Schema

# Of the evidence loss, beside that of the relations.
EVIDENCE_WEIGHT = 0.3

# Passages that are scored together, each with its text's index.
Batch = list[tuple[int, Passage]]


@Language.factory(
    "doc_relations",
    assigns=["doc._.relations"],
    default_config={
        "model": {"@architectures": "nlpfcis.DocRelations.v1", "tok2vec": DEFAULT_TOK2VEC},
        "threshold": 0.4,
        "nameless_words": 512,
        "passage_words": 512,
        "passage_mentions": 96,
        "loss_weight": 1.0,
        "scorer": {"@scorers": "nlpfcis.relation_scorer.v1"},
    },
    default_score_weights={"relations_f": 1.0, "relations_p": None, "relations_r": None, "evidence_f": None},
)
def make_doc_relations(
    nlp: Language,
    name: str,
    model: Tok2Vec,
    threshold: float,
    nameless_words: int,
    passage_words: int,
    passage_mentions: int,
    loss_weight: float,
    scorer: Scorer | None,
) -> "DocRelations":
    return DocRelations(
        nlp.vocab,
        model,
        name,
        threshold=threshold,
        nameless_words=nameless_words,
        passage_words=passage_words,
        passage_mentions=passage_mentions,
        loss_weight=loss_weight,
        scorer=scorer,
    )


class Fact(NamedTuple):
    """A gold relation in a passage: its pair's index there, and which of its sentences are evidence."""

    pair: int
    label: str
    evidence: np.ndarray


class Gold(NamedTuple):
    passages: list[Passage]
    # For each pair of entity numbers.
    relations: dict[tuple[int, int], list[Relation]]
    # For each label, whether its absence counts.
    known: np.ndarray

    def facts(self, passage: Passage) -> Iterator[Fact]:
        for pair, (head, tail) in enumerate(passage.pair_entities().tolist()):
            for relation in self.relations.get((head, tail), ()):
                cited = (passage.sentence_numbers[:, None] == relation.evidence).any(axis=1)
                yield Fact(pair, relation.label, cited if relation.evidence else np.zeros(0, dtype=bool))


class Found(NamedTuple):
    # The Doc's mentions, if any of them had to be given an entity id.
    mentions: list[Mention] | None
    relations: list[Relation]


class DocRelations(TorchPipe[Gold, Found]):
    """Finds relations between a document's entities, and the sentences that state them."""

    # Words and pairs scored at once.
    CHUNK = 4096

    def __init__(
        self,
        vocab: Vocab,
        model: Tok2Vec,
        name: str = "doc_relations",
        *,
        threshold: float,
        nameless_words: int,
        passage_words: int,
        passage_mentions: int,
        loss_weight: float,
        scorer: Scorer | None,
    ) -> None:
        super().__init__(vocab, model, name, loss_weight=loss_weight, scorer=scorer)
        self.threshold = threshold
        self.nameless_words = nameless_words
        self.passage_words = passage_words
        self.passage_mentions = passage_mentions
        self._sentencizer = Sentencizer()
        self._cached_schema: tuple[object, Schema] | None = None

    def survey(self, examples: Iterable[Example]) -> None:
        types: list[str] = self.cfg.setdefault("types", [])
        gaps = {
            (head, tail, self.labels[label]): gap for head, tail, label, gap in self.cfg.get("schema", ())
        }
        labels: set[str] = set()
        for example in examples:
            types += sorted({mention.label for mention in gold_mentions(example) or []}.difference(types))
            labels.update(relation.label for relation in get_relations(example.reference) or [])
            gold = self.target(example, Text(example.predicted))
            for passage in gold.passages if gold else ():
                apart, pair_types = passage.sentence_gaps().tolist(), passage.types[passage.pairs].tolist()
                for pair, label, _ in gold.facts(passage):  # type: ignore[union-attr]
                    key = (pair_types[pair][0], pair_types[pair][1], label)
                    gaps[key] = max(apart[pair], gaps.get(key, 0))
        for label in sorted(labels):
            self.add_label(label)
        self.cfg["schema"] = [[*key[:2], self.labels.index(key[2]), gap] for key, gap in sorted(gaps.items())]

    def build(self, nlp: Language | None) -> None:
        self.require_labels("doc._.relations")
        self.build_network(types=len(self.cfg["types"]) + 1, labels=len(self.labels))

    def target(self, example: Example, text: Text) -> Gold | None:
        relations = get_relations(example.reference)
        mentions = gold_mentions(example)
        if relations is None or not mentions or not len(text):
            return None
        mentions = _with_entity_ids(example.predicted, mentions)
        numbers = {entity: number for number, entity in enumerate(group_by_entity(mentions))}
        by_pair: dict[tuple[int, int], list[Relation]] = {}
        starts = gold_sentences(example)
        for relation in relations:
            if relation.head in numbers and relation.tail in numbers:
                # Evidence means nothing in sentences other than those that it was given for.
                kept = relation if starts else Relation(relation.head, relation.tail, relation.label)
                by_pair.setdefault((numbers[relation.head], numbers[relation.tail]), []).append(kept)
        passages = list(self._passages(text, mentions, starts or self._sentences(example.predicted)))
        return Gold(passages, by_pair, is_known(self.labels, example.reference))

    def loss(self, texts: list[Text], targets: list[Gold]) -> Tensor:
        total = self.tensor(0.0)
        batches = self._batches(gold.passages for gold in targets)
        for index, passage, scores in (own for batch in batches for own in self._score(texts, batch)):
            gold = targets[index]
            facts = list(gold.facts(passage))
            pairs = np.array([fact.pair for fact in facts], dtype=np.int64)
            labels = self.label_indices(fact.label for fact in facts)
            truth = np.zeros(scores.logits.shape, dtype=np.float32)
            truth[pairs, labels] = 1
            # A label that these types never have is false even in a corpus that does not use it.
            weight = gold.known | ~self._schema.labels_of(passage)
            # A fact that is stated elsewhere in the document is neither true nor false of this passage.
            weight[pairs, labels] = [fact.evidence.any() or not fact.evidence.size for fact in facts]
            total = total + self._cross_entropy(scores.logits, truth, weight)
            if cited := [fact for fact in facts if fact.evidence.any()]:
                logits = self.network.score_evidence(
                    passage, np.array([f.pair for f in cited]), scores.attention
                )
                total = total + self._cross_entropy(
                    logits, np.stack([f.evidence for f in cited]), EVIDENCE_WEIGHT
                )
        return total

    def is_needed(self, doc: Doc) -> bool:
        return not is_given(doc, "relations")

    def decode(self, texts: list[Text]) -> list[Found]:
        found, names, passages = [], [], []
        for text in texts:
            present = in_order(get_mentions(text.doc) or [])
            mentions = _with_entity_ids(text.doc, present)
            found.append(Found(None if mentions is present else mentions, []))
            names.append(
                [
                    entity if self._may_relate(own, text) else ""
                    for entity, own in group_by_entity(mentions).items()
                ]
            )
            passages.append(self._passages(text, mentions, self._sentences(text.doc)))

        def read(batch: Batch) -> list[tuple[int, int, int, str, float, list[int]]]:
            scored = self._score(texts, batch)
            return [(index, *fact) for index, own, scores in scored for fact in self._read_off(own, scores)]

        best: dict[tuple[int, int, int, str], tuple[float, list[int]]] = {}
        for facts in self.map_chunks(read, self._batches(passages)):
            for index, head, tail, label, score, evidence in facts:
                key = (index, head, tail, label)
                best[key] = max(best.get(key, (0, [])), (score, evidence))
        for (index, head, tail, label), (score, evidence) in sorted(best.items()):
            if names[index][head] and names[index][tail]:
                found[index].relations.append(
                    Relation(names[index][head], names[index][tail], label, score, evidence)
                )
        return found

    def annotate(self, doc: Doc, prediction: Found) -> None:
        if sentence_starts(doc) is None:
            self._sentencizer(doc)
        if prediction.mentions:
            set_mentions(doc, prediction.mentions)
        set_relations(doc, prediction.relations, given=False)

    def _may_relate(self, entity: list[Mention], text: Text) -> bool:
        """In an abstract "the model" is one thing. In a whole paper it could be any of a dozen."""
        if len(text) <= self.nameless_words or is_given(text.doc, "mentions"):
            return True
        return not all(map(is_predicted_generic, entity))

    def _read_off(
        self, passage: Passage, scores: PassageScores
    ) -> Iterator[tuple[int, int, str, float, list[int]]]:
        # A relation is no surer than the mentions that state it.
        probabilities = (
            scores.logits.sigmoid().cpu().numpy() * passage.scores[passage.pairs].prod(axis=1)[:, None]
        )
        pairs, labels = np.nonzero((probabilities > self.threshold) & self._schema.labels_of(passage))
        if not len(pairs):
            return
        logits = self.network.score_evidence(passage, pairs, scores.attention).cpu().numpy()
        cited = (logits > 0) | (logits == logits.max(axis=1, keepdims=True))
        names = self.labels
        for (head, tail), label, score, is_cited in zip(
            passage.pair_entities()[pairs].tolist(),
            labels,
            probabilities[pairs, labels].tolist(),
            cited,
            strict=True,
        ):
            evidence = sorted(set(passage.sentence_numbers[is_cited].tolist()))
            yield head, tail, names[label], round(score, SCORE_DIGITS), evidence

    def _batches(self, passages: Iterable[Iterable[Passage]]) -> Iterator[Batch]:
        """Of the passages that have a possible pair."""

        def sized() -> Iterator[tuple[tuple[int, Passage], int]]:
            for index, own in enumerate(passages):
                for passage in own:
                    self._schema.prune(passage)
                    if len(passage.pairs):
                        yield (index, passage), passage.end - passage.start + len(passage.pairs)

        return fill(sized(), self.CHUNK)

    def _score(self, texts: list[Text], batch: Batch) -> Iterator[tuple[int, Passage, PassageScores]]:
        tokens = torch.cat([texts[index].word_vectors(p.start, p.end) for index, p in batch])
        for (index, passage), scores in zip(batch, self.network(tokens, [p for _, p in batch]), strict=True):
            yield index, passage, scores

    def _passages(self, text: Text, mentions: list[Mention], starts: list[int]) -> Iterator[Passage]:
        if not len(text) or len(mentions) < 2:
            return iter(())
        document = Document(
            length=len(text),
            sentence_starts=np.searchsorted(text.tokens, starts),
            spans=text.word_spans(mentions),
            types=type_indices((mention.label for mention in mentions), self.cfg["types"]),
            entities=type_indices((mention.entity for mention in mentions), group_by_entity(mentions)) - 1,
            scores=np.array([1 if m.score is None else m.score for m in mentions], np.float32).clip(0, 1),
        )
        return cut_passages(document, max_words=self.passage_words, max_mentions=self.passage_mentions)

    def _sentences(self, doc: Doc) -> list[int]:
        starts = sentence_starts(doc)
        return np.flatnonzero(self._sentencizer.predict([doc])[0]).tolist() if starts is None else starts

    def _cross_entropy(self, logits: Tensor, truth: np.ndarray, weight: np.ndarray | float) -> Tensor:
        truths, weights = self.tensor(truth).float(), self.tensor(weight).float()
        return binary_cross_entropy_with_logits(logits, truths, weights, reduction="sum")

    @property
    def _schema(self) -> Schema:
        rows = self.cfg["schema"]
        if self._cached_schema is None or self._cached_schema[0] is not rows:
            self._cached_schema = (
                rows,
                Schema(rows, types=len(self.cfg["types"]) + 1, labels=len(self.labels)),
            )
        return self._cached_schema[1]


def _with_entity_ids(doc: Doc, mentions: list[Mention]) -> list[Mention]:
    """Where nothing upstream has grouped the mentions, those of the same text and label are one entity."""
    if all(mention.entity for mention in mentions):
        return mentions
    first: dict[tuple[str, str], int] = {}
    keys = ((doc[mention.start : mention.end].text.lower(), mention.label) for mention in mentions)
    links = [(index, first.setdefault(key, index)) for index, key in enumerate(keys)]
    return link_mentions(mentions, [(new, old) for new, old in links if new != old])
