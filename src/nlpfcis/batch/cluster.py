"""Running tasks on a Dask cluster."""

import gc
import logging
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Any

from ..corpus.errors import CorpusError, warn

try:
    from distributed import Client, KilledWorker, get_worker
except ImportError:
    raise CorpusError('--scheduler needs Dask. In a clone of nlpfcis, run: pip install ".[dask]"') from None

# A process has one pipeline, and neither that nor a memory zone is safe between threads.
_ONE_AT_A_TIME = Lock()


class ClusterPool:
    def __init__(self, address: str, landmark: Path, *, uses_torch: bool) -> None:
        """landmark: a file in the output folder, which each worker must be able to see."""
        self._address = address
        self._task = partial(nlpfcis_task, landmark, uses_torch, gc.get_threshold())
        # It logs a traceback when the scheduler goes away, of which the user is told in one line.
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
        try:
            self._client = Client(address, set_as_default=False)
        except (OSError, ValueError) as error:
            raise CorpusError(f"Cannot reach the Dask scheduler at {address}: {error}") from None
        self._executor = self._client.get_executor(pure=False)
        self.workers = len(self._client.nthreads())
        if not self.workers:
            warn(None, "the cluster has no workers yet. Waiting for them.")

    def capacity(self) -> int:
        """Enough to keep each worker busy, and to make an adaptive cluster grow."""
        try:
            return 3 * len(self._client.nthreads()) + 8
        except Exception as error:
            raise CorpusError(f"Lost the Dask scheduler at {self._address}: {error}") from None

    def submit(self, call: Callable[[], Any]) -> Future:
        # As a partial, the task is opaque to Dask, which would search its arguments for collections.
        return self._executor.submit(partial(self._task, call))

    def result(self, future: Future) -> Any:
        try:
            return future.result()
        except KilledWorker:
            return None
        except CorpusError:
            raise
        except Exception as error:
            raise CorpusError(
                f"The cluster at {self._address} gave up a task ({type(error).__name__}: {error}). "
                "Is its scheduler still running, and is nlpfcis installed there and on each worker?"
            ) from None

    def close(self) -> None:
        self._client.close()


def nlpfcis_task(
    landmark: Path, uses_torch: bool, gc_threshold: tuple[int, int, int], call: Callable[[], Any]
) -> Any:
    """Dask shows it by this name."""
    if not landmark.exists():
        raise CorpusError(
            "a worker cannot see this folder. Write to a file system that all share.", landmark.parent
        )
    with _ONE_AT_A_TIME:
        gc.set_threshold(*gc_threshold)
        if uses_torch:
            import torch

            torch.set_num_threads(get_worker().state.nthreads)
        return call()
