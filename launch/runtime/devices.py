"""Where computation runs, and where compiled programs are kept."""

import contextlib
import functools
import glob
import logging
import math
import os
import re
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import psutil
from jax.experimental.compilation_cache import compilation_cache
from jax.sharding import AbstractMesh, Mesh, NamedSharding, PartitionSpec
from jaxtyping import PyTree

from launch.runtime import hosts
from launch.runtime.batching import Batching, spread

# An accelerator takes one CPU-sized batch for each such share of its memory. Compiled for an H100,
# the largest of those batches needs under 300 MB.
_BYTES_FOR_A_CPU_BATCH = 2**29
_DAMAGED_ENTRY = re.compile("Error reading persistent compilation cache entry for '(.+?)'")
DETERMINISTIC_FLAG = "--xla_gpu_deterministic_ops=true"


def _mesh(parts: int | None = None) -> Mesh:
    """A host's devices stand together, so that its share of a batch is one run of rows."""
    ordered = sorted(jax.devices(), key=lambda device: device.process_index)
    return Mesh(np.array(ordered).reshape(parts or len(ordered), -1), ("data", "spare"))


def replicated() -> NamedSharding:
    """Puts a whole copy on every device."""
    return NamedSharding(_mesh(), PartitionSpec())


def data_parallel(rows: int | None = None) -> NamedSharding:
    """Splits the leading axis over all devices, or as many as divide `rows`. The rest repeat."""
    return NamedSharding(_mesh(rows and parts_of(rows)), PartitionSpec("data"))


def parts_of(rows: int) -> int:
    """How many devices share a batch of so many rows."""
    return math.gcd(rows, jax.device_count())


def share_of(rows: int) -> slice:
    """The rows of a batch that this host's devices work on."""
    if jax.process_count() == 1:
        return slice(None)
    held = data_parallel(rows).addressable_devices_indices_map((rows,)).values()
    spans = [range(rows)[index[0]] for index in held if index]
    return slice(min(span.start for span in spans), max(span.stop for span in spans))


def from_share(share: PyTree, rows: int, axis: int = 0) -> PyTree:
    """A step's batch, from each host's share. Its `axis` is split as one of `rows` rows is."""
    if jax.process_count() == 1:
        return share
    sharding = NamedSharding(data_parallel(rows).mesh, PartitionSpec(*[None] * axis, "data"))
    held = len(range(rows)[share_of(rows)])

    def place(part: np.ndarray) -> jax.Array:
        shape = list(part.shape)
        shape[axis] = shape[axis] * rows // held
        return jax.make_array_from_process_local_data(sharding, part, tuple(shape))

    return jax.tree.map(place, share)


def as_on_first_replica(tree: PyTree, mesh: Mesh | AbstractMesh) -> PyTree:
    """In a compiled step: gives spare devices the values of those whose work they repeat.

    A GPU adds scattered values in no fixed order, so their copies would drift apart.
    """
    if mesh.shape.get("spare", 1) == 1:
        return tree

    def broadcast(leaf: jax.Array) -> jax.Array:
        kept = jnp.where(jax.lax.axis_index("spare") == 0, leaf, jnp.zeros_like(leaf))
        return jax.lax.psum(kept, "spare").astype(leaf.dtype)

    whole = PartitionSpec()
    on_each_device = jax.shard_map(
        broadcast, mesh=mesh, in_specs=whole, out_specs=whole, check_vma=False
    )
    return jax.tree.map(lambda leaf: on_each_device(jnp.asarray(leaf)), tree)


def repeats_exactly() -> bool:
    """Whether a program gives the same bits each time that it runs."""
    flags = os.environ.get("XLA_FLAGS", "").split()
    is_asked = DETERMINISTIC_FLAG in flags or DETERMINISTIC_FLAG.removesuffix("=true") in flags
    return jax.default_backend() != "gpu" or is_asked


def rounding() -> str:
    """Names how products are rounded, for a cache's keys. It is empty on a CPU, which does not."""
    if not is_accelerator():
        return ""
    return f"-{jax.default_backend()}-{jax.config.values['jax_default_matmul_precision']}"


def jit_for_one_call(function: Callable[..., Any]) -> Callable[..., Any]:
    """Its results are whole on every device. To optimise it would take longer than to run it."""
    unoptimised = {"xla_backend_optimization_level": 0}
    return jax.jit(function, out_shardings=replicated(), compiler_options=unoptimised)


