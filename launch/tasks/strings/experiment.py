"""String editing as an experiment for the training loop."""

import dataclasses
import logging
from collections.abc import Sequence

import jax
from ml_collections import ConfigDict

from l3_jax.strings.episodes import EpisodeSampler, Sampling
from l3_jax.strings.evaluation import answer_queries
from l3_jax.strings.gru_model import GRUModel
from l3_jax.strings.learner import Learner
from l3_jax.strings.methods import Method
from l3_jax.strings.tasks import MAX_EXAMPLES, Task
from l3_jax.strings.vocabulary import Vocabulary
from launch.data.files import JsonObject
from launch.runtime import devices
from launch.runtime.errors import UserError
from launch.runtime.progress import with_progress
from launch.settings.flags import DataFlags
from launch.tasks.strings import data
from launch.tasks.strings.model import make_learner, make_method
from launch.training import optimizers
from launch.training.experiment import Experiment, Params, Sampler, Scores
from launch.training.scores import accuracy_of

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
    losses = optimizers.mean_over_rows(_for_training(method).loss)
    init, update = optimizers.descent(config, method.init, losses)

    def evaluate(params: Params, split: str) -> Scores:
        learner = make_learner(config, vocabulary, params)
        return accuracy_of(answer_tasks(learner, splits[split], config.seed))

    return Experiment(
        init=init,
        batch=Sampler(lambda rng, step, share: sampler(rng, share, step / max(1, config.steps))),
        update=update,
        evaluate=evaluate,
        steps=0 if config.method == "identity" else config.steps,
        counts={split: len(of_split) for split, of_split in splits.items()},
        fingerprint=fingerprint,
        vocabulary={"letters": vocabulary.letters, "words": vocabulary.words},
        notes=notes + more_notes,
    )


def answer_tasks(
    learner: Learner, tasks: Sequence[Task], seed: int, oracle: str | None = None
) -> list[JsonObject]:
    """A row of `eval --out` for each task."""
    if many := sum(len(task.pairs) > MAX_EXAMPLES + 1 for task in tasks):
        note = f"{many} tasks have over {MAX_EXAMPLES} examples; the first {MAX_EXAMPLES}"
        logging.getLogger(__name__).info("%s are shown to the model", note)
    answers = answer_queries(learner, tasks, seed, oracle)
    answered = zip(tasks, with_progress(answers, "evaluating", len(tasks), "task"), strict=True)
    return [
        {
            "task": number,
            "input": task.pairs[-1][0],
            "truth": task.pairs[-1][1],
            "predicted": answer.output,
            "correct": answer.output == task.pairs[-1][1],
            "description": answer.description,
            "true_description": next(iter(task.descriptions), None),
            "rule": task.rule,
        }
        for number, (task, answer) in enumerate(answered, 1)
    ]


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
    usable, notes = list(tasks), []
    if config.method in ("l3", "meta_joint"):
        usable = [task for task in tasks if task.annotations(config.language)]
        field = '"rule"' if config.language == "regex" else '"descriptions"'
        if not usable:
            raise UserError(
                f"{source}: no training task has {field}, which {config.method} needs; "
                "--config.method=meta trains on examples alone"
            )
        if len(usable) < len(tasks):
            notes.append(f"left out {len(tasks) - len(usable)} training tasks that have no {field}")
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
