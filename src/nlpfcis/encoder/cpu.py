"""Getting the most from a CPU's cores and memory."""

import ctypes
import os
import platform
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import torch

Task = TypeVar("Task")
Result = TypeVar("Result")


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


def side_by_side(run: Callable[[Task], Result], tasks: Sequence[Task]) -> Iterator[Result]:
    """`map`, with one of torch's threads a task. That beats sharing out each small operation among them."""
    threads = torch.get_num_threads()
    if len(tasks) < threads:
        yield from map(run, tasks)
        return
    try:
        # What the caller does with each result must not wake OpenMP's threads, which spin before they sleep.
        torch.set_num_threads(1)
        with ThreadPoolExecutor(threads, initializer=_use_one_thread) as pool:
            yield from pool.map(run, tasks)
    finally:
        torch.set_num_threads(threads)


def _use_one_thread() -> None:
    # Asking first stops torch from setting its own number at the thread's first operation.
    torch.get_num_threads()
    torch.set_num_threads(1)
