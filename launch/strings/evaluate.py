"""`l3 eval` on strings."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from ml_collections import ConfigDict

from l3_jax.strings.evaluation import check_answers
from l3_jax.strings.learner import Learner
from l3_jax.strings.tasks import MAX_EXAMPLES, Task
from launch.devices import describe_devices
from launch.errors import UserError
from launch.progress import progress_bar
from launch.scores import accuracy_scores
from launch.strings import data
from launch.strings.learners import open_model

_log = logging.getLogger(__name__)


def score_tasks(
    learner: Learner, tasks: Sequence[Task], seed: int, oracle: str | None = None
) -> dict[str, Any]:
    if many := sum(len(task.pairs) > MAX_EXAMPLES + 1 for task in tasks):
        _log.info(
            "%d tasks have over %d examples; the first %d are shown to the model",
            many,
            MAX_EXAMPLES,
            MAX_EXAMPLES,
        )
    correct = 0
    with progress_bar("evaluating", len(tasks), "task") as bar:
        for right in check_answers(learner, tasks, seed, oracle):
            correct += right
            bar.update()
    return accuracy_scores(correct, len(tasks))


def evaluate_model(
    model: str,
    source: str,
    split: str,
    overrides: Mapping[str, str],
    oracle: str | None,
    unseen_in: str | None,
) -> dict[str, Any]:
    learner, config, stored = open_model(model, overrides)
    if oracle and config.method != "l3":
        raise UserError(f"--oracle needs an l3 model, and {model} is a {config.method} model")
    if oracle == "engine" and config.language != "regex":
        raise UserError("--oracle=engine needs a model trained with --config.language=regex")
    split, tasks = _choose_tasks(config, source, split, unseen_in)
    if oracle == "description" and (
        bare := sum(not task.annotations(config.language) for task in tasks)
    ):
        raise UserError(
            f"{source}: {bare} of the {len(tasks)} tasks have no description for --oracle to give"
        )

    _log.info(
        "task strings, method %s, data %s, devices %s", config.method, source, describe_devices()
    )
    if source == data.GENERATED != stored.data:
        _log.info("these are generated tasks; the model was trained on --data=%s", stored.data)
    searches = config.method == "l3" and oracle != "description"
    return {
        **score_tasks(learner, tasks, config.seed, oracle),
        "data": source,
        "split": split,
        "method": config.method,
        "step": stored.step,
        "seed": config.seed,
        "hypotheses": config.search.hypotheses if searches else None,
        "oracle": oracle,
    }


def _choose_tasks(
    config: ConfigDict, source: str, split: str, unseen_in: str | None
) -> tuple[str, list[Task]]:
    if unseen_in:
        if source != data.GENERATED:
            raise UserError("--unseen_in works only with --data=generated")
        return split, data.unseen_tasks(split, config.data, unseen_in)
    return data.load_split(source, config.data, split)
