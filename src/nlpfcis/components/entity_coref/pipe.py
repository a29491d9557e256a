"""The `entity_coref` component."""

import re
from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from torch import Tensor

from ...annotations import COREFERENCE, get_mentions, is_given, set_mentions
from ...corpus.record import GENERIC, Mention, group_by_entity
from ...encoder.listeners import Tok2Vec
from ...layers.joining import join_rows
from ..base import DEFAULT_TOK2VEC, Scorer, TorchPipe
from ..entity_ids import is_predicted_generic, link_mentions
from ..text import Ints, Text, Words, gold_mentions, in_order, is_known, type_indices
from .candidates import ABBREVIATES, SAME_NAME, Candidates, find_candidates

# Two uses of one name need only this logit, where other links need 0.
SAME_NAME_LOGIT = -2.0
# Names are compared without punctuation, which would make one of C and C++, or of 3.5 and 35.
_WORDY = re.compile(r"(?:[^\W\d]|[\s()‐–-]|(?<=[^\W\d])\d++)+")
PRONOUNS = frozenset({
    "it", "its", "itself", "they", "them", "their", "this", "that", "these", "those", "which", "one", "ones",
    "other", "others", "both", "each", "former", "latter", "ours",
})  # fmt: skip


@Language.factory(
    "entity_coref",
    assigns=["doc.spans", "doc._.entities"],
    default_config={
        "model": {"@architectures": "nlpfcis.EntityCoref.v1", "tok2vec": DEFAULT_TOK2VEC},
        "nearest": 24,
        "loss_weight": 1.0,
        "scorer": {"@scorers": "nlpfcis.coref_scorer.v1"},
    },
    default_score_weights={"coref_f": 1.0, "coref_p": None, "coref_r": None},
)
def make_entity_coref(
    nlp: Language, name: str, model: Tok2Vec, nearest: int, loss_weight: float, scorer: Scorer | None
) -> "EntityCoref":
    return EntityCoref(nlp.vocab, model, name, nearest=nearest, loss_weight=loss_weight, scorer=scorer)


class Links(NamedTuple):
    """Over a batch's mentions, as in `Candidates`, with logits: (k,)."""

    pairs: Ints
    features: np.ndarray
    logits: Tensor


