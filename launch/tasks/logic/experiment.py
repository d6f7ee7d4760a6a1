"""Logical inference as an experiment for the training loop."""

from ml_collections import ConfigDict

from launch.tasks.logic import data
from launch.tasks.logic.model import LANGUAGE
from launch.tasks.trees import curricula, formal
from launch.tasks.trees.flags import TrainingFlags
from launch.training.experiment import Experiment
from tree_jax.tasks.logic import RELATIONS, TOKENS
from tree_jax.tasks.logic.symmetries import renamed_and_swapped


def make_experiment(config: ConfigDict, flags: TrainingFlags) -> Experiment:
    """Trains on the pairs whose lengths the config's windows hold, perhaps renamed and swapped."""
    splits, notes = data.training_splits(flags.data, flags.test_data, config)
    splits["train"], left_out = curricula.within_named_windows(
        splits["train"], LANGUAGE.length_of, config, flags.data
    )
    augment = renamed_and_swapped if config.data.symmetries else None
    vocabulary = {"tokens": TOKENS, "labels": RELATIONS}
    return formal.make_experiment(LANGUAGE, config, splits, notes + left_out, vocabulary, augment)
