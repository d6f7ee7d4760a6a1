"""ShapeWorld's few-shot tasks, after Andreas et al. (2018) and Kuhnle and Copestake (2017)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from l3_jax.shapes.captions import Caption, distinct_captions
from l3_jax.shapes.rendering import SIDE, Entities, render
from l3_jax.shapes.scenes import draw_scenes
from l3_jax.shapes.tasks import Tasks

CAPTIONS = 3000
IMAGES = 5  # four examples and a query
_SPLITS = {"train": slice(0, 2000), "val": slice(2000, 2500), "test": slice(2500, CAPTIONS)}
_TASKS_AT_ONCE = 100


class Record(NamedTuple):
    """Holds what lies behind one task's pixels."""

    caption: Caption
    label: bool
    scenes: Entities


def generate_tasks(split: str, count: int, seed: int = 0) -> Tasks:
    """Generates tasks of four example images and a query, which matches in half of them.

    Args:
      split: "train", "val" or "test". In the last two, half of the captions are among training's.
      count: how many tasks.
      seed: fixes the captions of each split, and the scenes.

    Returns:
      `Tasks`, whose images are uint8 [count, 5, 64, 64, 3], with each query last.

    Raises:
      ValueError: for another split.
    """
    records = list(generate_records(split, count, seed))
    images = np.empty((count, IMAGES, SIDE, SIDE, 3), np.uint8)
    for start in range(0, count, _TASKS_AT_ONCE):
        scenes = [record.scenes for record in records[start : start + _TASKS_AT_ONCE]]
        pixels = render(Entities(*map(np.concatenate, zip(*scenes, strict=True))))
        images[start : start + len(scenes)] = pixels.reshape(-1, *images.shape[1:])
    labels = np.array([record.label for record in records])
    return Tasks(images, labels, [record.caption.text for record in records])


def generate_records(split: str, count: int, seed: int = 0) -> Iterator[Record]:
    """Yields the captions, labels and scenes of the tasks of `generate_tasks`.

    A negative query is a scene of another task's caption, and may happen to fit this one too.
    """
    if split not in _SPLITS:
        raise ValueError(f"the split must be one of {', '.join(_SPLITS)}, not {split!r}")
    captions = distinct_captions(np.random.default_rng([seed, 0]), CAPTIONS)
    rng = np.random.default_rng([seed, 1 + list(_SPLITS).index(split)])
    pool = captions[_SPLITS[split]]
    if split != "train":
        old = [captions[index] for index in rng.permutation(_SPLITS["train"].stop)]
        pool = [caption for pair in zip(pool, old, strict=False) for caption in pair]
    labels = rng.permutation(count) % 2 == 0
    numbers = np.tile(np.arange(count)[:, None], IMAGES)
    numbers[~labels, -1] += rng.integers(1, len(pool), np.sum(~labels))
    for start in range(0, count, _TASKS_AT_ONCE):
        chunk = numbers[start : start + _TASKS_AT_ONCE] % len(pool)
        scenes = draw_scenes(rng, [pool[number] for number in chunk.ravel()])
        for row, number in enumerate(chunk[:, 0]):
            of_task = scenes.select(slice(row * IMAGES, (row + 1) * IMAGES))
            yield Record(pool[number], bool(labels[start + row]), of_task)
