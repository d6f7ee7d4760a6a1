"""An experiment's first state and its step, compiled for all the devices."""

from collections.abc import Callable, Mapping
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import NamedSharding, PartitionSpec
from ml_collections import ConfigDict

from launch.runtime import devices
from launch.runtime.precision import with_precision
from launch.training.experiment import Batch, Experiment, Metrics, Sampler, TrainState

Stepped = tuple[TrainState, Metrics]
_Update = Callable[..., Stepped]  # whose arguments `jit_update` lists


def initial_state(experiment: Experiment, seed: int) -> TrainState:
    """Whole on every device, with the experiment's `given_params` in their places."""
    state: TrainState = devices.jit_for_one_call(experiment.init)(jax.random.key(seed))
    state["params"] = with_given(state["params"], devices.on_all(experiment.given_params))
    return state


def with_given(params: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Replaces entries, by name or by path."""
    changed = dict(params)
    for path, value in given.items():
        name, _, rest = path.partition("/")
        is_path = rest and path not in params and name in params
        changed |= {name: with_given(changed[name], {rest: value})} if is_path else {path: value}
    return changed


def run_key(seed: int) -> jax.Array:
    """The key from which each step's is derived."""
    return jax.random.fold_in(jax.random.key(seed), 1)


def jit_update(
    experiment: Experiment,
    split: NamedSharding,
    precision: str = "default",
    *,
    several_steps: bool = False,
    several_seeds: bool = False,
) -> jax.stages.Wrapped:
    """Compiles the update of a state, which it consumes, from a batch, the run's key and the step.

    Args:
      experiment: Gives the update.
      split: Of a batch's rows over the devices.
      precision: As in the config.
      several_steps: Batches and metrics get a leading axis of steps. A further argument says how
        many of those steps to take.
      several_seeds: The four arguments and both results get a leading axis of seeds, before any of
        steps. The last argument says which seeds step. The others keep their states.
    """
    learn = with_precision(experiment.update, precision)

    def one_step(state: TrainState, batch: Batch, key: jax.Array, step: jax.Array) -> Stepped:
        return learn(state, batch, jax.random.fold_in(key, step))

    work = _over_steps(one_step) if several_steps else one_step
    work = _over_seeds(work) if several_seeds else work

    def update(*args: Any) -> Stepped:
        return devices.as_on_first_replica(work(*args), split.mesh)

    new_axes = several_steps + several_seeds  # each brings one more argument too
    whole = NamedSharding(split.mesh, PartitionSpec())
    by_rows = NamedSharding(split.mesh, PartitionSpec(*[None] * new_axes, *split.spec))
    shardings = whole, by_rows, whole, whole, *[whole] * new_axes
    return jax.jit(update, in_shardings=shardings, out_shardings=whole, donate_argnums=0)


def _over_steps(one_step: _Update) -> _Update:
    """One program serves every count, so no bit depends on where a call begins or ends."""
    one_step = jax.jit(one_step)  # so that it is traced once

    def take_steps(
        state: TrainState, batches: Batch, key: jax.Array, first: jax.Array, count: jax.Array
    ) -> Stepped:
        def step_on(index: jax.Array, state: TrainState) -> Stepped:
            batch = jax.tree.map(lambda leaf: leaf[index], batches)
            return one_step(state, batch, key, first + index)

        def step_and_record(index: jax.Array, carry: Stepped) -> Stepped:
            state, table = carry
            state, metrics = step_on(index, state)
            return state, jax.tree.map(lambda rows, row: rows.at[index].set(row), table, metrics)

        room = len(jax.tree.leaves(batches)[0])
        _, metrics = jax.eval_shape(step_on, count, state)
        table = jax.tree.map(lambda row: jnp.zeros((room, *row.shape), row.dtype), metrics)
        return jax.lax.fori_loop(0, count, step_and_record, (state, table))

    return take_steps


def _over_seeds(of_one_seed: _Update) -> _Update:
    def of_all_seeds(
        states: TrainState, batches: Batch, keys: jax.Array, steps: jax.Array, *rest: jax.Array
    ) -> Stepped:
        *shared, stepping = rest

        def of_seed(
            state: TrainState, batch: Batch, key: jax.Array, step: jax.Array, is_stepping: jax.Array
        ) -> Stepped:
            learnt, metrics = of_one_seed(state, batch, key, step, *shared)
            kept = jax.tree.map(lambda new, old: jnp.where(is_stepping, new, old), learnt, state)
            return kept, metrics

        return jax.vmap(of_seed)(states, batches, keys, steps, stepping)

    return of_all_seeds


def draw_batch(experiment: Experiment, seed: int, step: int, share: slice = slice(None)) -> Batch:
    """Every host makes the same random choices, and so takes the same bucket and stage."""
    rng = np.random.default_rng([seed, step])
    if isinstance(experiment.batch, Sampler):
        return experiment.batch.draw(rng, step, share)
    return jax.tree.map(lambda leaf: leaf[share], experiment.batch(rng))


def make_step(
    experiment: Experiment, seed: int, rows: int, precision: str = "default"
) -> Callable[[TrainState, int], Stepped]:
    """A data-parallel update on batches of `rows`. Batch and key follow from seed and step."""
    compiled = jit_update(experiment, devices.data_parallel(rows), precision)
    key, share = run_key(seed), devices.share_of(rows)

    def take_step(state: TrainState, step: int) -> Stepped:
        batch = devices.from_share(draw_batch(experiment, seed, step, share), rows)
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
