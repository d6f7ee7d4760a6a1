"""Warnings for pictures that are unlike those on which a model was trained."""

import logging
from collections.abc import Mapping

import numpy as np

from l3_jax.shapes.scale import GENERATORS_SCALE, Scale, is_on_black
from launch.data.sources import GENERATED, PAPER
from launch.storage.models import StoredModel

_log = logging.getLogger(__name__)
_TASKS_MEASURED = 200


def knows_generated_scenes(stored: StoredModel) -> bool:
    return stored.data in (GENERATED, PAPER, "tfds:l3_shapeworld")


def scale_of_tasks(images: np.ndarray) -> Scale | None:
    """For a model's record. None unless the tasks show things on black."""
    return Scale.of_pictures(_sample(images))


def warn_of_pictures(stored: StoredModel, images: Mapping[str, np.ndarray]) -> None:
    """Names each picture that stands out, or else speaks of them all together."""
    if (scale := _trained_scale(stored)) is None:
        return
    for name, image in images.items():
        if not is_on_black(image):
            _log.warning(
                "%s: the background is not black, and this model knows only shapes on black", name
            )
    if ratio := scale.mismatch(list(images.values())):
        _warn_of_scale("these pictures", ratio)
        return
    for name, image in images.items():
        if ratio := scale.mismatch([image]):
            _warn_of_scale(name, ratio)


def warn_of_tasks(stored: StoredModel, images: np.ndarray, source: str) -> None:
    if (scale := _trained_scale(stored)) is None:
        return
    sample = _sample(images)
    if not all(map(is_on_black, sample)):
        _log.warning(
            "%s: some backgrounds are not black, and this model knows only shapes on black", source
        )
    if ratio := scale.mismatch(sample):
        _warn_of_scale(source, ratio)


def _sample(images: np.ndarray) -> np.ndarray:
    """The pictures of tasks from all over a split."""
    return np.concatenate(images[:: 1 + len(images) // _TASKS_MEASURED])


def _trained_scale(stored: StoredModel) -> Scale | None:
    if recorded := stored.vocabulary.get("scale"):
        return Scale(*recorded)
    return GENERATORS_SCALE if knows_generated_scenes(stored) else None  # older models record none


def _warn_of_scale(name: str, ratio: float) -> None:
    _log.warning(
        "%s: the scale is unlike training's, so the answers may be wrong. Fitted into the model's "
        "square, the shapes are about %.1f times as large as those it learned; %s",
        name,
        ratio,
        "crop the margins" if ratio < 1 else "add black margins",
    )
