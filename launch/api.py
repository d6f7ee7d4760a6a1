"""Opening a trained model from Python."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from l3_jax.strings.learner import Learner


def load_model(name: str | Path) -> "Learner":
    """Opens a workdir, an exported folder or a shipped model, for `l3_jax.strings.infer`."""
    from launch.strings.learners import open_model  # imports JAX, which `--help` must not

    return open_model(name, {})[0]
