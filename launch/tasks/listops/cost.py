"""The time and memory of one training step or one parse, on random tokens."""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from ml_collections import ConfigDict

from launch.runtime.timing import median_seconds
from launch.tasks.listops.model import LANGUAGE
from launch.tasks.trees.methods import make_trainer
from tree_jax import Batch
from tree_jax.tasks.listops.expressions import CLASSES, TOKENS


def _random_batch(inputs: int, length: int) -> Batch:
    rng = np.random.default_rng(0)
    tokens = rng.integers(len(TOKENS), size=(inputs, length))
    return Batch(tokens, np.full(inputs, length), rng.integers(CLASSES, size=inputs))


def workload(
    config: ConfigDict, work: str, inputs: int, length: int, *, quadratic: bool = False
) -> tuple[Callable[[jax.Array], Any], Callable[[Any, Batch], Any], Batch]:
    """A function that makes the first state, one that does the work on a state, and its batch."""
    trainer = make_trainer(config, LANGUAGE.make_frame(config), quadratic=quadratic)

    def run(state: Any, batch: Batch) -> Any:
        if work == "parse":
            return trainer.model.predict(state["params"], batch.tokens, batch.lengths)
        return trainer.update(state, batch, jax.random.key(0), config.estimator.entropy_weight)

    return trainer.init, run, _random_batch(inputs, length)


def cost(
    config: ConfigDict,
    work: str,
    inputs: int,
    length: int,
    repeats: int,
    *,
    quadratic: bool = False,
) -> tuple[float, int]:
    """The median seconds, and the peak bytes that XLA sets aside for intermediate values."""
    init, run, batch = workload(config, work, inputs, length, quadratic=quadratic)
    state = jax.jit(init)(jax.random.key(config.seed))
    compiled = jax.jit(run).lower(state, batch).compile()
    seconds = median_seconds(lambda: jax.block_until_ready(compiled(state, batch)), repeats)
    memory: Any = compiled.memory_analysis()
    return seconds, memory.temp_size_in_bytes
