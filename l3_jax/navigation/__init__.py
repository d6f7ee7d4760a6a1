"""Treasure hunting: find a hidden rule by trying out instructions that the agent writes itself."""

from l3_jax.navigation.environment import World, reset, rollout, step
from l3_jax.navigation.expert import best_actions
from l3_jax.navigation.following import Walk, follow
from l3_jax.navigation.learner import Outcome, learn_concept
from l3_jax.navigation.tasks import Task, generate_tasks

__all__ = [
    "Outcome",
    "Task",
    "Walk",
    "World",
    "best_actions",
    "follow",
    "generate_tasks",
    "learn_concept",
    "reset",
    "rollout",
    "step",
]
