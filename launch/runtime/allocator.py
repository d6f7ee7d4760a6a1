"""A setting of the C library's allocator that makes training on a CPU faster."""

import ctypes
import platform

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
