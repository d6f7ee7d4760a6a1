"""String editing as an experiment for the training loop."""

import dataclasses
from collections.abc import Sequence

import jax
from ml_collections import ConfigDict

from l3_jax.strings.episodes import EpisodeSampler, Sampling
from l3_jax.strings.gru_model import GRUModel
from l3_jax.strings.methods import Method
from l3_jax.strings.tasks import Task
from l3_jax.strings.vocabulary import Vocabulary
from launch.data.files import JsonObject
from launch.runtime import devices
from launch.settings.flags import DataFlags
from launch.tasks.concepts import pairs
from launch.tasks.strings import data
from launch.tasks.strings.model import make_learner, make_method
from launch.training import optimizers
from launch.training.experiment import Experiment, Sampler

_NARROWEST_PACKED = 128  # packing takes longer to compile, which small models would not win back


def make_experiment(config: ConfigDict, flags: DataFlags) -> Experiment:
    """Trains by the config's method, and validates by exact match on each task's last pair."""
    splits, notes = data.training_splits(flags.data, config.data)
    fingerprint = data.fingerprint(splits)
    splits["train"], more_notes = _usable_tasks(splits["train"], config, flags.data)
    tasks = splits["train"]
    vocabulary = _joined(Vocabulary.of_tasks(tasks, config.language), flags.earlier_vocabulary)
    sampler = EpisodeSampler(tasks, vocabulary, Sampling(config.batch_size, **config.episodes))
    method = make_method(config, vocabulary, len(tasks))
    return pairs.experiment_of(
        config,
        splits,
        method.init,
        _for_training(method).loss,
        Sampler(lambda rng, step, share: sampler(rng, share, step / max(1, config.steps))),
        lambda params: make_learner(config, vocabulary, params),
        steps=0 if config.method == "identity" else config.steps,
        fingerprint=fingerprint,
        vocabulary={"letters": vocabulary.letters, "words": vocabulary.words},
        notes=notes + more_notes,
    )


def _for_training(method: Method) -> Method:
    """On one CPU, wide GRUs skip their padding. Several devices would have to trade their rows."""
    model, is_one_cpu = method.model, not devices.is_accelerator() and jax.device_count() == 1
    if is_one_cpu and isinstance(model, GRUModel) and model.width >= _NARROWEST_PACKED:
        return dataclasses.replace(method, model=model.clone(batch_axis=optimizers.ROWS))
    return method


def _joined(vocabulary: Vocabulary, earlier: JsonObject) -> Vocabulary:
    letters = {*vocabulary.letters, *earlier.get("letters", ())}
    words = {*vocabulary.words, *earlier.get("words", ())} - letters
    return Vocabulary(tuple(sorted(letters)), tuple(sorted(words)), vocabulary.language)


def _usable_tasks(
    tasks: Sequence[Task], config: ConfigDict, source: str
) -> tuple[list[Task], list[str]]:
    """The tasks that the method can train on, and notes on what it cannot learn."""
    field = '"rule"' if config.language == "regex" else '"descriptions"'
    usable, notes = pairs.with_descriptions(
        tasks, lambda task: task.annotations(config.language), config.method, source, field
    )
    if config.model.architecture == "pointer":
        slots = config.model.slots
        if count := sum(
            len(output) > slots * len(word) for task in usable for word, output in task.pairs
        ):
            notes.append(
                f"{count} training outputs are over {slots} times as long as their inputs, "
                "and cannot be written; raise config.model.slots"
            )
    return usable, notes
