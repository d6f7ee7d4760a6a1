"""Latent trees: a parser that learns which trees to compose over, from a task's loss alone."""

from tree_jax.classifier import Classifier
from tree_jax.estimators import ppo_loss, reinforce_loss
from tree_jax.layers import Composer, Parser
from tree_jax.parsing import Replay
from tree_jax.training import Batch, Trainer
from tree_jax.trees import from_nested, to_nested

__all__ = [
    "Batch",
    "Classifier",
    "Composer",
    "Parser",
    "Replay",
    "Trainer",
    "from_nested",
    "ppo_loss",
    "reinforce_loss",
    "to_nested",
]
