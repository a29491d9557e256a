import pytest

import nlpfcis
import toy


@pytest.fixture
def table(tmp_path):
    nlpfcis.write(toy.corpus(), tmp_path / "toy.tsv")
    return tmp_path / "toy.tsv"


@pytest.fixture
def command(table, tiny_bert, tmp_path):
    """The arguments that train components on the toy corpus, into tmp_path / out."""

    def arguments(*components, out="out", data=table):
        options = ["--encoder", tiny_bert, "--set", "components.encoder.model.overlap=8"]
        options += ["--set", "training.eval_frequency=1000"]
        return ["train", data, "--dev", data, "-o", tmp_path / out, *options, "--component", *components]

    return arguments


@pytest.fixture(scope="session")
def model(trained, tmp_path_factory):
    trained.to_disk(folder := tmp_path_factory.mktemp("model"))
    return folder
