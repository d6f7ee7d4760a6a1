"""Timing for the benchmarks."""

import time
from collections.abc import Callable


def second_run_seconds(work: Callable[[], object]) -> float:
    """The first run compiles."""
    work()
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
