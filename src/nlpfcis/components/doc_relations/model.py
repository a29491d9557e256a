"""The network of `doc_relations`: graph convolution, a context for each pair, and a bilinear classifier."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from spacy.util import registry
from torch import Tensor, nn

from ...encoder.listeners import Tok2Vec
from ...encoder.precision import Precision
from ...layers.activation import GELU
from ...layers.bilinear import GroupedBilinear
from ...layers.dropout import Dropout
from ...layers.graph import GraphConvolution
from ...layers.paths import PathRules
from ...layers.recurrent import BiLSTM
from ...layers.spans import (
    SpanEmbedding,
    TypeEmbedding,
    group_logsumexp,
    group_means,
    log_buckets,
    small_embedding,
    span_means,
)
from ..base import with_network
from .passages import Edge, Passage

DISTANCES = 16
# Entities that appear later than this share one coreference embedding.
RANKS = 32


@registry.architectures("nlpfcis.DocRelations.v1")
def build_doc_relations(
    tok2vec: Tok2Vec,
    hidden: int = 256,
    recurrent: bool = False,
    graph_layers: int = 2,
    rules: int = 0,
    precision: Precision = "auto",
) -> Tok2Vec:
    """recurrent: read the words with a BiLSTM first, each beside its mention's type and entity.

    rules: how many soft rules over paths correct the scores.
    """
    network = partial(
        RelationNetwork, hidden=hidden, recurrent=recurrent, graph_layers=graph_layers, rules=rules
    )
    return with_network("doc_relations", tok2vec, network, precision)


@dataclass
class Graph:
    """Passages side by side, as one graph. Indices count through all of them; see `Passage` for shapes."""

    spans: Tensor
    types: Tensor
    entities: Tensor
    # The order in which each mention's entity first appears in its passage.
    ranks: Tensor
    sentences: Tensor
    edges: Tensor
    pairs: Tensor
    sentence_gaps: Tensor

    @classmethod
    def join(cls, passages: list[Passage], device: torch.device) -> "Graph":
        columns = []
        all_mentions = sum(len(passage.spans) for passage in passages)
        words = mentions = entities = sentences = 0
        for passage in passages:
            edges, count = passage.edges(), len(passage.spans)
            edges[:, :2] += np.where(edges[:, :2] < count, mentions, all_mentions + sentences - count)
            columns.append(
                (
                    passage.spans + words,
                    passage.types,
                    passage.entities + entities,
                    passage.entities,
                    passage.sentences + words,
                    edges,
                    passage.pairs + mentions,
                    passage.sentence_gaps(),
                )
            )
            words += passage.end - passage.start
            mentions += count
            entities += len(passage.entity_numbers)
            sentences += len(passage.sentences)
        return cls(
            *(torch.as_tensor(np.concatenate(part), device=device) for part in zip(*columns, strict=True))
        )


class PassageScores(NamedTuple):
    """logits: (pairs, labels); attention: (pairs, words), each pair's weights on the passage's words."""

    logits: Tensor
    attention: Tensor


def signed_buckets(distances: Tensor) -> Tensor:
    return log_buckets(distances.abs(), DISTANCES) + DISTANCES * (distances < 0)


class PairAttention(nn.Module):
    """The words that both entities of a pair attend to (after Zhou et al., 2021)."""

    HEADS = 4
    HEAD_WIDTH = 32
    # Offsets beyond this share the last bucket.
    REACH = 256
    buckets: Tensor

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.query = nn.Linear(hidden, self.HEADS * self.HEAD_WIDTH)
        self.key = nn.Linear(hidden, self.HEADS * self.HEAD_WIDTH)
        self.register_buffer(
            "buckets", signed_buckets(torch.arange(-self.REACH, self.REACH + 1)), persistent=False
        )
        # The heads start out with preferences for near words, from strong to none.
        nearness = -torch.arange(DISTANCES).repeat(2) * torch.linspace(0.6, 0, self.HEADS)[:, None]
        self.by_offset = nn.Parameter(nearness)
        self.in_sentence = nn.Parameter(torch.ones(self.HEADS, 1, 1))

    def forward(self, queries: Tensor, keys: Tensor, passage: Passage) -> Tensor:
        """queries: (mentions, heads, width); keys: (words, heads, width). Returns (pairs, words)."""
        tensor = partial(torch.as_tensor, device=keys.device)
        words = np.arange(len(keys))
        offsets = (words - passage.spans[:, :1]).clip(-self.REACH, self.REACH) + self.REACH
        first, end = passage.sentences[passage.sentence_of].T[..., None]
        logits = (queries.transpose(0, 1) @ keys.permute(1, 2, 0)).float() * self.HEAD_WIDTH**-0.5
        by_offset = self.by_offset.index_select(1, self.buckets).index_select(1, tensor(offsets).flatten())
        logits = (
            logits + by_offset.view_as(logits) + self.in_sentence * tensor((first <= words) & (words < end))
        )
        by_mention = logits.softmax(dim=2).transpose(0, 1).flatten(1)
        by_entity = group_means(by_mention, tensor(passage.entities), len(passage.entity_numbers))
        head, tail = tensor(passage.entities[passage.pairs]).unbind(1)
        both = by_entity.index_select(0, head) * by_entity.index_select(0, tail)
        both = both.unflatten(1, (self.HEADS, len(keys))).sum(dim=1) + 1e-12
        return both / both.sum(dim=1, keepdim=True)


class RecurrentReader(nn.Module):
    """A BiLSTM over word, type and coreference embeddings (Song and Lu, 2025)."""

    FEATURES = 20

    def __init__(self, width: int, hidden: int, types: int) -> None:
        super().__init__()
        # Row 0 is for the words outside mentions.
        self.entity_type = nn.Embedding(types + 1, self.FEATURES)
        self.rank = nn.Embedding(RANKS + 1, self.FEATURES)
        self.dropout = Dropout()
        self.lstm = BiLSTM(width + 2 * self.FEATURES, hidden)

    def forward(self, tokens: Tensor, graph: Graph, lengths: list[int]) -> Tensor:
        """tokens: (words, width). Returns (words, hidden)."""
        features = np.zeros((len(tokens), 2), dtype=np.int64)
        own = torch.stack([graph.types, graph.ranks.clamp(max=RANKS - 1)], dim=1).cpu().numpy() + 1
        for (start, end), values in zip(graph.spans.tolist(), own, strict=True):
            features[start:end] = values
        types, ranks = torch.as_tensor(features, device=tokens.device).unbind(1)
        return self.lstm(
            torch.cat([self.dropout(tokens), self.entity_type(types), self.rank(ranks)], 1), lengths
        )


class RelationNetwork(nn.Module):
    def __init__(
        self,
        *,
        width: int,
        hidden: int,
        recurrent: bool,
        graph_layers: int,
        rules: int,
        types: int,
        labels: int,
    ) -> None:
        super().__init__()
        self.reader = RecurrentReader(width, hidden, types) if recurrent else None
        width = hidden if recurrent else width
        self.word = nn.Sequential(nn.LayerNorm(width), Dropout(), nn.Linear(width, hidden))
        self.span = SpanEmbedding(width, hidden)
        self.entity_type = TypeEmbedding(types, hidden)
        self.rank = small_embedding(RANKS, hidden)
        self.norm = nn.LayerNorm(hidden)
        self.graph = nn.ModuleList(GraphConvolution(hidden, kinds=len(Edge)) for _ in range(graph_layers))
        self.attention = PairAttention(hidden)
        # Each of these gives the head's half and the tail's half.
        self.from_entity = nn.Linear(hidden, 2 * hidden)
        self.from_mention = nn.Linear(hidden, 2 * hidden)
        self.from_context = nn.Linear(hidden, 2 * hidden)
        self.from_words_apart = small_embedding(2 * DISTANCES, 2 * hidden)
        self.from_sentences_apart = small_embedding(4, 2 * hidden)
        self.dropout = Dropout()
        self.classify = GroupedBilinear(hidden, labels, group=16, bias=-6.0)
        self.rules = PathRules(labels, rules) if rules else None
        self.evidence = nn.Sequential(nn.Linear(6, 32), GELU(), nn.Linear(32, 1))

    def forward(self, tokens: Tensor, passages: list[Passage]) -> list[PassageScores]:
        """tokens: (words, width), the passages' end to end."""
        graph = Graph.join(passages, tokens.device)
        lengths = [passage.end - passage.start for passage in passages]
        if self.reader:
            tokens = self.reader(tokens, graph, lengths).float()
        words = self.word(tokens)
        mentions = self._read_mentions(tokens, words, graph)
        entities = group_logsumexp(mentions, graph.entities, sum(len(p.entity_numbers) for p in passages))

        heads = (PairAttention.HEADS, PairAttention.HEAD_WIDTH)
        queries = self.attention.query(mentions).unflatten(1, heads).split([len(p.spans) for p in passages])
        keys = self.attention.key(words).unflatten(1, heads).split(lengths)
        attention = list(map(self.attention, queries, keys, passages))
        context = torch.cat(list(map(torch.matmul, attention, words.split(lengths))))

        head, tail = graph.pairs.unbind(1)
        roles = self.from_mention(mentions) + self.from_entity(entities).index_select(0, graph.entities)
        as_head, as_tail = roles.chunk(2, dim=1)
        pairs = (
            torch.cat([as_head.index_select(0, head), as_tail.index_select(0, tail)], dim=1)
            + self.from_context(context)
            + self.from_words_apart(signed_buckets(graph.spans[tail, 0] - graph.spans[head, 0])).to(
                roles.dtype
            )
            + self.from_sentences_apart(graph.sentence_gaps.clamp(max=3)).to(roles.dtype)
        )
        logits = self.classify(*self.dropout(pairs.tanh()).chunk(2, dim=1)).float()
        sizes = [len(passage.pairs) for passage in passages]
        scores = list(logits.split(sizes))
        if self.rules:
            nodes = [len(passage.entity_numbers) for passage in passages]
            scores = list(map(self.rules, scores, graph.ranks[graph.pairs].split(sizes), nodes))
        return list(map(PassageScores, scores, attention))

    def score_evidence(self, passage: Passage, pairs: np.ndarray, attention: Tensor) -> Tensor:
        """pairs: (k,), indices; attention: (pairs, words). Returns logits: (k, sentences)."""
        tensor = partial(torch.as_tensor, device=attention.device)
        count = len(passage.sentences)
        sentence_of_word = np.searchsorted(
            passage.sentences[1:, 0], np.arange(attention.shape[1]), side="right"
        )
        share = attention.new_zeros(len(pairs), count).index_add(
            1, tensor(sentence_of_word), attention[pairs]
        )
        present = np.zeros((len(passage.entity_numbers), count), dtype=bool)
        present[passage.entities, passage.sentence_of] = True
        has_head, has_tail = present[passage.entities[passage.pairs[pairs]].T]
        is_closest = (passage.sentence_of[passage.pairs[pairs], None] == np.arange(count)).any(axis=1)
        is_first = np.broadcast_to(passage.sentence_numbers == 0, has_head.shape)
        in_one = np.broadcast_to((has_head & has_tail).any(axis=1, keepdims=True), has_head.shape)
        facts = tensor(np.stack([has_head, has_tail, is_closest, is_first, in_one], axis=2)).float()
        learned = self.evidence(torch.cat([facts, share[..., None]], dim=2))[..., 0].float()
        # Through this term, gold evidence also teaches the attention where to look.
        return learned + share.logit(eps=1e-4)

    def _read_mentions(self, tokens: Tensor, words: Tensor, graph: Graph) -> Tensor:
        """Returns (mentions, hidden)."""
        features = self.entity_type(graph.types) + self.rank(graph.ranks.clamp(max=RANKS - 1))
        nodes = self.norm(
            torch.cat([self.span(tokens, graph.spans) + features, span_means(words, graph.sentences)])
        )
        for layer in self.graph:
            nodes = layer(nodes, graph.edges)
        return nodes[: len(graph.spans)]