class EntityCoref(TorchPipe[list[Mention], list[Mention]]):
    """Gives each mention an entity id. Its labels are the mention types that it was trained on."""

    # Words and pairs scored at once.
    CHUNK = 8192

    def __init__(
        self,
        vocab: Vocab,
        model: Tok2Vec,
        name: str = "entity_coref",
        *,
        nearest: int,
        loss_weight: float,
        scorer: Scorer | None,
    ) -> None:
        super().__init__(vocab, model, name, loss_weight=loss_weight, scorer=scorer)
        self.nearest = nearest

    def survey(self, examples: Iterable[Example]) -> None:
        joinable = {(one, other) for one, other in self.cfg.get("joinable", ())}
        for example in examples:
            for mentions in group_by_entity(gold_mentions(example) or []).values():
                labels = {mention.label for mention in mentions}
                joinable.update(product(labels, labels))
        for label, _ in sorted(joinable):
            self.add_label(label)
        # Mentions of two types are joined only if the training data does so.
        self.cfg["joinable"] = [[one, other] for one, other in sorted(joinable) if one != other]

    def build(self, nlp: Language | None) -> None:
        self.build_network(types=len(self.labels) + 1)

    def target(self, example: Example, text: Text) -> list[Mention] | None:
        # A corpus without coreference still has ids, for its relations to name.
        if not is_known([COREFERENCE], example.reference).all():
            return None
        return [mention for mention in gold_mentions(example) or [] if mention.entity] or None

    def loss(self, texts: list[Text], targets: list[list[Mention]]) -> Tensor:
        """Any earlier mention of the same entity is a right answer."""
        pairs, _, logits = self._score(texts, targets)
        entities = np.array([mention.entity for mentions in targets for mention in mentions])
        new = self.tensor(pairs[:, 0])
        is_right = self.tensor(entities[pairs[:, 0]] == entities[pairs[:, 1]])
        weights = logits.clamp(-50, 50).exp()
        zeros = logits.new_zeros(len(entities))
        has_none = zeros.index_add(0, new, is_right.float()) == 0
        total = zeros.index_add(0, new, weights) + 1
        right = zeros.index_add(0, new, weights * is_right) + has_none
        return (total.log() - right.log()).sum()

    def is_needed(self, doc: Doc) -> bool:
        return not all(mention.entity for mention in get_mentions(doc) or [])

    def decode(self, texts: list[Text]) -> list[list[Mention]]:
        groups = [in_order(get_mentions(text.doc) or []) for text in texts]
        wordy = [(text, group) for text, group in zip(texts, groups, strict=True) if len(text)]
        antecedents: dict[int, int] = {}
        if wordy:
            scored = self._score(*map(list, zip(*wordy, strict=True)))
            antecedents = _choose(
                scored, np.array([_is_name(m, text.doc) for text, group in wordy for m in group])
            )
        linked, offset = [], 0
        for text, group in zip(texts, groups, strict=True):
            span = range(offset, offset + len(group) * bool(len(text)))
            links = [(new - offset, antecedents[new] - offset) for new in span if new in antecedents]
            linked.append(_without_stray_pronouns(link_mentions(group, links), text.doc))
            offset = span.stop
        return linked

    def annotate(self, doc: Doc, prediction: list[Mention]) -> None:
        set_mentions(doc, prediction)

    def _score(self, texts: list[Text], groups: list[list[Mention]]) -> Links:
        words, labels = Words(texts), [mention.label for group in groups for mention in group]
        spans = [text.word_spans(group) for text, group in zip(texts, groups, strict=True)]
        pairs, features = self._candidates(texts, spans, labels)
        joined = np.concatenate([own + offset for own, offset in zip(spans, words.offsets, strict=False)])
        vectors = join_rows(self._read(words, joined, type_indices(labels, self.labels)), len(labels))
        logits = (self.network(vectors, *chunk) for chunk in self._chunks(pairs, features))
        return Links(pairs, features, join_rows(logits, len(pairs)))

    def _candidates(self, texts: list[Text], spans: list[Ints], labels: list[str]) -> Candidates:
        """With the mentions numbered through all the texts."""
        pairs, features, first = [], [], 0
        for text, own in zip(texts, spans, strict=True):
            found = find_candidates(text, own, nearest=self.nearest)
            allowed = self._may_join(labels[first : first + len(own)], found.pairs)
            pairs.append(found.pairs[allowed] + first)
            features.append(found.features[allowed])
            first += len(own)
        return Candidates(np.concatenate(pairs), np.concatenate(features))

    def _read(self, words: Words, spans: Ints, types: Ints) -> Iterator[Tensor]:
        """The mentions' vectors, for a stretch of the words at a time."""
        edges = np.flatnonzero(np.diff(spans[:, 0] // self.CHUNK)) + 1
        for own, own_types in zip(np.split(spans, edges), np.split(types, edges), strict=True):
            tokens = words.vectors(own.min(), own.max())
            yield self.network.read_mentions(tokens, self.tensor(own - own.min()), self.tensor(own_types))

    def _may_join(self, labels: list[str], pairs: Ints) -> np.ndarray:
        names, codes = np.unique(labels, return_inverse=True)
        joinable = {tuple(pair) for pair in self.cfg["joinable"]}
        table = np.array([[one == other or (one, other) in joinable for other in names] for one in names])
        return table[codes[pairs[:, 0]], codes[pairs[:, 1]]]

    def _chunks(self, *arrays: np.ndarray) -> Iterable[tuple[Tensor, ...]]:
        return zip(*(self.tensor(array).split(self.CHUNK) for array in arrays), strict=True)


def _is_name(mention: Mention, doc: Doc) -> bool:
    return mention.label != GENERIC and bool(_WORDY.fullmatch(doc[mention.start : mention.end].text))


def _choose(links: Links, is_name: np.ndarray) -> dict[int, int]:
    """Each mention's antecedent, if any. A name keeps to its earlier uses, or they would drift apart."""
    scores = links.logits.cpu().numpy()
    features = links.features & is_name[links.pairs].all(axis=1, keepdims=True)
    possible = (scores > SAME_NAME_LOGIT * features[:, SAME_NAME]) | features[:, ABBREVIATES]
    order = np.lexsort((scores[possible], features[possible, SAME_NAME]))
    # Later entries win.
    return dict(links.pairs[possible][order].tolist())


def _without_stray_pronouns(mentions: list[Mention], doc: Doc) -> list[Mention]:
    """Less the predicted pronouns that were found to refer to nothing."""
    if is_given(doc, "mentions"):
        return mentions
    kept = {
        m.entity
        for m in mentions
        if not is_predicted_generic(m) or doc[m.start : m.end].text.lower() not in PRONOUNS
    }
    return [mention for mention in mentions if mention.entity in kept]
