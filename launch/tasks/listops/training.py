"""ListOps as an experiment for the training loop."""

from ml_collections import ConfigDict

from launch.runtime.errors import UserError
from launch.tasks.listops import data
from launch.tasks.listops.evaluate import score_examples
from launch.tasks.listops.model import ListOpsModel, make_frame
from launch.tasks.trees.config import ORACLE
from launch.tasks.trees.training import REHEARSED, SAMPLED, Curriculum, experiment_of
from launch.training.experiment import Experiment
from tree_jax.curriculum import Pool
from tree_jax.tasks.listops.expressions import TOKENS, gold_order


def make_experiment(config: ConfigDict, source: str, test_source: str | None = None) -> Experiment:
    splits, notes = data.training_splits(source, test_source, config)
    train, windows = splits.pop("train"), data.training_windows(config)
    lengths = {length for low, high in windows for length in range(low, high + 1)}
    usable = [example for example in train if len(example.tokens) in lengths]
    if not usable:
        raise UserError(f"{source}: no training input has a length in config.batches.windows")
    if dropped := len(train) - len(usable):
        notes.append(f"left out {dropped} train inputs whose lengths are in none of the windows")
    told = ((gold_order(tokens),) for tokens, _ in usable) if config.method == ORACLE else None
    pool = Pool([(tokens,) for tokens, _ in usable], [label for _, label in usable], told)
    rehearsal = config.rehearsal
    early = [(SAMPLED, window) for window in config.batches.windows]
    late = [(SAMPLED, window) for window in rehearsal.sampled_windows]
    late += [(REHEARSED, window) for window in rehearsal.windows]
    return experiment_of(
        config,
        make_frame(config),
        Curriculum(pool, early, late if rehearsal.start < 1 else (), rehearsal.start),
        lambda predictor, split: score_examples(ListOpsModel(predictor, config), splits[split])[0],
        max(len(tokens) for examples in splits.values() for tokens, _ in examples),
        notes,
        counts={
            "train": len(usable),
            **{split: len(examples) for split, examples in splits.items()},
        },
        fingerprint=data.fingerprint(usable, splits["val"], splits.get("test", [])),
        vocabulary={"tokens": TOKENS},
    )
