"""Runs in real processes, which meet with accidents."""

import os
import pty
import resource
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress
from functools import partial

import psutil
import pytest

import nlpfcis
import toy
from nlpfcis.batch.pools import LocalPool
from reading import saved
from running import contents, files, perform_or_die, run, table


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """A command less its output folder, and what it writes when nothing disturbs it."""
    folder = tmp_path_factory.mktemp("corpus")
    for number in range(40):
        saved(folder, f"in/{number}.tsv", table(1, sentences=4000 if number == 7 else 800))
        saved(folder, f"in/{number}.entities.tsv", "id\tstart\tend\tlabel\nd0\t0\t1\tPER\n")
    command = ["convert", folder / "in", "--to", "tsv", "-o"]
    run(*command, folder / "calm", "--workers", 1)
    return command, contents(folder / "calm")


def start(command, folder, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    arguments = [sys.executable, "-m", "nlpfcis", *map(str, command), str(folder), "--workers", "2"]
    return psutil.Popen(arguments, start_new_session=True, **options)


def wait_for(condition, process):
    while not condition():
        assert process.poll() is None, "The run ended too early."
        time.sleep(0.002)


def workers_of(process):
    return [child for child in process.children() if "spawn_main" in " ".join(child.cmdline())]


@pytest.mark.parametrize(
    ("send", "number", "outputs"),
    [(os.killpg, signal.SIGKILL, 1), (os.killpg, signal.SIGKILL, 15), (os.kill, signal.SIGKILL, 8)],
)
def test_sigkill(send, number, outputs, corpus, tmp_path):
    command, calm = corpus
    process = start(command, tmp_path)
    wait_for(lambda: len(list(tmp_path.glob("*.entities.tsv"))) >= outputs, process)
    send(process.pid, number)
    # The pipes close only when every worker has gone too.
    process.communicate(timeout=60)
    left = contents(tmp_path)
    for name in (f"{number}.tsv" for number in range(40) if f"{number}.tsv" in left):
        assert all(left[own] == calm[own] for own in (name, name.replace(".", ".entities.")))
    assert run(*command, tmp_path).exit_code == 0
    assert contents(tmp_path) == calm


def test_ctrl_c(corpus, tmp_path):
    command, calm = corpus
    # Tests that run in the background would hand on an ignored SIGINT.
    process = start(command, tmp_path, preexec_fn=partial(signal.signal, signal.SIGINT, signal.SIG_DFL))
    wait_for(lambda: len(list(tmp_path.glob("*.entities.tsv"))) >= 15, process)
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate(timeout=60)[1] == "Stopped. The same command goes on from here.\n"
    assert process.returncode == 130
    assert contents(tmp_path).items() < calm.items()
    assert "Skipped" in run(*command, tmp_path).stdout
    assert contents(tmp_path) == calm


def test_a_dead_worker_is_replaced(corpus, tmp_path):
    command, calm = corpus
    process = start(command, tmp_path)
    wait_for(lambda: any(tmp_path.glob("*.tsv")), process)
    workers_of(process)[0].kill()
    output, errors = process.communicate(timeout=60)
    assert (process.returncode, output[:18], errors) == (0, "Converted 40 files", "")
    assert contents(tmp_path) == calm


def test_a_file_that_kills_its_workers_fails_alone(tmp_path, monkeypatch):
    monkeypatch.setattr("nlpfcis.batch.run.perform", perform_or_die)
    for name in [*range(15), "deadly"]:
        saved(tmp_path, f"in/{name}.tsv", table(1))
    result = run("convert", tmp_path / "in", "-o", tmp_path / "out", "--to", "tsv", "--workers", 2)
    assert result.stderr.startswith(f"{tmp_path / 'in/deadly.tsv'}: two workers died")
    assert (result.exit_code, len(files(tmp_path / "out"))) == (1, 15)


def test_a_disk_that_takes_no_more(corpus, tmp_path):
    command, calm = corpus
    process = start(
        command, tmp_path, preexec_fn=partial(resource.setrlimit, resource.RLIMIT_FSIZE, (300_000,) * 2)
    )
    errors = process.communicate(timeout=60)[1]
    assert (process.returncode, errors) == (
        1,
        f"{command[1] / '7.tsv'}: File too large ({tmp_path / '7.tsv'}).\n",
    )
    assert contents(tmp_path) == {name: own for name, own in calm.items() if not name.startswith("7.")}
    assert "Skipped 39 files" in run(*command, tmp_path).stdout
    assert contents(tmp_path) == calm


def test_progress_shows_on_a_terminal(corpus, tmp_path):
    ours, theirs = pty.openpty()
    process = start(corpus[0], tmp_path, stderr=theirs, env=os.environ | {"TERM": "xterm", "COLUMNS": "100"})
    os.close(theirs)
    shown = b""
    with suppress(OSError):
        while more := os.read(ours, 4096):
            shown += more
    os.close(ours)
    process.communicate(timeout=60)
    assert b"40/40 files, 176,000 tokens, " in shown
    assert b" a second, 0:00:00 left" in shown


def test_workers_get_their_share_of_threads(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "64")
    with closing(LocalPool(1, threads=3)) as pool:
        assert pool.submit(partial(os.getenv, "OMP_NUM_THREADS")).result() == "3"


def test_annotations_do_not_depend_on_the_workers(model, small_tasks, tmp_path):
    for number, text in enumerate(toy.TEXTS * 2):
        saved(tmp_path, f"in/{number}.txt", text)
    nlpfcis.write(toy.corpus() * 5, tmp_path / "in/large.jsonl")
    found = []
    for workers in (1, 2):
        folder = tmp_path / str(workers)
        result = run(
            "annotate", tmp_path / "in", "-o", folder, "--model", model, "--overwrite", "--workers", workers
        )
        assert "9 files, 28 documents" in result.stdout
        found.append(list(map(toy.findings, nlpfcis.read(folder))))
    assert found[0] == found[1] == list(map(toy.findings, toy.corpus() * 7))
