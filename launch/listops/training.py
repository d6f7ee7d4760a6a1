"""ListOps as an experiment for the training loop."""

from collections.abc import Callable, Sequence

import jax
import jax.numpy as jnp
import numpy as np
from ml_collections import ConfigDict

from launch import optimizers
from launch.errors import UserError
from launch.experiment import Experiment, Scores, State
from launch.listops import data
from launch.listops.evaluate import score_examples
from launch.listops.model import ListOpsModel, make_classifier
from tree_jax import Batch, Trainer, plateau
from tree_jax.curriculum import Pool, Window
from tree_jax.tasks.listops import TOKENS

# A step either samples trees and trains both halves, or rehearses: trains the composer alone.
_SAMPLED, _REHEARSED = "sampled", "rehearsed"


def make_trainer(config: ConfigDict, *, quadratic: bool = False) -> Trainer:
    settings = config.estimator
    return Trainer(
        make_classifier(config, quadratic=quadratic),
        optimizers.at_constant_rate(config.parser.optimizer),
        optimizers.at_constant_rate(config.composer.optimizer),
        *(settings.baseline, settings.ppo, settings.updates, settings.epsilon, settings.trees),
    )


def make_experiment(config: ConfigDict, source: str, test_source: str | None = None) -> Experiment:
    if config.rehearsal.start < 1 and config.rehearsal.batch_size % jax.device_count():
        raise UserError(
            f"config.rehearsal.batch_size must be a multiple of the {jax.device_count()} devices"
        )
    splits, notes = data.training_splits(source, test_source, config)
    train, windows = splits.pop("train"), data.training_windows(config)
    lengths = {length for low, high in windows for length in range(low, high + 1)}
    usable = [example for example in train if len(example.tokens) in lengths]
    if not usable:
        raise UserError(f"{source}: no training input has a length in config.batches.windows")
    if dropped := len(train) - len(usable):
        notes.append(f"left out {dropped} train inputs whose lengths are in none of the windows")
    trainer, schedule = make_trainer(config), config.schedule
    rate_share = optimizers.rate_share(schedule, config.steps)

    def init(key: jax.Array) -> State:
        return {**trainer.init(key), "step": jnp.int32(0), "plateau": plateau.initial_plateau()}

    def update(
        state: State, batch: dict[str, Batch], key: jax.Array
    ) -> tuple[State, dict[str, jax.Array]]:
        share = rate_share(state["step"])
        scale = share * state["plateau"].rate_scale
        state = {**state, "step": state["step"] + 1}
        if _REHEARSED in batch:
            batches = jax.tree.map(lambda array: array.swapaxes(0, 1), batch[_REHEARSED])
            return trainer.rehearse(state, batches, scale)
        entropy_weight = share * config.estimator.entropy_weight
        return trainer.update(state, batch[_SAMPLED], key, entropy_weight, scale)

    def review(state: State, scores: Scores) -> State:
        observed = plateau.observe(
            state["plateau"], scores["accuracy"], schedule.halve_patience, schedule.least_gain
        )
        return {**state, "plateau": observed}

    return Experiment(
        init=init,
        batch=_make_sampler(config, Pool(*zip(*usable, strict=True))),
        update=update,
        evaluate=lambda params, split: score_examples(
            ListOpsModel(trainer.model, params, config.eval_batch_size), splits[split]
        ),
        steps=config.steps,
        counts={"train": len(usable), **{split: len(own) for split, own in splits.items()}},
        fingerprint=data.fingerprint(usable, splits["val"], splits.get("test", [])),
        vocabulary={"tokens": TOKENS},
        notes=notes,
        batch_takes_step=True,
        review=review,
        has_converged=lambda state: 0 < schedule.stop_patience < int(state["plateau"].stalled),
    )


def _make_sampler(
    config: ConfigDict, pool: Pool
) -> Callable[[np.random.Generator, int], dict[str, Batch]]:
    def kinds(kind: str, windows: Sequence[Window]) -> list[tuple[str, Window]]:
        return [(kind, window) for window in windows if pool.count(window)]

    rehearsal, balanced = config.rehearsal, config.batches.balanced
    # A small file may leave some windows empty, or even all those of a stage.
    early = kinds(_SAMPLED, config.batches.windows)
    late = kinds(_SAMPLED, rehearsal.sampled_windows) + kinds(_REHEARSED, rehearsal.windows)
    shapes = {_SAMPLED: (config.batch_size,), _REHEARSED: (rehearsal.batch_size, rehearsal.updates)}

    def draw(rng: np.random.Generator, step: int) -> dict[str, Batch]:
        choices = (late or early) if step > rehearsal.start * config.steps else (early or late)
        counts = np.array([pool.count(window) for _, window in choices])
        turn = step % len(choices) if balanced else rng.choice(len(counts), p=counts / counts.sum())
        kind, window = choices[turn]
        return {kind: pool.draw(rng, window, shapes[kind], balanced)}

    return draw
