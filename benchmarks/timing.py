"""Timing rivals in turns, so that a busy moment on the machine hurts them alike."""

import gc
import subprocess
import sys
import time
import weakref
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from statistics import median
from typing import Any

_built: list[Callable[[], object]] = []


def apart(build: Callable[..., Callable[[], object]], *arguments: Any) -> Callable[[], object]:
    """What `build(*arguments)` returns, run in a process of its own.

    Our components tune their process's allocator, and a rival must not gain from that.
    """
    process = ProcessPoolExecutor(1, get_context("spawn"))
    process.submit(_build, build, *arguments).result()

    def run() -> None:
        process.submit(_run).result()

    # A pool that is merely dropped may still be closing when Python exits, which then prints a traceback.
    weakref.finalize(run, process.shutdown)
    return run


def _build(build: Callable[..., Callable[[], object]], *arguments: Any) -> None:
    _built.append(build(*arguments))


def _run() -> None:
    _built[0]()


def native_precisions(gpu_id: int = -1) -> list[str]:
    """Emulated, bf16 is too slow to be worth timing or scoring."""
    # Imported late, to keep torch out of the benchmarks that need none.
    import torch

    from nlpfcis.encoder.precision import uses_bf16

    device, names = ("cpu", ["fp32", "int8"]) if gpu_id < 0 else ("cuda", ["fp32"])
    return [*names, "bf16"] if uses_bf16("auto", torch.device(device)) else names


def python(*arguments: object) -> None:
    """Run a new interpreter, and show nothing but its errors."""
    result = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)
    if result.returncode:
        raise SystemExit(result.stderr)


def timed(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def race(rivals: dict[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """The median seconds of each, after one round to warm up."""
    seconds: dict[str, list[float]] = {name: [] for name in rivals}
    for _ in range(rounds + 1):
        for name, run in rivals.items():
            gc.collect()
            seconds[name].append(timed(run))
    return {name: median(times[1:]) for name, times in seconds.items()}


def report(title: str, seconds: dict[str, float], words: int | None = None) -> None:
    """Each rival's speed against the first's."""
    print(f"\n{title}")
    baseline = next(iter(seconds.values()))
    for name, taken in seconds.items():
        rate = f"{words / taken:12,.0f} words/s" if words else ""
        print(f"  {name:44}{taken:8.3f} s{rate}{baseline / taken:8.2f}x", flush=True)
