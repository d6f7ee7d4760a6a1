"""Timing, for benchmarks, profiles and time budgets."""

import os
import statistics
import time
from collections.abc import Callable
from typing import Any, TypeVar

from launch.runtime.devices import describe_devices

T = TypeVar("T")
MACHINE = "{device}, {cpu_cores} CPU cores"  # shows the fields of `machine`
_ENOUGH_SECONDS = 20


def timed(work: Callable[[], T]) -> tuple[T, float]:
    """Gives the work's result, and the seconds that it took."""
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def second_run_seconds(work: Callable[[], object]) -> float:
    """Does the work twice and times the second run, since the first one compiles."""
    work()
    return median_seconds(work, repeats=1)


def median_seconds(work: Callable[[], object], repeats: int) -> float:
    """Times compiled work. No repeat starts once they have taken 20 seconds together."""
    timings: list[float] = []
    while len(timings) < repeats and sum(timings) < _ENOUGH_SECONDS:
        _, seconds = timed(work)
        timings.append(seconds)
    return statistics.median(timings)


def machine() -> dict[str, Any]:
    """The fields that say where a benchmark ran."""
    return {"device": describe_devices(), "cpu_cores": os.cpu_count()}
