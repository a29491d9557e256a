"""What is trained on a GPU annotates alike there and on the CPU. Skipped without CUDA and CuPy."""

import pytest
import spacy
import torch
from spacy.training import Example
from thinc.compat import has_cupy_gpu, has_torch_cuda_gpu

import nlpfcis
import toy
import toy_tasks
from hard_texts import HARD_TEXTS
from running import contents, run

pytestmark = pytest.mark.skipif(not (has_cupy_gpu and has_torch_cuda_gpu), reason="needs a CUDA GPU")

SETTINGS = ["training.optimizer.learn_rate=0.01", "training.dropout=0.05", "training.eval_frequency=1000"]
SETTINGS += ["components.encoder.model.overlap=8"]


@pytest.fixture(autouse=True)
def back_to_the_cpu():
    yield
    spacy.require_cpu()


@pytest.fixture
def train(tiny_bert, tmp_path):
    def on_the_gpu(*arguments):
        settings = [f"--set={setting}" for setting in SETTINGS]
        result = run(
            "train", "-o", tmp_path / "run", "--encoder", tiny_bert, "--gpu-id", 0, *settings, *arguments
        )
        assert result.exit_code == 0, result.output
        return tmp_path / "run" / "model-best"

    return on_the_gpu


def on_each_device(model, read):
    results = []
    for choose in (spacy.require_gpu, spacy.require_cpu):
        choose()
        nlp = spacy.load(model)
        results.append(read(nlp))
        device = nlp.pipeline[-1][1].model.shims[0].device
        assert device.type == ("cuda" if choose is spacy.require_gpu else "cpu")
    return results


@pytest.mark.parametrize("mentions", ["mrc_ner", "radical_ner", "ner"])
def test_entities_and_relations(train, tmp_path, mentions):
    nlpfcis.write(toy.corpus(), table := tmp_path / "toy.tsv")
    (terms := tmp_path / "terms.txt").write_text("Norvex\nTalby\n")
    arguments = [table, "--dev", table, "--component", mentions, "entity_coref", "doc_relations"]
    arguments += ["--dictionary", terms] * (mentions != "ner")
    train(*arguments, "--steps", 100)
    model = train(*arguments, "--steps", 200, "--resume")
    gpu, cpu = on_each_device(model, lambda nlp: list(map(toy.findings, nlp.pipe(toy.TEXTS))))
    assert gpu == cpu
    assert gpu[0] == toy.findings(toy.corpus()[0])


def test_every_task(train, tmp_path):
    def read(nlp):
        texts = ["Ada Reyes founded Norvex.", "It rained in Talby"]
        layers = ["LEMMA", "POS", "MORPH", "HEAD", "DEP", "ENT_TYPE"]
        return [doc.to_array(layers).tolist() for doc in nlp.pipe(texts)]

    model = train("--datasets", toy_tasks.write(tmp_path), "--steps", 200, "--smoothing", 0.5)
    gpu, cpu = on_each_device(model, read)
    assert gpu == cpu
    assert spacy.load(model).meta["performance"]["similarity_pearson"] > 0.9


def test_code_summaries_in_every_stage(tmp_path):
    spacy.require_gpu()
    nlp = spacy.blank("en")
    nlp.add_pipe("code_summarizer", config={"likelihood_steps": 60, "critic_steps": 2})
    code = "def get_size(self):\n    return self.size"
    example = Example(nlp.make_doc(code), nlp.make_doc(code))
    example.reference._.summary = "Return the size."
    toy.train(nlp, steps=64, data=[example] * 3)
    nlp.to_disk(tmp_path)
    assert on_each_device(tmp_path, lambda nlp: nlp(code)._.summary) == ["Return the size."] * 2


def test_the_ready_made_pipeline_on_hard_texts():
    def read(nlp):
        return [toy.findings(doc)[0] for doc in nlp.pipe([*toy.TEXTS, *HARD_TEXTS.values()])]

    gpu, cpu = on_each_device("nlpfcis", read)
    assert gpu[0] and gpu[: len(toy.TEXTS)] == cpu[: len(toy.TEXTS)]


def test_hard_texts_can_be_trained_on(tiny_bert):
    spacy.require_gpu()
    nlp = toy.chain(tiny_bert, precision="auto")
    hard = [Example(nlp.make_doc(text), nlp.make_doc(text)) for text in ("", *HARD_TEXTS.values())]
    optimizer = toy.train(nlp, steps=1)
    assert 0 < nlp.update([*toy.examples(nlp), *hard], sgd=optimizer)["mrc_ner"] < float("inf")


def test_the_annotate_command(trained, tmp_path):
    trained.to_disk(model := tmp_path / "model")
    (text := tmp_path / "in.txt").write_text(toy.TEXTS[0])
    torch.cuda.reset_peak_memory_stats()
    assert run("annotate", text, "-o", tmp_path / "out", "--model", model, "--gpu-id", 0).exit_code == 0
    assert torch.cuda.max_memory_allocated() > 0
    assert b"founded by" in contents(tmp_path / "out")["in.relations.tsv"]
