"""The `dependency` component: a tree with one root for each sentence."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from spacy.tokens import Doc
from spacy.training import Example
from torch import Tensor
from torch.nn.functional import cross_entropy

from ...annotations import sentence_starts
from ...annotations.tasks import Tasks
from ...corpus.grouping import fill, like_lengths
from ...layers.trees import best_trees
from ..text import Ints, Text
from .base import task
from .metrics import accuracy, las, uas
from .parser_network import Roles
from .token_task import UNLABELLED, TokenTask


class Tree(NamedTuple):
    """Each word's head, which for a root is itself, and its label. Either may be UNLABELLED."""

    heads: Ints
    labels: Ints


@task("dependency", "nlpfcis.BiaffineParser.v1", attribute="dep")
class Dependency(TokenTask[Tree]):
    """Its values are `head:label`, with heads counted from 1 and 0 for a root."""

    METRICS = {"las": las, "uas": uas, "acc": accuracy}  # noqa: RUF012
    ATTRIBUTES = ("dep",)
    # A longer sentence is parsed in parts, whose roots hang from the first part's.
    LONGEST = 512
    # Arcs labelled at once. Each has a vector for every label, and more would fall out of the CPU's cache.
    LABEL_CHUNK = 512

    def learn_labels(self, examples: Iterable[Example]) -> None:
        arcs: set[str] = set()
        for example in examples:
            arcs.update(filter(None, self.gold(example)))
            if "0:root" in Tasks(example.reference).get(self.name, ()):
                self.cfg["root"] = "0:root"
        labels = {(head == "0", label) for head, _, label in (arc.partition(":") for arc in arcs) if label}
        for is_root, label in sorted(labels):
            self.add_label(label)
            self.cfg.setdefault("root_labels" if is_root else "other_labels", []).append(label)

    def values(self, doc: Doc) -> list[str]:
        return [self.cfg.get("root", arc) if arc == "0:ROOT" else arc for arc in super().values(doc)]

    def realign(self, values: list[str], sources: Ints) -> list[str]:
        moved = {str(source + 1): place + 1 for place, source in enumerate(sources) if source >= 0} | {"0": 0}
        arcs = (arc.partition(":") for arc in super().realign(values, sources))
        return [f"{moved[head]}:{label}" if head in moved else "" for head, _, label in arcs]

    def encode_values(self, values: list[str], text: Text) -> Tree:
        numbers, _, labels = zip(*(value.partition(":") for value in values), strict=True)
        heads = [(int(n) or place + 1) - 1 if n else UNLABELLED for place, n in enumerate(numbers)]
        return Tree(np.array(heads), self.indices(labels))

    def loss(self, texts: list[Text], targets: list[Tree]) -> Tensor:
        roles = self.network(*self.inputs(texts))
        offsets = np.cumsum([0, *map(len, texts)])
        heads = np.concatenate(
            [np.where(t.heads < 0, t.heads, t.heads + offsets[i]) for i, t in enumerate(targets)]
        )
        known = np.flatnonzero(heads >= 0)
        labels = np.concatenate([target.labels for target in targets])
        loss = cross_entropy(
            self._score_labels(roles, known, heads[known]), self.tensor(labels[known]), reduction="sum"
        )
        for words, is_word, scores in self._score_arcs(roles, self._sentences(texts)):
            own = heads[words] - words[:, :1]
            # A head may lie outside the sentence that the pipeline found.
            own[~is_word | (own < 0) | (own >= is_word.sum(axis=1, keepdims=True))] = UNLABELLED
            loss = loss + cross_entropy(scores.flatten(0, 1), self.tensor(own.ravel()), reduction="sum")
        return loss

    def choose(self, texts: list[Text]) -> list[str]:
        groups = list(fill(((edges, edges[1] - edges[0]) for edges in self._sentences(texts)), self.CHUNK))
        starts = [group[0][0] for group in groups]
        lengths = list(map(len, texts))
        places, heads = np.arange(sum(lengths)), np.empty(sum(lengths), dtype=np.int64)
        labels: list[str] = []
        for group, first, roles in zip(groups, starts, self.chunks(texts, starts), strict=True):
            own = self._choose_heads(roles, [(start - first, end - first) for start, end in group])
            heads[first : first + len(own)] = first + own
            labels += self._choose_labels(roles, own)
        numbers = np.where(heads == places, 0, heads + 1 - np.repeat(np.cumsum([0, *lengths[:-1]]), lengths))
        return [f"{number}:{label}" for number, label in zip(numbers.tolist(), labels, strict=True)]

    def _choose_heads(self, roles: Roles, sentences: list[tuple[int, int]]) -> Ints:
        heads = np.arange(len(roles.arc_head))
        for words, is_word, scores in self._score_arcs(roles, sentences):
            trees = best_trees(scores.cpu().numpy(), is_word.sum(axis=1))
            heads[words[is_word]] = (trees + words[:, :1])[is_word]
        for start, end in sentences:
            if end - start > self.LONGEST:
                roots = start + np.flatnonzero(heads[start:end] == np.arange(start, end))
                heads[roots] = roots[0]
        return heads

    def _choose_labels(self, roles: Roles, heads: Ints) -> Iterator[str]:
        names = self.labels
        barred = np.array(
            [~np.isin(names, self.cfg.get(key, names)) for key in ("other_labels", "root_labels")]
        )
        places = np.arange(len(heads))
        for words in np.split(places, places[self.LABEL_CHUNK :: self.LABEL_CHUNK]):
            logits = self._score_labels(roles, words, heads[words]).cpu().numpy()
            logits[barred[(heads[words] == words).astype(int)]] = -np.inf
            yield from (names[label] for label in logits.argmax(axis=1).tolist())

    def _sentences(self, texts: list[Text]) -> list[tuple[int, int]]:
        """Their edges among all the texts' words. A Doc without boundaries is one sentence."""
        edges, offset = [], 0
        for text in texts:
            edges += (offset + np.searchsorted(text.tokens, sentence_starts(text.doc) or [0])).tolist()
            offset += len(text)
        return list(pairwise(dict.fromkeys([*edges, offset])))

    def _score_arcs(
        self, roles: Roles, sentences: list[tuple[int, int]]
    ) -> Iterator[tuple[Ints, np.ndarray, Tensor]]:
        """For each batch of sentences of like length: its words, which of them are no padding, and scores."""
        parts = [
            (at, min(end - at, self.LONGEST))
            for start, end in sentences
            for at in range(start, end, self.LONGEST)
        ]
        starts, lengths = np.array(parts).T
        for batch in like_lengths(lengths.tolist(), self.CHUNK):
            places = np.arange(lengths[batch[0]])
            is_word = places < lengths[batch, None]
            words = starts[batch, None] + places * is_word
            dependents, heads = (self._rows(role, words) for role in (roles.arc_dependent, roles.arc_head))
            yield words, is_word, self.network.arcs(dependents, heads, self.tensor(lengths[batch]))

    def _score_labels(self, roles: Roles, words: Ints, heads: Ints) -> Tensor:
        return self.network.labels(
            self._rows(roles.label_dependent, words), self._rows(roles.label_head, heads)
        )

    def _rows(self, vectors: Tensor, rows: Ints) -> Tensor:
        return torch.index_select(vectors, 0, self.tensor(rows.ravel())).unflatten(0, rows.shape)
