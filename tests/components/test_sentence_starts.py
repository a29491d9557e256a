import pickle

import pytest
import spacy
from spacy.tokens import Doc

import toy
from hard_texts import HARD_TEXTS
from nlpfcis.components.sentence_starts.pipe import SentenceStarts
from nlpfcis.training.corpus import create_corpus


@pytest.fixture(scope="module")
def nlp(tiny_bert):
    nlp = toy.chain(tiny_bert, heads=())
    nlp.add_pipe("sentence_starts", config={"model": {"tok2vec": toy.LISTENER, "precision": "fp32"}})
    toy.train(nlp, steps=60)
    return nlp


def sentences(doc):
    return [sentence.text for sentence in doc.sents]


@pytest.mark.parametrize("chunk", [1, 4096])
def test_it_learns_the_sentences(nlp, chunk, monkeypatch, tmp_path):
    monkeypatch.setattr(SentenceStarts, "CHUNK", chunk)
    nlp.to_disk(tmp_path)
    for own in (nlp, spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        assert list(map(sentences, own.pipe(toy.TEXTS))) == list(map(sentences, toy.corpus()))


def test_a_blank_line_ends_a_sentence_and_is_none_itself(nlp):
    text = "\n\nAda Reyes\r\n \r\nfounded\nNorvex.\n\n\nReyes lives in Talby.\n\n"
    assert [own.strip() for own in sentences(nlp(text))] == [
        "Ada Reyes",
        "founded\nNorvex.",
        "Reyes lives in Talby.",
    ]


def test_given_sentences_stay(nlp):
    doc = Doc(nlp.vocab, words=["It", "rained", ".", "Bo"], sent_starts=[True, True, False, False])
    assert sentences(nlp(doc)) == ["It", "rained . Bo"]


def test_it_fills_in_around_the_marks_and_mentions_that_a_doc_has(nlp):
    doc = nlp.make_doc(toy.TEXTS[0])
    doc[2].is_sent_start = True
    assert sentences(nlp(doc)) == ["Ada Reyes", "founded Norvex.", "Reyes lives in Talby."]
    doc = nlp.make_doc(toy.TEXTS[0])
    doc.spans["entities"] = [doc[3:6]]
    assert sentences(nlp(doc)) == [toy.TEXTS[0]]


def test_gold_text_gets_sentences_without_the_model(nlp, tmp_path):
    (tmp_path / "a.txt").write_text(toy.TEXTS[0])
    (example,) = create_corpus(tmp_path / "a.txt")(nlp)
    assert sentences(example.reference) == sentences(toy.corpus()[0])


def test_hard_texts_get_in_a_batch_what_they_get_alone(nlp):
    texts = [*HARD_TEXTS.values(), *toy.TEXTS]
    assert list(map(sentences, nlp.pipe(texts))) == [sentences(nlp(text)) for text in texts]
