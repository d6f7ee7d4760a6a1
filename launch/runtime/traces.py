"""A cache of traced programs. Tracing a search takes far longer than loading and running it."""

import contextlib
import dataclasses
import functools
import hashlib
import secrets
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import flax
import jax
import optax
from jax import export

import l3_jax

Learner = TypeVar("Learner")
export.register_namedtuple_serialization(l3_jax.Hypotheses, serialized_name="l3_jax.Hypotheses")


def remembering(learner: Learner) -> Learner:
    """The learner, keeping its traces beside the compiled programs, if it runs on one device."""
    settings = jax.config.values
    caches = settings["jax_enable_compilation_cache"] and settings["jax_compilation_cache_dir"]
    if jax.device_count() > 1 or not caches or "://" in caches:
        return learner
    given: Any = learner
    bind = functools.partial(_bound, Path(caches) / "traces")
    remembers: Learner = dataclasses.replace(given, batching=given.batching._replace(bind=bind))
    return remembers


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

    facts = function.__module__, function.__name__, static, structure, types, _surroundings()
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


def _surroundings() -> Any:
    """All else that a trace depends on: the code, the platform and JAX's settings."""
    code = hashlib.sha256()
    for path in sorted(Path(l3_jax.__file__).parent.rglob("*.py")):
        code.update(path.read_bytes())
    versions = jax.__version__, flax.__version__, optax.__version__
    return code.hexdigest(), versions, jax.default_backend(), sorted(jax.config.values.items())
