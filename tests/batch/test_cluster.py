import socket
from pathlib import Path

import dask
import psutil
import pytest
from distributed import LocalCluster

import nlpfcis
import toy
from nlpfcis.batch import journal, settings
from reading import saved
from running import contents, files, perform_or_die, run, table


@pytest.fixture(scope="module")
def cluster():
    """Its one worker has two threads, and another working directory than the tests."""
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        LocalCluster(
            n_workers=1,
            threads_per_worker=2,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
    ):
        own = psutil.Process()
        sockets = [s for process in (own, *own.children(recursive=True)) for s in process.net_connections()]
        assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
        yield cluster.scheduler_address


def test_a_cluster_gives_what_one_process_does(cluster, model, small_tasks, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("model").symlink_to(model)
    saved(tmp_path, "in/bad.tsv", table(1) + "x")
    saved(tmp_path, "in/small.txt", toy.TEXTS[0])
    nlpfcis.write(toy.corpus() * 5, "in/large.jsonl")
    command = ["annotate", "in", "--model", "model", "--overwrite", "-o"]
    result = run(*command, "there", "--scheduler", cluster)
    assert result.exit_code == 1
    assert "bad.tsv, line 12: found 1 fields" in result.stderr
    run(*command, "here")
    assert files(Path("there")) == files(Path("here"))
    assert list(map(toy.findings, nlpfcis.read("there"))) == list(map(toy.findings, nlpfcis.read("here")))
    assert "Skipped 2 files" in run(*command, "there").stdout


@pytest.fixture
def convert(cluster, tmp_path):
    saved(tmp_path, "in/a.tsv", table(1))
    return lambda: run(
        "convert", tmp_path / "in", "-o", tmp_path / "out", "--to", "tsv", "--scheduler", cluster
    )


def test_a_file_that_kills_workers(convert, tmp_path, monkeypatch):
    assert convert().exit_code == 0
    monkeypatch.setattr("nlpfcis.batch.run.perform", perform_or_die)
    saved(tmp_path, "in/deadly.tsv", table(1))
    assert "deadly.tsv: two workers died" in convert().stderr
    monkeypatch.undo()
    assert convert().exit_code == 0
    assert contents(tmp_path / "out") == contents(tmp_path / "in")


def test_a_worker_with_another_version_is_refused(convert, monkeypatch):
    monkeypatch.setattr(settings, "own_code", lambda: "other")
    assert "A worker has another version of nlpfcis" in convert().stderr


def test_a_worker_that_cannot_see_the_output_is_refused(convert, tmp_path, monkeypatch):
    monkeypatch.setattr(journal.Journal, "create", lambda self: None)
    assert "a worker cannot see this folder" in convert().stderr
    assert not (tmp_path / "out").exists()


def test_a_scheduler_that_is_not_there(tmp_path):
    with socket.socket() as unanswered, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        unanswered.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        result = run(
            "convert", toy.SAMPLES / "lone-quote.tsv", "-o", tmp_path, "--to", "tsv", "--scheduler", address
        )
    assert (result.exit_code, files(tmp_path)) == (1, [])
    assert result.stderr.startswith(f"Cannot reach the Dask scheduler at {address}")
