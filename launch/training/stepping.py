"""An experiment's first state and its step, compiled for all the devices."""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from jax.sharding import NamedSharding, PartitionSpec
from ml_collections import ConfigDict

from launch.runtime import devices
from launch.training.experiment import Experiment, TrainState
from launch.training.precision import with_precision


def initial_state(experiment: Experiment, seed: int) -> TrainState:
    # It runs once, and optimising it would take far longer than that.
    unoptimised = {"xla_backend_optimization_level": 0}
    init = jax.jit(
        experiment.init, out_shardings=devices.replicated(), compiler_options=unoptimised
    )
    state: TrainState = init(jax.random.key(seed))
    state["params"] = {**state["params"], **devices.on_all(experiment.given_params)}
    return state


def jit_update(experiment: Experiment, split: NamedSharding, precision: str = "default") -> Any:
    """Of a state, which it consumes, a batch, the run's key and the step."""

    learn = with_precision(experiment.update, precision)

    def update(state: TrainState, batch: Any, key: jax.Array, step: jax.Array) -> Any:
        learnt = learn(state, batch, jax.random.fold_in(key, step))
        return devices.as_on_first_replica(learnt, split.mesh)

    whole = NamedSharding(split.mesh, PartitionSpec())
    return jax.jit(
        update, in_shardings=(whole, split, whole, whole), out_shardings=whole, donate_argnums=0
    )


def draw_batch(experiment: Experiment, seed: int, step: int, share: slice = slice(None)) -> Any:
    """Every host makes the same random choices, and so takes the same bucket and stage."""
    rng = np.random.default_rng([seed, step])
    given = (rng, step) if experiment.batch_takes_step else (rng,)
    if experiment.batch_takes_share:
        return experiment.batch(*given, share=share)
    return jax.tree.map(lambda leaf: leaf[share], experiment.batch(*given))


def make_step(
    experiment: Experiment, seed: int, rows: int | None = None, precision: str = "default"
) -> Callable[[TrainState, int], tuple[TrainState, dict[str, jax.Array]]]:
    """A data-parallel update on batches of `rows`. Batch and key follow from seed and step."""
    compiled = jit_update(experiment, devices.data_parallel(rows), precision)
    key = jax.random.fold_in(jax.random.key(seed), 1)
    share = devices.share_of(rows) if rows and jax.process_count() > 1 else None

    def take_step(state: TrainState, step: int) -> Any:
        batch = draw_batch(experiment, seed, step, share or slice(None))
        if rows and share:
            batch = devices.from_share(batch, rows)
        return compiled(state, batch, key, step)

    return take_step


def trial_steps(experiment: Experiment, config: ConfigDict) -> Callable[[int], TrainState]:
    """For timing: a function that takes any step, from fresh weights, and waits for it."""
    take_step = make_step(experiment, config.seed, config.batch_size, config.precision)
    state = initial_state(experiment, config.seed)

    def take_and_wait(step: int) -> TrainState:
        nonlocal state
        state, _ = jax.block_until_ready(take_step(state, step))
        return state

    return take_and_wait
