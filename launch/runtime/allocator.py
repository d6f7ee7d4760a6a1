"""Settings of the C library's allocator and of Python's garbage collector that save time."""

import contextlib
import ctypes
import gc
import platform
from collections.abc import Iterator

_M_TRIM_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX = -1, -4, -8  # from glibc's malloc.h
_NEVER = -1


def keep_freed_memory() -> None:
    """Has glibc reuse a step's buffers. Call it before JAX starts its threads.

    XLA allocates those buffers at every step. By default glibc gives each large one back to the
    kernel, which must then map and clear its pages again.
    """
    if platform.libc_ver()[0] != "glibc":
        return
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(_M_TRIM_THRESHOLD, _NEVER)
    mallopt(_M_MMAP_MAX, 0)
    mallopt(_M_ARENA_MAX, 1)  # a thread's own arena holds no block of over 64 MB, and still shrinks


@contextlib.contextmanager
def seldom_collecting(*, is_command: bool) -> Iterator[None]:
    """Importing and tracing JAX make many objects and little garbage, which is slow to look for."""
    if is_command:
        gc.set_threshold(100_000)
    yield
    if is_command:
        gc.freeze()  # or Python would go through them all again as it exits


@contextlib.contextmanager
def never_collecting() -> Iterator[None]:
    """For work on a long table, whose millions of tuples hold no cycles."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
