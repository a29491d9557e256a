"""Timing rivals in turns, so that a busy moment on the machine hurts them alike."""

import gc
import time
from collections.abc import Callable
from statistics import median


def race(rivals: dict[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """The median seconds of each, after one round to warm up."""
    seconds: dict[str, list[float]] = {name: [] for name in rivals}
    for _ in range(rounds + 1):
        for name, run in rivals.items():
            gc.collect()
            start = time.perf_counter()
            run()
            seconds[name].append(time.perf_counter() - start)
    return {name: median(times[1:]) for name, times in seconds.items()}


def report(title: str, seconds: dict[str, float], words: int | None = None) -> None:
    """Each rival's speed against the first's."""
    print(f"\n{title}")
    baseline = next(iter(seconds.values()))
    for name, taken in seconds.items():
        rate = f"{words / taken:12,.0f} words/s" if words else ""
        print(f"  {name:44}{taken:8.3f} s{rate}{baseline / taken:7.1f}x", flush=True)
