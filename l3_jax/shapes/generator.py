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
_OWN_CAPTIONS = {"train": slice(0, 2000), "val": slice(2000, 2500), "test": slice(2500, CAPTIONS)}
_TASKS_AT_ONCE = 100


class Record(NamedTuple):
    """What lies behind one task's pixels."""

    caption: Caption
    label: bool
    scenes: Entities


def generate_tasks(split: str, count: int, seed: int = 0) -> Tasks:
    """Tasks of "train", "val" or "test". Half of the last two's have captions of training's."""
    records = list(generate_records(split, count, seed))
    images = np.empty((count, IMAGES, SIDE, SIDE, 3), np.uint8)
    for start in range(0, count, _TASKS_AT_ONCE):
        own = [record.scenes for record in records[start : start + _TASKS_AT_ONCE]]
        pixels = render(Entities(*map(np.concatenate, zip(*own, strict=True))))
        images[start : start + len(own)] = pixels.reshape(-1, *images.shape[1:])
    labels = np.array([record.label for record in records])
    return Tasks(images, labels, [record.caption.text for record in records])


def generate_records(split: str, count: int, seed: int = 0) -> Iterator[Record]:
    """A negative query is a scene of another task's caption, and may happen to fit this one too."""
    if split not in _OWN_CAPTIONS:
        raise ValueError(f"the split must be one of {', '.join(_OWN_CAPTIONS)}, not {split!r}")
    captions = distinct_captions(np.random.default_rng([seed, 0]), CAPTIONS)
    rng = np.random.default_rng([seed, 1 + list(_OWN_CAPTIONS).index(split)])
    pool = own = captions[_OWN_CAPTIONS[split]]
    if split != "train":
        old = [captions[index] for index in rng.permutation(_OWN_CAPTIONS["train"].stop)]
        pool = [caption for pair in zip(own, old, strict=False) for caption in pair]
    labels = rng.permutation(count) % 2 == 0
    numbers = np.tile(np.arange(count)[:, None], IMAGES)
    numbers[~labels, -1] += rng.integers(1, len(pool), np.sum(~labels))
    for start in range(0, count, _TASKS_AT_ONCE):
        chunk = numbers[start : start + _TASKS_AT_ONCE] % len(pool)
        scenes = draw_scenes(rng, [pool[number] for number in chunk.ravel()])
        for row, number in enumerate(chunk[:, 0]):
            own_scenes = scenes.select(slice(row * IMAGES, (row + 1) * IMAGES))
            yield Record(pool[number], bool(labels[start + row]), own_scenes)
