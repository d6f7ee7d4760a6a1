"""A classifier of token sequences as an experiment for the training loop."""

from collections.abc import Callable, Sequence
from typing import Any, NotRequired

import jax
import jax.numpy as jnp
from ml_collections import ConfigDict

from launch.runtime import devices
from launch.tasks.trees import limits, rounds
from launch.tasks.trees.curricula import REHEARSED, SAMPLED, Curriculum, batch_shape, make_sampler
from launch.tasks.trees.methods import make_trainer
from launch.tasks.trees.predictor import Predictor, padded_size
from launch.training import optimizers
from launch.training.experiment import Experiment, Metrics, Sampler, Scores, TrainState
from tree_jax import Batch, Frame, plateau
from tree_jax.restarts import Restarts, initial_restarts

_SLOW_CHART = 128


class ScheduledState(TrainState):
    """It also holds every field of the trainer's state, which passes these on."""

    step: jax.Array
    plateau: plateau.Plateau
    restarts: NotRequired[Restarts]  # only if the config asks for several rounds


def experiment_of(
    config: ConfigDict,
    frame: Frame,
    curriculum: Curriculum,
    score: Callable[[Predictor, str], Scores],
    longest_held_out: int,
    notes: Sequence[str],
    **facts: Any,
) -> Experiment:
    """Adds a schedule, a plateau and restarts to a trainer. `facts` are the experiment's."""
    trainer: Any = make_trainer(config, frame)  # of either kind
    schedule = config.schedule
    rate_share = optimizers.rate_share(schedule, config.steps)
    end_round = rounds.make_review(config, trainer.init)
    for kind, (shortest, longest) in (*curriculum.early, *curriculum.late):
        if curriculum.pool.count((shortest, longest)):
            inputs = batch_shape(config, kind)[0] // devices.parts_of(config.batch_size)
            limits.check_fits(trainer.model, longest, inputs, training=True)
    limits.check_fits(trainer.model, padded_size(longest_held_out))
    if config.method == "soft_cyk" and longest_held_out > _SLOW_CHART:
        slow = (
            f"soft_cyk's time is cubic, and a held-out input has {longest_held_out} tokens; "
            "config.data.longest_val and config.data.longest_test leave long inputs out"
        )
        notes = [*notes, slow]

    def init(key: jax.Array) -> ScheduledState:
        first = trainer.init(key)
        state = first | {"step": jnp.int32(0), "plateau": plateau.initial_plateau()}
        if rounds.are_asked_for(config):
            state["restarts"] = initial_restarts(first, key)
        return state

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
        return end_round({**state, "plateau": observed}, scores["accuracy"])

    return Experiment(
        init=init,
        batch=Sampler(make_sampler(config, curriculum)),
        update=update,
        evaluate=lambda params, split: score(
            Predictor(trainer.model, params, config.eval_batch_size), split
        ),
        steps=config.steps,
        notes=notes,
        review=review,
        warm_start=rounds.settle,
        skips_to=lambda state: int(state["step"]),
        has_converged=lambda state: 0 < schedule.stop_patience < int(state["plateau"].stalled),
        **facts,
    )
