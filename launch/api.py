"""Opening a trained model, and a picture for it, from Python."""

from pathlib import Path
from typing import Any


def load_model(name: str | Path) -> Any:
    """Opens a workdir, an exported folder or a shipped model.

    An L³ model is for its task's `infer` or `learn_concept`. The others have a `parse` method.
    """
    from launch import models  # imports JAX, which `--help` must not

    task = models.task_of(name)
    if task == "strings":
        from launch.strings import learners

        return learners.open_model(name, {})[0]
    if task == "shapes":
        from launch.shapes import learners as shapes

        return shapes.open_model(models.load(name), {})[0]
    if task == "navigation":
        from launch.navigation import learners as navigation

        return navigation.open_model(models.load(name), {})[0]
    if task == "listops":
        from launch.listops import model

        return model.open_model(models.load(name), {})
    from launch.text import model as text

    return text.open_model(models.load(name), {})


def load_image(path: str | Path) -> Any:
    """A PNG or JPEG file as the array that `l3_jax.shapes.infer` takes."""
    from launch.shapes.images import read_image

    return read_image(Path(path))
