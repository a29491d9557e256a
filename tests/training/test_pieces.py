import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

import nlpfcis
import strategies
import toy
from nlpfcis.annotations import to_doc
from nlpfcis.training.corpus import create_corpus
from nlpfcis.training.pieces import cut

VOCAB = spacy.blank("en").vocab


@given(strategies.records("a"), st.integers(1, 6))
def test_pieces_keep_every_token_and_mention(record, length):
    def mentions(parts):
        return sorted((part.tokens[m.start : m.end], m[2:4]) for part in parts for m in part.mentions or ())

    pieces = cut(record, length)
    assert [token for piece in pieces for token in piece.tokens] == record.tokens
    assert mentions(pieces) == mentions([record])
    for piece in pieces:
        assert len(piece.tokens) <= length or piece.mentions or piece.heads
        # This checks the ends and the evidence of each relation.
        to_doc(piece, VOCAB)


def test_cuts_fall_between_sentences_and_parted_relations_are_reported(tmp_path):
    doc = toy.corpus()[0]
    doc._.relations.append(nlpfcis.Relation("n", "t", "seat"))
    nlpfcis.write(doc, tmp_path / "a.tsv")
    with pytest.warns(nlpfcis.CorpusWarning, match="in 1 relation"):
        docs = [e.reference for e in create_corpus(tmp_path / "a.tsv", max_length=8)(spacy.blank("en"))]
    assert [doc.text.strip() for doc in docs] == ["Ada Reyes founded Norvex.", "Reyes lives in Talby."]
    assert [(r.label, r.evidence) for d in docs for r in d._.relations] == [
        ("founded by", (0,)),
        ("residence", (0,)),
    ]
