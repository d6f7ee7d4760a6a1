"""ListOps as an experiment for the training loop."""

from ml_collections import ConfigDict

from launch.tasks.listops import data
from launch.tasks.listops.model import LANGUAGE
from launch.tasks.trees import curricula, formal
from launch.tasks.trees.flags import TrainingFlags
from launch.training.experiment import Experiment
from tree_jax.tasks.listops.expressions import TOKENS


def make_experiment(config: ConfigDict, flags: TrainingFlags) -> Experiment:
    """Trains on the inputs whose lengths the config's windows hold."""
    splits, notes = data.training_splits(flags.data, flags.test_data, config)
    train, left_out = curricula.within_named_windows(
        splits["train"], LANGUAGE.length_of, config, flags.data
    )
    splits = {"train": train, "val": splits["val"], "test": splits.get("test", [])}
    return formal.make_experiment(LANGUAGE, config, splits, notes + left_out, {"tokens": TOKENS})
