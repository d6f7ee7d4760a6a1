"""Which kind of step comes when, on which lengths, and drawing its batch."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import TypeVar

import jax
import numpy as np
from ml_collections import ConfigDict

from launch.pretrained.cache import FeatureTable
from launch.runtime import devices
from launch.runtime.errors import UserError
from launch.training.experiment import Draw
from tree_jax import Batch
from tree_jax.curriculum import Pool, Window

T = TypeVar("T")
Augment = Callable[[np.random.Generator, Batch], Batch]
# A step either samples trees and trains both halves, or rehearses: trains the composer alone.
SAMPLED, REHEARSED = "sampled", "rehearsed"


@dataclasses.dataclass(frozen=True)
class Curriculum:
    """The kinds of step, each with its window, before and after a share of the steps."""

    pool: Pool
    early: Sequence[tuple[str, Window]]
    late: Sequence[tuple[str, Window]] = ()
    switch: float = 1.0
    augment: Augment | None = None  # changes each batch that is drawn
    features: FeatureTable | None = None  # if given, the tokens stand for rows of this table


def named_windows(config: ConfigDict) -> list[Window]:
    """All that a run draws from, for a task whose config names them."""
    later = config.rehearsal
    rehearsed = later.windows + later.sampled_windows if later.start < 1 else ()
    return [*config.batches.windows, *later.first_windows, *rehearsed]


def within_named_windows(
    train: Sequence[T], length_of: Callable[[T], int], config: ConfigDict, source: str
) -> tuple[list[T], list[str]]:
    """The training examples that can be drawn, and a note on any others."""
    lengths = {length for low, high in named_windows(config) for length in range(low, high + 1)}
    usable = [example for example in train if length_of(example) in lengths]
    if not usable:
        raise UserError(f"{source}: no training input has a length in config.batches.windows")
    dropped = len(train) - len(usable)
    note = f"left out {dropped} train inputs whose lengths are in none of the windows"
    return usable, [note] if dropped else []


def of_named_windows(config: ConfigDict, pool: Pool, augment: Augment | None = None) -> Curriculum:
    """For a task whose config names the windows of each stage."""
    rehearsal = config.rehearsal
    early = [(SAMPLED, window) for window in config.batches.windows]
    early += [(REHEARSED, window) for window in rehearsal.first_windows]
    late = [(SAMPLED, window) for window in rehearsal.sampled_windows]
    late += [(REHEARSED, window) for window in rehearsal.windows]
    return Curriculum(pool, early, late if rehearsal.start < 1 else (), rehearsal.start, augment)


def batch_shape(config: ConfigDict, kind: str) -> tuple[int, ...]:
    """A step that rehearses has a further axis, of its updates."""
    if kind == SAMPLED:
        return (config.batch_size,)
    if config.rehearsal.batch_size % (parts := devices.parts_of(config.batch_size)):
        raise UserError(
            f"config.rehearsal.batch_size must be a multiple of {parts} on these devices"
        )
    return config.rehearsal.batch_size, config.rehearsal.updates


def make_sampler(config: ConfigDict, curriculum: Curriculum) -> Draw:
    """Each batch is a dict whose one key is its kind of step."""
    pool, balanced = curriculum.pool, config.batches.balanced
    # A small file may leave some windows empty, or even all those of a stage.
    early, late = (
        [(kind, window) for kind, window in stage if pool.count(window)]
        for stage in (curriculum.early, curriculum.late)
    )

    def draw(rng: np.random.Generator, step: int, share: slice) -> dict[str, Batch]:
        choices = (late or early) if step > curriculum.switch * config.steps else (early or late)
        counts = np.array([pool.count(window) for _, window in choices])
        turn = step % len(choices) if balanced else rng.choice(len(counts), p=counts / counts.sum())
        kind, window = choices[turn]
        shape = batch_shape(config, kind)
        start, stop, _ = (
            n * shape[0] // config.batch_size for n in share.indices(config.batch_size)
        )
        if curriculum.augment is None:
            batch = pool.draw(rng, window, shape, balanced, slice(start, stop))
        else:
            # Every host changes the whole batch, so that its rows do not depend on who shares it.
            whole = curriculum.augment(rng, pool.draw(rng, window, shape, balanced))
            batch = jax.tree.map(lambda array: array[start:stop], whole)
        if curriculum.features is not None:
            batch = batch._replace(tokens=curriculum.features[batch.tokens])
        return {kind: batch}

    return draw
