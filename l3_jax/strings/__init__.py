"""String editing: learn a rule from word pairs, say it in English and apply it."""

from l3_jax.pairs.results import Inference
from l3_jax.strings.generator import generate_tasks
from l3_jax.strings.inference import infer
from l3_jax.strings.tasks import Task

__all__ = ["Inference", "Task", "generate_tasks", "infer"]
