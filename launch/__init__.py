"""Everything with effects: commands, configs, the training loop and users' files.

Importing this package, or asking a command for `--help`, does not import JAX.
"""

from launch.api import load_encoder, load_image, load_model, run_task
from launch.runtime.errors import UserError
from launch.tasks.own.domain import Domain
from launch.training.experiment import Experiment, Sampler

__all__ = [
    "Domain",
    "Experiment",
    "Sampler",
    "UserError",
    "load_encoder",
    "load_image",
    "load_model",
    "run_task",
]
