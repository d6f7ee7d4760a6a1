"""Where computation runs, and where compiled programs are kept."""

import logging
import math
import os
from pathlib import Path
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from l3_jax.batching import Batching, spread


def _mesh(parts: int | None = None) -> Mesh:
    """A host's devices stand together, so that its share of a batch is one run of rows."""
    ordered = sorted(jax.devices(), key=lambda device: device.process_index)
    return Mesh(np.array(ordered).reshape(parts or len(ordered), -1), ("data", "spare"))


def replicated() -> NamedSharding:
    return NamedSharding(_mesh(), PartitionSpec())


def data_parallel(rows: int | None = None) -> NamedSharding:
    """Splits the leading axis over all devices, or as many as divide `rows`. The rest repeat."""
    return NamedSharding(_mesh(rows and parts_of(rows)), PartitionSpec("data"))


def parts_of(rows: int) -> int:
    return math.gcd(rows, jax.device_count())


def share_of(rows: int) -> slice:
    """The rows of a batch that this host's devices work on."""
    held = data_parallel(rows).addressable_devices_indices_map((rows,)).values()
    spans = [range(rows)[index[0]] for index in held if index]
    return slice(min(span.start for span in spans), max(span.stop for span in spans))


def from_share(share: Any, rows: int) -> Any:
    """A batch on all devices, from each host's share. It is split as one of `rows` rows is."""
    sharding, held = data_parallel(rows), share_of(rows)

    def place(part: np.ndarray) -> jax.Array:
        shape = len(part) * rows // (held.stop - held.start), *part.shape[1:]
        return jax.make_array_from_process_local_data(sharding, part, shape)

    return jax.tree.map(place, share)


def on_all(tree: Any) -> Any:
    """Every host must give the same values."""
    return spread(tree, replicated())


def batching(size: int) -> Batching:
    """With `size` items at once on each device."""
    return Batching(size * jax.device_count(), data_parallel())


def memory_bytes() -> int:
    """Of one device. CPU devices share the host's."""
    if limit := (jax.local_devices()[0].memory_stats() or {}).get("bytes_limit"):
        return int(limit)
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // jax.local_device_count()


def describe_devices() -> str:
    hosts = f" on {jax.process_count()} hosts" if jax.process_count() > 1 else ""
    return f"{jax.device_count()} x {jax.devices()[0].device_kind}{hosts}"


def announce(task: str, method: str, data: str) -> None:
    """Logs the line that opens every training and evaluation."""
    logging.getLogger(__name__).info(
        "task %s, method %s, data %s, devices %s", task, method, data, describe_devices()
    )


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "latent-jax"


def use_compilation_cache() -> None:
    """JAX_COMPILATION_CACHE_DIR moves it; JAX_ENABLE_COMPILATION_CACHE=false turns it off."""
    if "JAX_COMPILATION_CACHE_DIR" not in os.environ:
        jax.config.update("jax_compilation_cache_dir", str(cache_folder()))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.1)
