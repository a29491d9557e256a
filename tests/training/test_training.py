from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pytest
import spacy
import torch
from spacy.cli.train import train

import nlpfcis
import toy
from nlpfcis.annotations import COREFERENCE, get_mentions, known_labels
from nlpfcis.training.corpus import create_corpus
from nlpfcis.training.optimizer import create_adamw

CONFIGS = Path(__file__).parents[2] / "configs"


@pytest.mark.parametrize(
    ("given", "entities"),
    [(["sentences"], None), (["mentions"], ["", "", "", ""]), (["entities"], list("anat"))],
)
def test_the_pipeline_gets_only_the_given_layers(table, given, entities):
    example = next(iter(create_corpus(table, given)(spacy.blank("en"))))
    mentions = get_mentions(example.predicted)
    assert (mentions and [mention.entity for mention in mentions]) == entities
    assert example.predicted.has_annotation("SENT_START") == ("sentences" in given)
    assert example.predicted._.relations is None
    assert toy.findings(example.reference) == toy.findings(toy.corpus()[0])


def test_a_corpus_knows_its_own_labels_and_those_it_is_free_of(table):
    *_, last = create_corpus(table, free_of=["Method"])(spacy.blank("en"))
    assert set(known_labels(last.reference)) == {
        "PER",
        "ORG",
        "LOC",
        "founded by",
        "residence",
        "Method",
        COREFERENCE,
    }


def test_both_rates_warm_up_and_decay():
    optimizer = create_adamw(1.0, 0.1, warmup_steps=2, total_steps=6, weight_decay=0)
    encoder, head = (torch.nn.Linear(1, 1, bias=False) for _ in range(2))
    thinc_weight = np.zeros(1, dtype="f")
    history = []
    for _ in range(7):
        history.append([encoder.weight.item(), head.weight.item(), thinc_weight[0]])
        for network in (encoder, head):
            network.weight.grad = torch.ones(1, 1)
            optimizer.step_network(network, is_encoder=network is encoder)
        thinc_weight, _ = optimizer((0, "W"), thinc_weight, np.ones(1, dtype="f"))
    assert -np.diff(history, axis=0) == pytest.approx(
        np.outer([0.5, 1, 1, 0.75, 0.5, 0.25], [0.1, 1, 1]), rel=1e-3
    )


def test_the_inverse_square_root_falls_from_the_end_of_the_warm_up():
    optimizer = create_adamw(1.0, warmup_share=0.25, total_steps=16, decay="inverse_sqrt", weight_decay=0)
    weight, history = np.zeros(1, dtype="f"), [0.0]
    for _ in range(16):
        weight, _ = optimizer((0, "W"), weight, np.ones(1, dtype="f"))
        history.append(weight[0])
    assert -np.diff(history)[[0, 3, 8, 15]] == pytest.approx([0.25, 1, 2 / 3, 0.5], rel=1e-3)
    assert optimizer.progress == 1


def test_the_ready_made_pipelines_configs_train(tiny_bert, tmp_path):
    for name in ("docred", "redocred-train", "redocred-dev", "scierc-train", "scierc-dev"):
        nlpfcis.write(toy.corpus(), tmp_path / f"{name}.tsv")
    short = {"paths.corpus": str(tmp_path), "training.max_steps": 40, "training.eval_frequency": 40}
    short |= {"training.optimizer.warmup_steps": 1}
    encoder = {"components.encoder.model.name": tiny_bert, "components.encoder.model.overlap": 8}
    train(CONFIGS / "en.cfg", tmp_path / "one", overrides=short | encoder)
    train(
        CONFIGS / "en-dense.cfg",
        tmp_path / "two",
        overrides=short | {"paths.source": str(tmp_path / "one/model-last")},
    )
    for name in ("general", "scientific"):
        nlpfcis.write(toy.corpus(), tmp_path / f"{name}.tsv")
    last = {"paths.source": str(tmp_path / "two/model-last"), "paths.collages": str(tmp_path)}
    train(CONFIGS / "en-collages.cfg", tmp_path / "three", overrides=short | last | {"training.max_steps": 1})
    assert spacy.load(tmp_path / "three/model-last").pipe_names[1:] == ["encoder", *toy.HEADS]
    one, two = (spacy.load(tmp_path / name / "model-last") for name in ("one", "two"))
    assert two.meta["performance"]["mrc_ner_loss"] < one.meta["performance"]["mrc_ner_loss"]
    assert one.get_pipe("encoder").model.to_bytes() != two.get_pipe("encoder").model.to_bytes()


def test_every_entry_point_resolves():
    points = [point for point in distribution("nlpfcis").entry_points if point.group != "console_scripts"]
    assert len(points) > 10
    for point in points:
        # One that names a package only has it imported.
        if point.load() and point.attr:
            assert callable(getattr(spacy.registry, point.group.partition("_")[2]).get(point.name))


def test_a_corpus_without_coreference_does_not_teach_it(trained, tmp_path):
    nlpfcis.write(toy.corpus()[1], tmp_path / "a.tsv")
    (example,) = create_corpus(tmp_path / "a.tsv")(trained)
    assert trained.get_pipe("entity_coref").target(example, None) is None
