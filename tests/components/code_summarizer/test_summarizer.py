import json
from pathlib import Path

import pytest
import spacy
import torch
from spacy.cli.train import train
from spacy.tokens import DocBin
from spacy.training import Example
from spacy.util import fix_random_seed
from typer.testing import CliRunner

from nlpfcis import CorpusError, CorpusWarning
from nlpfcis.cli import app
from nlpfcis.components.code_summarizer.corpus import read_pairs
from nlpfcis.training.optimizer import create_adamw

CONFIGS = Path(__file__).parents[3] / "configs"
SMALL = {"width": 16, "decoder_width": 32, "precision": "fp32"}
NOUNS = [first + second for first in ("ba", "ko", "mi", "tu") for second in ("ro", "la", "ne")]
SHAPES = {
    "def get_{0}(self):\n    return self.{0}": "Return the {0}.",
    "def drop(a, {0}_id):\n    if a:\n        del a[{0}_id]": "Remove {0}_id from the table.",
}
PAIRS = [(code.format(noun), summary.format(noun)) for noun in NOUNS for code, summary in SHAPES.items()]


def start(model=(), **settings):
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe("code_summarizer", config={"model": SMALL | dict(model), **settings})
    examples = [Example(nlp.make_doc(code), nlp.make_doc(code)) for code, _ in PAIRS]
    for example, (_, summary) in zip(examples, PAIRS, strict=True):
        example.reference._.summary = summary
    pipe.initialize(lambda: examples, code_words=11, comment_words=6)
    return nlp, examples


def update(nlp, examples, steps, rate=0.02):
    optimizer = create_adamw(learn_rate=rate)
    return [nlp.update(examples, sgd=optimizer)["code_summarizer"] for _ in range(steps)]


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    fix_random_seed(0)
    nlp, examples = start()
    update(nlp, examples, 50)
    nlp.to_disk(folder := tmp_path_factory.mktemp("summarizer"))
    return nlp, examples, folder


def test_it_overfits_and_copies_names_that_it_never_saw(fitted):
    nlp, examples, _ = fitted
    scores = nlp.evaluate(examples)
    assert [scores[f"summary_{name}"] for name in ("bleu", "sentence_bleu", "rouge_l")] == pytest.approx(
        [1] * 3
    )
    for code, summary in SHAPES.items():
        assert nlp(code.format("zebra"))._.summary == summary.format("zebra")


