"""Few-shot ShapeWorld: say what some images have in common, and whether another matches."""

from l3_jax.shapes.generator import generate_tasks
from l3_jax.shapes.learner import Inference, infer
from l3_jax.shapes.tasks import Tasks

__all__ = ["Inference", "Tasks", "generate_tasks", "infer"]
