"""Opening a trained model from Python."""

from pathlib import Path
from typing import Any

from launch import configs


def load_model(name: str | Path) -> Any:
    """Opens a workdir, an exported folder or a shipped model.

    A strings model is for `l3_jax.strings.infer`. A ListOps model has a `parse` method.
    """
    from launch import models  # imports JAX, which `--help` must not

    if configs.PROGRAMS[models.load(name).config.task] == "l3":
        from launch.strings import learners

        return learners.open_model(name, {})[0]
    from launch.listops import model

    return model.open_model(name, {})[0]