def test_saved_and_loaded_it_predicts_the_same(fitted):
    nlp, _, folder = fitted
    doc = nlp(PAIRS[1][0])
    (stored,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(nlp.vocab)
    for other in (stored, spacy.load(folder)(doc.text), start()[0].from_bytes(nlp.to_bytes())(doc.text)):
        assert (other._.summary, other._.summary_statements) == (PAIRS[1][1], doc._.summary_statements)
    assert {row["line"]: row["text"] for row in doc._.summary_statements}[2] == "if a:"
    assert sum(row["weight"] for row in doc._.summary_statements) == pytest.approx(1, abs=1e-3)


def test_a_long_function_is_read_to_its_end_and_leaves_its_batch_alone(fitted):
    pipe = spacy.load(fitted[2], config={"components.code_summarizer.statements": 3000}).get_pipe(
        "code_summarizer"
    )
    long, short = pipe.summarize(["def f(x):\n" + "    x += 1\n" * 2000, PAIRS[0][0]])
    assert short.text == PAIRS[0][1]
    assert long.text
    assert {row["line"] for row in long.statements} == set(range(1, 2002))


def test_what_is_not_a_function_gets_no_summary(fitted):
    with pytest.warns(CorpusWarning, match="Plain words") as caught:
        docs = list(fitted[0].pipe(["", "Plain words.", PAIRS[0][0]]))
    assert len(caught) == 1
    assert [doc._.summary for doc in docs] == [None, None, PAIRS[0][1]]


def test_it_needs_summaries_and_weights():
    nlp = spacy.blank("en")
    nlp.add_pipe("code_summarizer")
    with pytest.raises(ValueError, match="no weights yet"):
        nlp(PAIRS[0][0])
    with pytest.raises(ValueError, match=r"doc\._\.summary"):
        nlp.initialize()


@pytest.mark.parametrize(
    "model",
    [{"views": ["ast"]}, {"views": ["cfg"], "copying": False}, {"attention": "flat"}, {"attention": "none"}],
)
def test_each_ablation_learns(model):
    nlp, examples = start(model)
    losses = update(nlp, examples, 8)
    assert losses[-1] < 0.7 * losses[0]
    assert nlp(PAIRS[0][0])._.summary


def test_each_stage_trains_its_own_weights():
    nlp, examples = start(likelihood_steps=1, critic_steps=1, max_length=8)
    network = nlp.get_pipe("code_summarizer").network
    optimizer = create_adamw()
    for expected in ({"actor"}, {"critic"}, {"actor", "critic"}):
        before = {name: weight.clone() for name, weight in network.state_dict().items()}
        nlp.update(examples, sgd=optimizer)
        changed = [
            name for name, weight in network.state_dict().items() if not torch.equal(weight, before[name])
        ]
        assert {"critic" if name.startswith("critic") else "actor" for name in changed} == expected


def test_the_reward_alone_raises_the_reward():
    nlp, examples = start(likelihood_steps=0, critic_steps=2, likelihood_weight=0.0, max_length=8, beams=1)
    update(nlp, examples, 2)
    before = nlp.evaluate(examples)["summary_sentence_bleu"]
    update(nlp, examples, 40, rate=0.01)
    assert nlp.evaluate(examples)["summary_sentence_bleu"] > before + 0.15


def test_the_configs_train_on_a_source_tree_and_save_no_function(tmp_path):
    (tree := tmp_path / "tree").mkdir()
    (tree / "notes.txt").write_text("Not code.")
    with pytest.raises(CorpusError, match="no function here"):
        list(read_pairs(tree))
    (tree / "a.py").write_text(
        "\n".join(code.replace(":\n", f":\n    {text!r}\n", 1) for code, text in PAIRS[:4])
    )
    assert list(read_pairs(tree)) == PAIRS[:4]
    common = {"paths.train": str(tree), "paths.dev": str(tree), "training.max_steps": 2}
    small = {f"components.code_summarizer.model.{name}": value for name, value in SMALL.items()}
    train(CONFIGS / "papers/code-summaries.cfg", overrides=common | small)
    train(CONFIGS / "code.cfg", tmp_path / "first", overrides=common | small)
    first = {"paths.likelihood": str(tmp_path / "first/model-last")}
    train(CONFIGS / "code-reinforce.cfg", tmp_path / "second", overrides=common | first)
    nlp = spacy.load(tmp_path / "second/model-last")
    assert nlp.get_pipe("code_summarizer").network.critic.value.weight.any()
    assert not any("def get" in string for string in nlp.vocab.strings)


def test_the_command_goes_on_past_a_broken_file(fitted, tmp_path):
    code = 'class A:\n    @property\n    def get_x(self):\n        """Old."""\n        return self.x\n'
    (tmp_path / "a.py").write_text("x = 1\ndef f(:\n")
    (tmp_path / "b.py").write_text(code + "raise SystemExit(7)\n")
    result = CliRunner().invoke(app, ["summarize", str(tmp_path), "--model", str(fitted[2]), "--beams", "1"])
    assert result.exit_code == 1
    assert f"{tmp_path / 'a.py'}, line 2" in result.stderr
    (row,) = map(json.loads, result.stdout.splitlines())
    assert (row["file"], row["name"], row["line"]) == (str(tmp_path / "b.py"), "get_x", 3)
    assert row["summary"]
    assert {one["line"]: one["text"] for one in row["statements"]} == {
        3: "def get_x(self):",
        5: "return self.x",
    }
    assert (tmp_path / "b.py").read_text().startswith(code)


def test_the_command_names_a_pipeline_that_cannot_summarize(tmp_path):
    (tmp_path / "a.py").write_text("")
    result = CliRunner().invoke(app, ["summarize", str(tmp_path / "a.py"), "--model", "blank:en"])
    assert (result.exit_code, result.stdout) == (1, "")
    assert "has no code_summarizer" in result.stderr
