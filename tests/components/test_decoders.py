from itertools import combinations, permutations

import numpy as np
import pytest
import spacy
import torch
from hypothesis import given
from hypothesis import strategies as st
from spacy.training import Example

import toy
from nlpfcis import Relation
from nlpfcis.annotations import set_relations
from nlpfcis.components.doc_relations.passages import Document, Edge, cut_passages
from nlpfcis.components.entity_coref.abbreviations import find_abbreviations
from nlpfcis.components.entity_coref.candidates import find_candidates
from nlpfcis.components.entity_ids import link_mentions
from nlpfcis.components.mrc_ner.model import Boundaries, MrcNetwork
from nlpfcis.components.mrc_ner.nesting import choose_nested
from nlpfcis.components.scorers import score_coref, score_mentions, score_relations
from nlpfcis.components.text import Text
from nlpfcis.corpus.record import Mention

spans = st.tuples(st.integers(0, 60), st.integers(1, 6)).map(lambda span: (span[0], sum(span)))


def cross(a, b):
    return a.start < b.start < a.end < b.end or b.start < a.start < b.end < a.end


@given(st.dictionaries(spans, st.floats(0.1, 1)))
def test_only_a_better_crossing_mention_keeps_one_out(scored):
    mentions = [Mention(*span, "X", score=score) for span, score in scored.items()]
    chosen = choose_nested(mentions)
    assert not any(cross(a, b) for a, b in combinations(chosen, 2))
    for lost in set(mentions) - set(chosen):
        assert any(cross(lost, kept) and kept.score >= lost.score for kept in chosen)


@given(st.integers(0, 1000))
def test_candidate_spans_match_enumeration(seed):
    torch.manual_seed(seed)
    network = MrcNetwork(width=4, hidden=4, joint=False, radicals=False, question_lengths=[1, 2])
    start, end = torch.randn(2, 12, 2) + network.CANDIDATE_LOGIT
    limits = torch.randint(13, (12,))
    likely = torch.minimum(start[:, None], end).amax(2) > network.CANDIDATE_LOGIT
    expected = [[i, j + 1] for i in range(12) for j in range(i, limits[i]) if likely[i, j]]
    assert network.candidates(Boundaries(start, end), limits).tolist() == expected


@given(st.lists(st.tuples(spans, st.integers(0, 8)), min_size=2), st.sets(st.integers(1, 65)))
def test_passages_pair_every_two_entities_that_are_next_to_each_other(mentions, starts):
    edges, entities = map(np.array, zip(*sorted(mentions), strict=True))
    document = Document(
        66, np.array(sorted({0, *starts})), edges, entities * 0, entities, np.ones(len(edges))
    )
    paired = set()
    for passage in cut_passages(document, max_words=24, max_mentions=16):
        assert passage.sentences[-1, 1] <= 24
        assert sorted(map(tuple, passage.pair_entities())) == sorted(permutations(passage.entity_numbers, 2))
        paired.update(map(tuple, passage.pair_entities()))
    for ((one, _), a), ((other, _), b) in combinations(sorted(mentions), 2):
        assert a == b or other - one > 1 or (a, b) in paired


def test_the_graphs_edges():
    document = Document(
        6, np.array([0, 3]), np.array([[0, 1], [1, 2], [4, 5]]), np.zeros(3), np.array([0, 1, 0]), np.ones(3)
    )
    (passage,) = cut_passages(document, max_words=99, max_mentions=99)
    edges = {(source, target, Edge(kind)) for source, target, kind in passage.edges().tolist()}
    one_way = {(0, 2, Edge.SAME_ENTITY), (0, 1, Edge.SAME_SENTENCE), (3, 4, Edge.NEXT_SENTENCE)}
    one_way |= {
        (mention, sentence, Edge.MENTION_AND_SENTENCE) for mention, sentence in [(0, 3), (1, 3), (2, 4)]
    }
    assert edges == one_way | {(target, source, kind) for source, target, kind in one_way}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("we use graph convolutional networks ( gcn ) here", {"gcn": "graph convolutional networks"}),
        ("with conditional random fields ( crfs )", {"crfs": "conditional random fields"}),
        ("a long short - term memory ( lstm )", {"lstm": "long short - term memory"}),
        (
            "the stanford question answering dataset ( squad )",
            {"squad": "stanford question answering dataset"},
        ),
        ("as shown before ( 2019 ) and ( see table 2 ) ( ) (", {}),
    ],
)
def test_abbreviations(text, expected):
    assert {short: " ".join(long) for short, long in find_abbreviations(text.split()).items()} == expected


def test_coreference_candidates_are_few_but_reach_a_distant_abbreviation():
    doc = spacy.blank("en")(
        "graph convolutional networks ( gcn ) " + " ".join(f"w{n}" for n in range(2000)) + " gcn"
    )
    mentions = np.array([[0, 3], *([n, n + 1] for n in range(6, len(doc)))])
    pairs, features = find_candidates(Text(doc), mentions, nearest=5)
    assert len(pairs) < 6 * len(mentions)
    assert features[pairs.tolist().index([len(mentions) - 1, 0]), 1]


def test_links_never_join_two_given_entities():
    mentions = [Mention(n, n + 1, "X", entity) for n, entity in enumerate(["", "e1", "b", "", ""])]
    linked = link_mentions(mentions, [(1, 0), (2, 1), (3, 2)])
    assert [mention.entity for mention in linked] == ["e1", "e1", "b", "b", "e2"]


def test_scores_count_what_is_wrong():
    gold, found = toy.corpus()[0], toy.corpus()[0]

    found.spans["entities"] = [span for span in found.spans["entities"] if span.text != "Reyes"]
    set_relations(found, [Relation("n", "a", "founded by", evidence=[0])], given=False)
    examples = [Example(found, gold)]
    assert (score_mentions(examples)["mentions_p"], score_mentions(examples)["mentions_r"]) == (1, 0.75)
    assert score_coref(examples)["coref_r"] == 0
    # The tail has lost a mention, so it is another entity.
    assert score_relations(examples)["relations_f"] == 0
