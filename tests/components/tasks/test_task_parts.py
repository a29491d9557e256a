from itertools import compress

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin

import nlpfcis
from nlpfcis.annotations.tasks import join_texts, text_starts
from nlpfcis.components.tasks import metrics
from nlpfcis.components.tasks.edit_scripts import COPY, ScriptIndex, derive
from nlpfcis.components.tasks.mlm import corrupt
from nlpfcis.corpus.grouping import like_lengths

WORDS = st.text("abABİß-", min_size=1, max_size=6)


@given(st.lists(st.tuples(WORDS, WORDS), min_size=1, max_size=8))
def test_a_script_fits_its_word_and_makes_its_target(pairs):
    index = ScriptIndex([COPY, *{derive(*pair) for pair in pairs} - {COPY}])
    for word, target in pairs:
        assert derive(word, target).apply(word) == target
        (fits,) = index.fitting([word])
        assert fits[index.places[derive(word, target)]]
        assert all(script.apply(word) for script in compress(index.scripts, fits))


def test_scripts_carry_over_to_like_words_only():
    scripts = [derive("Cities", "city"), derive("gemacht", "machen"), derive("was", "be")]
    words = ["ponies", "gesagt", "Was", "twas"]
    made = {
        word: [script.apply(word) for script in compress(scripts, fits)]
        for word, fits in zip(words, ScriptIndex(scripts).fitting(words), strict=True)
    }
    assert made == {"ponies": ["pony"], "gesagt": ["sagen"], "Was": ["be"], "twas": []}


@pytest.mark.parametrize(
    ("metric", "gold", "found", "expected"),
    [
        (metrics.accuracy, ["a", "b", "", "a"], ["a", "a", "a", "a"], 2 / 3),
        (metrics.micro_f1, ["a", "b", "a"], ["a", "a", "a"], 2 / 3),
        (metrics.macro_f1, ["a", "b", "a"], ["a", "a", "a"], 0.4),
        (metrics.span_f1, ["B-X", "I-X", "O", "B-Y"], ["B-X", "O", "O", "B-Y"], 0.5),
        (metrics.span_f1, ["B-X", "", "O"], ["B-X", "B-Y", "O"], 1),
        (metrics.span_f1, ["B-X|B-Y", "I-X", "hot"], ["B-X", "I-X", "hot"], 0.8),
        (metrics.multi_micro_f1, ["a|b", "O"], ["b", "c"], 0.5),
        (metrics.multi_macro_f1, ["a|b", "O"], ["b", "c"], 1 / 3),
        (metrics.multi_accuracy, ["a|b", "O"], ["b|a", "c"], 0.5),
        (metrics.las, ["2:nsubj:pass", "0:ROOT", "2:obj", "2:x"], ["2:nsubj", "0:ROOT", "2:obl", "1:x"], 0.5),
        (metrics.uas, ["2:nsubj", "0:ROOT", "2:obj", "2:x"], ["2:nsubj", "0:ROOT", "2:obl", "1:x"], 0.75),
        (metrics.pearson, ["1", "2", "3"], ["1", "3", "2"], 0.5),
        (metrics.pearson, ["1", "2"], ["1", "1"], 0),
        (metrics.bleu, ["a b c d e"], ["a b c d"], np.exp(-0.25)),
        (metrics.perplexity, [1, 3], [16.0, 1.0], 2),
    ],
)
def test_metrics(metric, gold, found, expected):
    assert metric([(gold, found)]) == pytest.approx(expected)


def test_masking_follows_bert():
    pieces = np.full(100_000, 7)
    shown, chosen = corrupt(pieces, np.random.default_rng(0), mask=-1, vocabulary=10_000)
    assert len(set(chosen)) == 15_000
    assert (np.delete(shown, chosen) == 7).all() and (pieces == 7).all()
    assert [np.mean(shown[chosen] == piece) for piece in (-1, 7)] == pytest.approx([0.8, 0.1], abs=0.01)


@given(st.lists(st.integers(1, 300)), st.integers(1, 400))
def test_batches_of_like_length_hold_everything_within_their_budget(lengths, budget):
    batches = list(like_lengths(lengths, budget))
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    assert all(len(batch) == 1 or len(batch) * max(lengths[i] for i in batch) <= budget for batch in batches)


def test_task_values_survive_saving_and_retokenizing(tmp_path):
    nlp = spacy.blank("en")
    doc = join_texts(nlp("New York\n sleeps"), nlp(""), nlp("No."))
    doc._.tasks.update(chunk=["B", "I", "", "O", "O", "O"], score=0.5)
    (loaded,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(nlp.vocab)
    assert dict(loaded._.tasks) == dict(doc._.tasks) and text_starts(loaded) == [0, 4, 4]
    with loaded.retokenize() as retokenizer:
        retokenizer.merge(loaded[:2])
    assert loaded._.tasks["chunk"] == ["B", "", "O", "O", "O"] and text_starts(loaded) == [0, 3, 3]
    nlpfcis.write([doc], tmp_path / "a.tsv")
    (read,) = nlpfcis.read(tmp_path / "a.tsv", nlp.vocab)
    assert read._.tasks["score"] == 0.5 and read._.tasks["chunk"][-4:] == ["I", "O", "O", "O"]
    del doc._.tasks["chunk"]
    assert dict(doc._.tasks) == {"score": 0.5}
    with pytest.raises(ValueError, match="has 1 values"):
        doc._.tasks["chunk"] = ["B"]
