"""Latent trees: a parser that learns which trees to compose over, from a task's loss alone."""

from tree_jax.beam import Beam
from tree_jax.classifier import Classifier, RivalClassifier, Searched
from tree_jax.cooperative import Cooperative, Outcome
from tree_jax.estimators import ppo_loss, reinforce_loss
from tree_jax.frame import Frame
from tree_jax.layers import Composer, Parser
from tree_jax.recipe import Recipe
from tree_jax.replaying import Replay
from tree_jax.structure import Structure, structure_of
from tree_jax.training import Batch, RivalTrainer, Trainer
from tree_jax.trees import from_nested, to_nested

__all__ = [
    "Batch",
    "Beam",
    "Classifier",
    "Composer",
    "Cooperative",
    "Frame",
    "Outcome",
    "Parser",
    "Recipe",
    "Replay",
    "RivalClassifier",
    "RivalTrainer",
    "Searched",
    "Structure",
    "Trainer",
    "from_nested",
    "ppo_loss",
    "reinforce_loss",
    "structure_of",
    "to_nested",
]
