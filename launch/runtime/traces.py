"""A cache of traced programs. Tracing a search takes far longer than loading and running it."""

import contextlib
import functools
import hashlib
import importlib.metadata
import secrets
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import flax
import jax
from jax import export

_PACKAGES = ("l3_jax", "launch", "pretrained_jax", "tree_jax")


def bind(function: Any, static: Any) -> Callable[..., Any]:
    """Gives a jitted function its static first argument, and keeps its traces on one device."""
    settings = jax.config.values
    caches = settings["jax_enable_compilation_cache"] and settings["jax_compilation_cache_dir"]
    is_nameable = " at 0x" not in repr(static)  # an address says nothing to another process
    if jax.device_count() > 1 or not caches or "://" in caches or not is_nameable:
        return functools.partial(function, static)
    return _bound(Path(caches) / "traces", function, static)


def register(record: type) -> None:
    """Lets a function whose traces are kept return this named tuple. Call it once."""
    export.register_namedtuple_serialization(record, serialized_name=record.__name__)


def _bound(folder: Path, function: Any, static: Any) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        leaves, structure = jax.tree.flatten(arguments)
        types = tuple(jax.ShapeDtypeStruct(leaf.shape, leaf.dtype) for leaf in leaves)
        return _program(folder, function, static, structure, types)(*leaves)

    return call


@functools.cache
def _program(folder: Path, function: Any, static: Any, structure: Any, types: Any) -> Any:
    def of_leaves(*leaves: jax.Array) -> Any:
        return function(static, *jax.tree.unflatten(structure, leaves))

    code, settings = _code(), sorted(jax.config.values.items())
    facts = function.__module__, function.__name__, static, structure, types, code, settings
    path = folder / hashlib.sha256(repr(facts).encode()).hexdigest()
    try:
        content = zlib.decompress(path.read_bytes())  # its checksum shows any damage
    except (OSError, zlib.error):
        content = bytes(export.export(jax.jit(of_leaves))(*types).serialize())
        with contextlib.suppress(OSError):  # a cache that cannot be written only costs time
            folder.mkdir(parents=True, exist_ok=True)
            partial = folder / f"{secrets.token_hex(4)}.partial"
            partial.write_bytes(zlib.compress(content))
            partial.replace(path)
    return jax.jit(export.deserialize(bytearray(content)).call)


@functools.cache
def _code() -> Any:
    """Changes whenever the code does, or the platform that it is traced for."""
    root = Path(__file__).parents[2]
    sources = (path for package in _PACKAGES for path in sorted((root / package).rglob("*.py")))
    code = [(status.st_size, status.st_mtime_ns) for status in map(Path.stat, sources)]
    versions = jax.__version__, flax.__version__, importlib.metadata.version("optax")
    return code, versions, jax.default_backend()
