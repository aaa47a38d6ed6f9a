"""Clocks, and the table that the figures go into."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import torch

# A longer run varies little, and is not repeated.
_ENOUGH_SECONDS = 2


def seconds(work: Callable[[], Any], warm_up: Callable[[], Any] | None = None) -> float:
    """The median of as many runs as fit in two seconds. A GPU's queued work counts."""
    (warm_up or work)()
    times: list[float] = []
    while sum(times) < _ENOUGH_SECONDS:
        started = time.perf_counter()
        work()
        if torch.accelerator.is_available():
            torch.accelerator.synchronize()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def rate(classify: Callable[[list], Any], rows: list) -> float:
    """Rows a second."""
    return len(rows) / seconds(lambda: classify(rows), lambda: classify(rows[:8]))


def report(what: str, figure: str) -> None:
    print(f"| {what} | {figure} |", flush=True)