def on_all(tree: PyTree) -> PyTree:
    """Every host must give the same values."""
    return spread(tree, replicated())


def is_accelerator() -> bool:
    return jax.default_backend() != "cpu"


def at_once(on_cpu: int) -> int:
    """How many items, tokens or images one device should evaluate in a call.

    Args:
      on_cpu: The number that suits a CPU, where a larger batch is no faster.

    Returns:
      That number on a CPU. On an accelerator, it is multiplied by a power of two that follows the
      memory: 16 with 15 GB, and 64 with 60 GB. All hosts must call it, and get one answer.
    """
    if not is_accelerator():
        return on_cpu
    batches = max(1, min(hosts.gather(memory_bytes())) // _BYTES_FOR_A_CPU_BATCH)
    return on_cpu * 2 ** int(math.log2(batches))


def batching(size: int = 0, *, on_cpu: int = 1) -> Batching:
    """With `size` items at once on each device or, if that is 0, `at_once(on_cpu)`."""
    return Batching((size or at_once(on_cpu)) * jax.device_count(), data_parallel())


def memory_bytes() -> int:
    """Of one device. CPU devices share the host's."""
    if limit := (jax.local_devices()[0].memory_stats() or {}).get("bytes_limit"):
        return int(limit)
    return int(psutil.virtual_memory().total) // jax.local_device_count()


def describe_devices() -> str:
    """As in `8 x TPU v5 lite on 2 hosts`."""
    where = f" on {jax.process_count()} hosts" if jax.process_count() > 1 else ""
    return f"{jax.device_count()} x {jax.devices()[0].device_kind}{where}"


def announce(task: str, method: str, data: str) -> None:
    """Logs the line that opens every training and evaluation."""
    logging.getLogger(__name__).info(
        "task %s, method %s, data %s, devices %s", task, method, data, describe_devices()
    )


def cache_folder() -> Path:
    """Where compiled programs, traces and features are kept."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "latent-jax"


def use_compilation_cache() -> None:
    """JAX_COMPILATION_CACHE_DIR moves it; JAX_ENABLE_COMPILATION_CACHE=false turns it off."""
    if "JAX_COMPILATION_CACHE_DIR" not in os.environ:
        jax.config.update("jax_compilation_cache_dir", str(cache_folder()))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.1)
    if "://" in (jax.config.values["jax_compilation_cache_dir"] or ""):
        # JAX would hand XLA a folder inside the cache, and XLA can open only local ones.
        jax.config.update("jax_persistent_cache_enable_xla_caches", "none")
    _replace_damaged_entries()
    if jax.distributed.is_initialized():
        _keep_cache_only_if_shared()


@functools.cache  # so that it happens once
def _replace_damaged_entries() -> None:
    """JAX warns of an entry that it cannot read, compiles anew, and then overwrites nothing."""
    show = warnings.showwarning

    def delete_or_show(message: Warning | str, *details: Any, **more: Any) -> None:
        folder = jax.config.values["jax_compilation_cache_dir"] or ""
        if "://" in folder or not (damaged := _DAMAGED_ENTRY.match(str(message))):
            return show(message, *details, **more)
        # The warning names the function, but not which of its entries.
        for entry in Path(folder).glob(f"{glob.escape(damaged[1])}-*-cache"):
            with contextlib.suppress(OSError):
                entry.unlink()

    warnings.showwarning = delete_or_show


def _keep_cache_only_if_shared() -> None:
    """Only host 0 writes it. GPUs tune kernels together, and would wait for one that had a hit."""
    folder = jax.config.values["jax_compilation_cache_dir"] or ""
    wanted = hosts.gather(bool(folder) and jax.config.values["jax_enable_compilation_cache"])
    in_one_bucket = len(set(hosts.gather(folder))) == 1 and "://" in folder
    is_shared = all(wanted) and (in_one_bucket or hosts.all_see(Path(folder)))
    if any(wanted) and not is_shared:
        logging.getLogger(__name__).info(
            "the hosts share no compilation cache, so none is used; "
            "set JAX_COMPILATION_CACHE_DIR to a folder or a gs:// path that all can read"
        )
    jax.config.update("jax_enable_compilation_cache", is_shared)
    compilation_cache.reset_cache()  # JAX reads these settings once, and has compiled already
