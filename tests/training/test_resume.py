import os
import signal
import subprocess
import sys

from thinc.api import Config

import nlpfcis
import toy
from nlpfcis.training.budget import State, TimeBudget
from nlpfcis.training.folder import RunFolder
from running import run

# Small batches, so that the place in the data matters.
SETTINGS = ["--set", "training.batcher.size=10", "--set", "training.eval_frequency=5"]


def weights(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob("model-*/*/model")}


def test_a_killed_run_ends_as_an_undisturbed_one_does(command, tmp_path):
    def arguments(out):
        return [*command("ner", "mrc_ner", "doc_relations", out=out), *SETTINGS, "--steps", 40]

    line = [sys.executable, "-m", "nlpfcis", *map(str, arguments("killed"))]
    # As many threads as this process has, since they decide the order of a sum.
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True, env=environment) as process:
        next(line for line in process.stdout if "step 5 " in line)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert "Resuming from step" in run(*arguments("killed"), "--resume").stdout
    run(*arguments("whole"))
    assert len(weights(tmp_path / "whole")) == 8
    assert weights(tmp_path / "killed") == weights(tmp_path / "whole")


def test_a_folder_takes_one_run_at_a_time(command, tmp_path):
    with RunFolder(tmp_path / "out").claimed(Config({"paths": {}})):
        assert "another run is training here" in run(*command("mrc_ner"), "--steps", 1).stderr


def test_only_the_same_run_is_resumed(command, table, tmp_path):
    arguments = [*command("mrc_ner"), "--resume", "--steps"]
    assert run(*arguments, 2).exit_code == 0
    before = weights(tmp_path / "out")
    assert "Trained for 2 steps" in run(*arguments, 2).stdout
    assert weights(tmp_path / "out") == before
    assert "Trained for 3 steps" in run(*arguments, 3).stdout
    assert "training.dropout = 0.1, not 0.3" in run(*arguments, 4, "--set", "training.dropout=0.3").stderr
    nlpfcis.write(toy.corpus()[::-1], table)
    assert "the data has changed" in run(*arguments, 4).stderr
    (tmp_path / "out/checkpoint.safetensors").write_bytes(b"half")
    assert "damaged" in run(*arguments, 4).stderr


def test_a_time_budget_holds_with_evaluations_included():
    budget, state = TimeBudget(1200, dev_words=40_000), State(seconds=30, first_step_at=30)
    shares, evaluations = [], 1
    while budget.share_used(state) < 1:
        shares.append((state.step + 1) / budget.total_steps(state))
        state.step, state.words = state.step + 1, state.words + 800
        state.seconds, state.stepping_seconds = state.seconds + 1, state.stepping_seconds + 1
        if budget.wants_evaluation(state):
            state.evaluated_at, state.evaluation_seconds = state.seconds, 20
            state.seconds, evaluations = state.seconds + 20, evaluations + 1
    assert 1199 <= state.seconds + 20 <= 1201
    assert 4 <= evaluations <= 6
    assert shares == sorted(shares)
    assert shares[0] < 0.01 and shares[-1] > 0.99
