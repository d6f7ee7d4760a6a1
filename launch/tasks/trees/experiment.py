"""A classifier of token sequences as an experiment for the training loop."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

import jax
from ml_collections import ConfigDict

from launch.runtime import devices
from launch.tasks.trees import limits
from launch.tasks.trees.curricula import REHEARSED, SAMPLED, Curriculum, batch_shape, make_sampler
from launch.tasks.trees.methods import make_trainer
from launch.tasks.trees.predictor import Predictor, padded_size
from launch.training import optimizers
from launch.training.experiment import Experiment, Metrics, Sampler, Scores
from tree_jax import Batch, Frame, RivalTrainer, Trainer
from tree_jax.recipe import Recipe, RecipeState
from tree_jax.restarts import Restarts

_SLOW_CHART = 128
_log = logging.getLogger(__name__)


def experiment_of(
    config: ConfigDict,
    frame: Frame,
    curriculum: Curriculum,
    score: Callable[[Predictor, str], Scores],
    longest_held_out: int,
    notes: Sequence[str],
    **facts: Any,
) -> Experiment:
    """Trains by the recipe that the config describes. `facts` are the experiment's."""
    trainer = make_trainer(config, frame)
    recipe = _make_recipe(config, trainer)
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

    def update(
        state: RecipeState, batch: dict[str, Batch], key: jax.Array
    ) -> tuple[RecipeState, Metrics]:
        if SAMPLED in batch:
            return recipe.update(state, batch[SAMPLED], key)
        return recipe.rehearse(state, batch[REHEARSED], key)

    def review(state: RecipeState, scores: Scores) -> RecipeState:
        if "restarts" in state:
            _log_round(recipe, state["restarts"], scores["accuracy"])
        reviewed: RecipeState = compiled_review(state, scores["accuracy"])
        return reviewed

    compiled_review = devices.jit_for_one_call(recipe.review)
    return Experiment(
        init=recipe.init,
        batch=Sampler(make_sampler(config, curriculum)),
        update=update,
        evaluate=lambda params, split: score(
            Predictor(trainer.model, params, config.eval_batch_size), split
        ),
        steps=config.steps,
        notes=notes,
        review=review,
        warm_start=recipe.settle,
        skips_to=lambda state: int(state["step"]),
        has_converged=lambda state: bool(recipe.has_converged(state)),
        **facts,
    )


def _make_recipe(config: ConfigDict, trainer: Trainer | RivalTrainer) -> Recipe:
    schedule, restarts = config.schedule, config.restarts
    # A rival has no parser of its own to go astray, and keeps all its steps for one start.
    has_rounds = restarts.rounds > 1 and config.method == "cooperative"
    # In a run that was cut short, the rounds still end with the first stage.
    in_first_stage = round(config.rehearsal.start * config.steps) // config.eval_every
    rounds = min(restarts.rounds, in_first_stage)
    return Recipe(
        trainer,
        trainer.init,
        optimizers.rate_share(schedule, config.steps),
        entropy_weight=config.estimator.entropy_weight,
        halve_patience=schedule.halve_patience,
        stop_patience=schedule.stop_patience,
        least_gain=schedule.least_gain,
        rounds=rounds if has_rounds else None,
        enough=restarts.enough,
        last_round_step=rounds * config.eval_every if restarts.skip_spare_rounds else 0,
        kept=("vectors",),
    )


def _log_round(recipe: Recipe, record: Restarts, accuracy: float) -> None:
    """Says what the review that follows will do with a start that falls short."""
    number, best, rounds = int(record.rounds) + 1, float(record.best_accuracy), recipe.rounds or 0
    if accuracy >= recipe.enough or record.settled:
        return
    if number < rounds:
        message = "round %d of %d: that is under %g, so training starts anew"
        _log.info(message, number, rounds, recipe.enough)
    elif number == rounds and accuracy < best:
        _log.info("last round: going back to the start that scored %.4f", best)
