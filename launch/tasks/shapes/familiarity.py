"""Refusals of and warnings for pictures that are unlike those on which a model was trained."""

import logging
from collections.abc import Mapping

import numpy as np

from l3_jax.shapes.scale import Scale, is_on_black
from launch.data.sources import GENERATED, PAPER
from launch.runtime.errors import UserError
from launch.storage.models import StoredModel

_log = logging.getLogger(__name__)
_TASKS_MEASURED = 200
_ONLY_ON_BLACK = "and this model knows only shapes on black. For photographs, use --model=photos"


def knows_generated_scenes(stored: StoredModel) -> bool:
    """Whether it trained on our generator's pictures, whose background and scale are known."""
    return stored.data in (GENERATED, PAPER, "tfds:l3_shapeworld")


def scale_of_tasks(images: np.ndarray) -> Scale | None:
    """For a model's record. None unless the tasks show things on black."""
    return Scale.of_pictures(_sample(images))


def warn_of_pictures(stored: StoredModel, images: Mapping[str, np.ndarray]) -> list[str]:
    """Logs and gives a warning for each picture of another scale, or one for them all together.

    Raises:
      UserError: For a picture that is not on black, of which the model can say nothing.
    """
    if (scale := trained_scale(stored)) is None:
        return []
    for name, image in images.items():
        if not is_on_black(image):
            raise UserError(f"{name}: the background is not black, {_ONLY_ON_BLACK}")
    if ratio := scale.mismatch(list(images.values())):
        return _logged([_of_scale("these pictures", ratio)])
    ratios = {name: scale.mismatch([image]) for name, image in images.items()}
    return _logged([_of_scale(name, ratio) for name, ratio in ratios.items() if ratio])


def warn_of_tasks(stored: StoredModel, images: np.ndarray, source: str) -> list[str]:
    """Logs and gives the warnings for a whole split."""
    if (scale := trained_scale(stored)) is None:
        return []
    sample, warnings = _sample(images), []
    if not all(map(is_on_black, sample)):
        warnings.append(f"{source}: some backgrounds are not black, {_ONLY_ON_BLACK}")
    if ratio := scale.mismatch(sample):
        warnings.append(_of_scale(source, ratio))
    return _logged(warnings)


def _sample(images: np.ndarray) -> np.ndarray:
    """The pictures of tasks from all over a split."""
    return np.concatenate(images[:: 1 + len(images) // _TASKS_MEASURED])


def trained_scale(stored: StoredModel) -> Scale | None:
    """None unless the model trained on things on black."""
    recorded = stored.vocabulary["scale"]
    return Scale(*recorded) if recorded else None


def _of_scale(name: str, ratio: float) -> str:
    return (
        f"{name}: the scale is unlike training's, so the answers may be wrong. Fitted into the "
        f"model's square, the shapes are about {ratio:.1f} times as large as those it learned; "
        + ("crop the margins" if ratio < 1 else "add black margins")
    )


def _logged(warnings: list[str]) -> list[str]:
    for warning in warnings:
        _log.warning("%s", warning)
    return warnings
