"""Getting the most from a CPU's cores and memory."""

import ctypes
import os
import platform
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import islice
from threading import Thread
from typing import TypeVar

import torch

Task = TypeVar("Task")
Result = TypeVar("Result")

# The tasks a thread whose results are held at once.
WAVE = 16


def use_one_thread_after_fork() -> None:
    """OpenMP's threads do not survive a fork, and a child that asked for them would wait forever."""
    # Windows cannot fork.
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


@cache
def reuse_freed_memory() -> None:
    """Or glibc hands each pass's activations back to the system, and the next pages them in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(trim_threshold, 512 << 20)
        mallopt(mmap_threshold, 32 << 20)


def side_by_side(run: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
    """`map`, with one of torch's threads a task. That beats sharing out each small operation among them.

    Results come in waves, as the caller's own operations would wake OpenMP's threads to spin beside ours.
    """
    threads, waiting = torch.get_num_threads(), iter(tasks)
    while wave := list(islice(waiting, WAVE * threads)):
        yield from _in_threads(run, wave, threads) if 1 < threads <= len(wave) else map(run, wave)


def _in_threads(run: Callable[[Task], Result], tasks: Sequence[Task], threads: int) -> list[Result]:
    def use_one_thread() -> None:
        # Asking first stops torch from setting its own number at the thread's first operation.
        torch.get_num_threads()
        torch.set_num_threads(1)
        # Torch also keeps the last number that was set, for any thread that starts later.
        (other := Thread(target=torch.set_num_threads, args=[threads])).start()
        other.join()

    with ThreadPoolExecutor(threads, initializer=use_one_thread) as pool:
        return list(pool.map(run, tasks))
