"""`l3 eval` on shapes."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from l3_jax.shapes import Tasks, ceiling
from l3_jax.shapes.generator import generate_records
from l3_jax.shapes.learner import Learner, predict
from launch.data.sources import GENERATED
from launch.runtime.devices import announce
from launch.runtime.errors import UserError
from launch.runtime.progress import with_progress
from launch.storage.models import StoredModel
from launch.tasks.concepts import evaluation_facts
from launch.tasks.shapes import data
from launch.tasks.shapes.flags import EvalFlags
from launch.tasks.shapes.learners import open_model
from launch.training.scores import accuracy_scores, format_accuracy
from launch.training.task import Output


def score_tasks(
    learner: Learner, tasks: Tasks, trained_on: Collection[str], seed: int, *, oracle: bool = False
) -> dict[str, Any]:
    return _tally(predict(learner, tasks, seed, oracle=oracle), tasks, trained_on)


def evaluate_model(stored: StoredModel, flags: EvalFlags) -> Output:
    learner, config, front_end = open_model(stored, flags.overrides)
    source, oracle = flags.data, flags.oracle
    if oracle == "description" and config.method != "l3":
        raise UserError(f"--oracle=description needs an l3 model, not a {config.method} model")
    if oracle == "bayes" and source != GENERATED:
        raise UserError("--oracle=bayes reads the generator's scenes, so it needs --data=generated")
    split, tasks = data.load_split(source, config, flags.split)
    if oracle == "description" and (bare := tasks.captions.count("")):
        raise UserError(f"{source}: {bare} tasks have no caption for --oracle to give")
    if front_end.function is None and [*tasks.images.shape[2:]] != stored.vocabulary["features"]:
        raise UserError(f"{source}: these features are not of the size that the model trained on")
    announce(config.task, config.method, source)
    trained_on = stored.vocabulary["captions"]
    if oracle == "bayes":
        records = generate_records(split, len(tasks.labels), config.data.seed)
        scores = _tally(
            (ceiling.match_probability(record.scenes) for record in records), tasks, trained_on
        )
    else:
        seen = front_end.of_tasks(tasks)
        scores = score_tasks(learner, seen, trained_on, config.seed, oracle=bool(oracle))
    hypotheses = config.search.hypotheses if config.method == "l3" and not oracle else None
    facts = evaluation_facts(stored, config, flags, split)
    return Output({**scores, **facts, "hypotheses": hypotheses}, format_scores)


def format_scores(scores: Mapping[str, Any]) -> str:
    groups = {scores["split"]: scores, "old concepts": scores["old"], "new concepts": scores["new"]}
    return "\n".join(f"{name}: {format_accuracy(group)}" for name, group in groups.items() if group)


def _tally(chances: Iterable[float], tasks: Tasks, trained_on: Collection[str]) -> dict[str, Any]:
    """A concept is old if training had its caption. A task with no caption is neither."""
    chances = with_progress(chances, "evaluating", len(tasks.labels), "task")
    marks = ((np.array(list(chances)) > 0.5) == tasks.labels).tolist()

    def scores(chosen: Sequence[bool]) -> dict[str, Any] | None:
        picked = np.array(marks)[chosen]
        return accuracy_scores(int(picked.sum()), len(picked)) if len(picked) else None

    known = set(trained_on)
    return {
        **accuracy_scores(sum(marks), len(marks)),
        "old": scores([text in known for text in tasks.captions]),
        "new": scores([bool(text) and text not in known for text in tasks.captions]),
    }
