"""Where computation runs, and where compiled programs are kept."""

import os
from pathlib import Path
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from l3_jax.batching import Batching


def _mesh() -> Mesh:
    return Mesh(np.array(jax.devices()), ("data",))


def replicated() -> NamedSharding:
    return NamedSharding(_mesh(), PartitionSpec())


def data_parallel() -> NamedSharding:
    """Splits the leading axis over all devices."""
    return NamedSharding(_mesh(), PartitionSpec("data"))


def on_all(tree: Any) -> Any:
    return jax.device_put(tree, replicated())


def batching(size: int) -> Batching:
    """With `size` items at once on each device."""
    return Batching(size * jax.device_count(), data_parallel())


def memory_bytes() -> int:
    """Of one device. CPU devices share the host's."""
    if limit := (jax.local_devices()[0].memory_stats() or {}).get("bytes_limit"):
        return int(limit)
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // jax.local_device_count()


def describe_devices() -> str:
    return f"{jax.device_count()} x {jax.devices()[0].device_kind}"


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "latent-jax"


def use_compilation_cache() -> None:
    """JAX_COMPILATION_CACHE_DIR moves it; JAX_ENABLE_COMPILATION_CACHE=false turns it off."""
    if "JAX_COMPILATION_CACHE_DIR" not in os.environ:
        jax.config.update("jax_compilation_cache_dir", str(cache_folder()))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.1)
