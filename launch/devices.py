"""Where computation runs, and where compiled programs are kept."""

import os
from pathlib import Path

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec


def _mesh() -> Mesh:
    return Mesh(np.array(jax.devices()), ("data",))


def replicated() -> NamedSharding:
    return NamedSharding(_mesh(), PartitionSpec())


def data_parallel() -> NamedSharding:
    """Splits the leading axis over all devices."""
    return NamedSharding(_mesh(), PartitionSpec("data"))


def describe_devices() -> str:
    return f"{jax.device_count()} x {jax.devices()[0].device_kind}"


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "latent-jax"


def use_compilation_cache() -> None:
    """JAX_COMPILATION_CACHE_DIR moves it; JAX_ENABLE_COMPILATION_CACHE=false turns it off."""
    if "JAX_COMPILATION_CACHE_DIR" not in os.environ:
        jax.config.update("jax_compilation_cache_dir", str(cache_folder()))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.1)
