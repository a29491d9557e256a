import multiprocessing
import pickle
import signal

import pytest
import torch

import toy


@pytest.fixture
def deadline():
    """A hang becomes a failure."""

    def give_up(*_):
        for child in multiprocessing.active_children():
            child.kill()
        raise TimeoutError

    previous = signal.signal(signal.SIGALRM, give_up)
    signal.alarm(90)
    yield
    signal.alarm(0)
    signal.signal(signal.SIGALRM, previous)


def test_n_process_after_the_parent_has_run_on_two_threads(trained, deadline):
    # Long enough for torch to share its work out.
    texts = [*toy.TEXTS, " ".join(toy.TEXTS * 40)] * 2
    torch.set_num_threads(2)
    try:
        alone = list(map(toy.findings, trained.pipe(texts, batch_size=5)))
        assert list(map(toy.findings, trained.pipe(texts, n_process=2, batch_size=5))) == alone
        assert torch.get_num_threads() == 2
    finally:
        torch.set_num_threads(1)


def test_a_used_pipeline_can_be_sent_to_a_process_that_is_spawned(trained):
    expected = list(map(toy.findings, trained.pipe(toy.TEXTS)))
    assert list(map(toy.findings, pickle.loads(pickle.dumps(trained)).pipe(toy.TEXTS))) == expected


def test_a_memory_zone_leaves_nothing_behind(trained):
    expected = toy.findings(trained(toy.TEXTS[0]))
    before = len(trained.vocab.strings)
    for number in range(3):
        with trained.memory_zone():
            docs = list(trained.pipe([toy.TEXTS[0], f"Zed{number} founded Qux{number}."]))
            assert toy.findings(docs[0]) == expected
    assert len(trained.vocab.strings) == before
