"""Where tasks run on this machine."""

import gc
import multiprocessing
import os
import signal
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from multiprocessing.connection import Connection
from threading import Thread
from typing import Any, Protocol

from .settings import Settings

# The tokens that make a worker worth starting, and the memory to allow for it.
_ANNOTATOR, _CONVERTER = (25_000, 2 << 30), (500_000, 1 << 30)
# What sizes the thread pools of torch, numpy, pyarrow and the tokenizers when they are imported.
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS")


class Pool(Protocol):
    def capacity(self) -> int:
        """How many tasks may be unfinished at once."""

    def submit(self, call: Callable[[], Any]) -> Future: ...

    def result(self, future: Future) -> Any:
        """None if the worker has died."""

    def close(self) -> None:
        """Abandons any unfinished tasks."""


class LocalPool:
    """An executor a process, so that a death takes no other task with it. Each starts when first needed."""

    def __init__(self, workers: int, threads: int) -> None:
        self._workers = workers
        self._threads = threads
        # A forked process would inherit the locks of torch's and pyarrow's threads.
        self._context = multiprocessing.get_context("spawn")
        self._lifeline, self._our_end = self._context.Pipe(duplex=False)
        self._latest: dict[ProcessPoolExecutor, Future] = {}

    def capacity(self) -> int:
        return self._workers

    def submit(self, call: Callable[[], Any]) -> Future:
        for executor in [executor for executor, future in self._latest.items() if future.done()]:
            try:
                self._latest[executor] = executor.submit(call)
                return self._latest[executor]
            except BrokenProcessPool:
                del self._latest[executor]
                executor.shutdown()
        executor = ProcessPoolExecutor(
            1, self._context, _prepare, (self._threads, gc.get_threshold(), self._lifeline)
        )
        self._latest[executor] = executor.submit(call)
        return self._latest[executor]

    def result(self, future: Future) -> Any:
        return None if isinstance(future.exception(), BrokenProcessPool) else future.result()

    def close(self) -> None:
        self._our_end.close()
        for executor in self._latest:
            executor.shutdown()


def _prepare(threads: int, gc_threshold: tuple[int, int, int], lifeline: Connection) -> None:
    # The command searches for cycles less often than Python would, and so should its workers.
    gc.set_threshold(*gc_threshold)
    # Ctrl-C reaches every process, and the command decides what follows.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for name in _THREAD_VARIABLES:
        if not (os.environ.get(name, "").isdecimal() and 0 < int(os.environ[name]) < threads):
            os.environ[name] = str(threads)
    Thread(target=_exit_with, args=[lifeline], daemon=True).start()


def _exit_with(lifeline: Connection) -> None:
    """The other end closes when the command is done, and also when it is killed."""
    with suppress(OSError):
        lifeline.poll(None)
    os._exit(0)


def count_cores() -> int:
    """Those that this process may use, in a container or a SLURM job too."""
    from joblib import cpu_count  # type: ignore[import-untyped]

    return min(cpu_count(), cpu_count(only_physical_cores=True))


def default_workers(tokens: float, settings: Settings | None) -> int:
    """One a core, as far as the free memory goes and the job repays their start."""
    least_tokens, most_bytes = _ANNOTATOR if settings else _CONVERTER
    if tokens < 2 * least_tokens or (settings and settings.gpu_id >= 0):
        return 1
    from psutil import virtual_memory  # type: ignore[import-untyped]

    return max(1, min(count_cores(), int(tokens // least_tokens), virtual_memory().available // most_bytes))
