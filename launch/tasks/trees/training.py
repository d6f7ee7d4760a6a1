"""A classifier of token sequences as an experiment for the training loop."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from ml_collections import ConfigDict

from launch.runtime import devices
from launch.runtime.errors import UserError
from launch.tasks.trees import limits
from launch.tasks.trees.methods import make_trainer
from launch.tasks.trees.predictor import Predictor, padded_size
from launch.training import optimizers
from launch.training.experiment import Experiment, Scores, TrainState
from tree_jax import Batch, Frame, plateau
from tree_jax.curriculum import Pool, Window

Metrics = dict[str, jax.Array]
# A step either samples trees and trains both halves, or rehearses: trains the composer alone.
SAMPLED, REHEARSED = "sampled", "rehearsed"
_SLOW_CHART = 128


class ScheduledState(TrainState):
    """It also holds every field of the trainer's state, which passes these two on."""

    step: jax.Array
    plateau: plateau.Plateau


@dataclasses.dataclass(frozen=True)
class Curriculum:
    """The kinds of step, each with its window, before and after a share of the steps."""

    pool: Pool
    early: Sequence[tuple[str, Window]]
    late: Sequence[tuple[str, Window]] = ()
    switch: float = 1.0


def experiment_of(
    config: ConfigDict,
    frame: Frame,
    curriculum: Curriculum,
    score: Callable[[Predictor, str], Scores],
    longest_held_out: int,
    notes: Sequence[str],
    **facts: Any,
) -> Experiment:
    trainer: Any = make_trainer(config, frame)  # of either kind
    schedule = config.schedule
    rate_share = optimizers.rate_share(schedule, config.steps)
    for kind, (shortest, longest) in (*curriculum.early, *curriculum.late):
        if curriculum.pool.count((shortest, longest)):
            inputs = _shape(config, kind)[0] // devices.parts_of(config.batch_size)
            limits.check_fits(trainer.model, longest, inputs, training=True)
    limits.check_fits(trainer.model, padded_size(longest_held_out))
    if config.method == "soft_cyk" and longest_held_out > _SLOW_CHART:
        slow = (
            f"soft_cyk's time is cubic, and a held-out input has {longest_held_out} tokens; "
            "config.data.longest_val and config.data.longest_test leave long inputs out"
        )
        notes = [*notes, slow]

    def init(key: jax.Array) -> ScheduledState:
        return trainer.init(key) | {"step": jnp.int32(0), "plateau": plateau.initial_plateau()}

    def update(
        state: ScheduledState, batch: dict[str, Batch], key: jax.Array
    ) -> tuple[ScheduledState, Metrics]:
        share = rate_share(state["step"])
        scale = share * state["plateau"].rate_scale
        state = {**state, "step": state["step"] + 1}
        if SAMPLED in batch:
            entropy_weight = share * config.estimator.entropy_weight
            return trainer.update(state, batch[SAMPLED], key, entropy_weight, scale)

        def rehearse(
            state: ScheduledState, turn: tuple[Batch, jax.Array]
        ) -> tuple[ScheduledState, Metrics]:
            inputs, key = turn
            return trainer.rehearse(state, inputs, key, scale)

        batches = jax.tree.map(lambda array: array.swapaxes(0, 1), batch[REHEARSED])
        keys = jax.random.split(key, config.rehearsal.updates)
        state, metrics = jax.lax.scan(rehearse, state, (batches, keys))
        return state, jax.tree.map(jnp.mean, metrics)

    def review(state: ScheduledState, scores: Scores) -> ScheduledState:
        observed = plateau.observe(
            state["plateau"], scores["accuracy"], schedule.halve_patience, schedule.least_gain
        )
        return {**state, "plateau": observed}

    return Experiment(
        init=init,
        batch=_make_sampler(config, curriculum),
        update=update,
        evaluate=lambda params, split: score(
            Predictor(trainer.model, params, config.eval_batch_size), split
        ),
        steps=config.steps,
        notes=notes,
        batch_takes_step=True,
        batch_takes_share=True,
        review=review,
        has_converged=lambda state: 0 < schedule.stop_patience < int(state["plateau"].stalled),
        **facts,
    )


def _shape(config: ConfigDict, kind: str) -> tuple[int, ...]:
    if kind == SAMPLED:
        return (config.batch_size,)
    if config.rehearsal.batch_size % (parts := devices.parts_of(config.batch_size)):
        raise UserError(
            f"config.rehearsal.batch_size must be a multiple of {parts} on these devices"
        )
    return config.rehearsal.batch_size, config.rehearsal.updates


def _make_sampler(config: ConfigDict, curriculum: Curriculum) -> Callable[..., dict[str, Batch]]:
    pool, balanced = curriculum.pool, config.batches.balanced
    # A small file may leave some windows empty, or even all those of a stage.
    early, late = (
        [(kind, window) for kind, window in stage if pool.count(window)]
        for stage in (curriculum.early, curriculum.late)
    )

    def draw(rng: np.random.Generator, step: int, share: slice = slice(None)) -> dict[str, Batch]:
        choices = (late or early) if step > curriculum.switch * config.steps else (early or late)
        counts = np.array([pool.count(window) for _, window in choices])
        turn = step % len(choices) if balanced else rng.choice(len(counts), p=counts / counts.sum())
        kind, window = choices[turn]
        shape = _shape(config, kind)
        start, stop, _ = (
            n * shape[0] // config.batch_size for n in share.indices(config.batch_size)
        )
        return {kind: pool.draw(rng, window, shape, balanced, slice(start, stop))}

    return draw
