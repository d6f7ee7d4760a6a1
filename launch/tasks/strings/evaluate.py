"""`l3 eval` on strings."""

import logging
from collections.abc import Sequence
from typing import Any

from ml_collections import ConfigDict

from l3_jax.strings.evaluation import check_answers
from l3_jax.strings.learner import Learner
from l3_jax.strings.tasks import MAX_EXAMPLES, Task
from launch.data.sources import GENERATED
from launch.runtime.devices import announce
from launch.runtime.errors import UserError
from launch.runtime.progress import with_progress
from launch.storage.models import StoredModel
from launch.tasks.concepts import evaluation_facts
from launch.tasks.strings import data
from launch.tasks.strings.flags import EvalFlags
from launch.tasks.strings.learners import open_model
from launch.training.scores import accuracy_scores, format_accuracy
from launch.training.task import Output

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
    marks = check_answers(learner, tasks, seed, oracle)
    return accuracy_scores(sum(with_progress(marks, "evaluating", len(tasks), "task")), len(tasks))


def evaluate_model(stored: StoredModel, flags: EvalFlags) -> Output:
    learner, config = open_model(stored, flags.overrides)
    source, oracle = flags.data, flags.oracle
    if oracle and config.method != "l3":
        raise UserError(f"--oracle needs an l3 model, and {stored.name} is a {config.method} model")
    if oracle == "engine" and config.language != "regex":
        raise UserError("--oracle=engine needs a model trained with --config.language=regex")
    split, tasks = _choose_tasks(config, flags)
    if oracle == "description" and (
        bare := sum(not task.annotations(config.language) for task in tasks)
    ):
        raise UserError(
            f"{source}: {bare} of the {len(tasks)} tasks have no description for --oracle to give"
        )

    announce(config.task, config.method, source)
    if source == GENERATED != stored.data:
        _log.info("these are generated tasks; the model was trained on --data=%s", stored.data)
    searches = config.method == "l3" and oracle != "description"
    report = {
        **score_tasks(learner, tasks, config.seed, oracle),
        **evaluation_facts(stored, config, flags, split),
        "hypotheses": config.search.hypotheses if searches else None,
    }
    return Output(report, lambda report: f"{split}: {format_accuracy(report)}")


def _choose_tasks(config: ConfigDict, flags: EvalFlags) -> tuple[str, list[Task]]:
    if not flags.unseen_in:
        return data.load_split(flags.data, config.data, flags.split)
    if flags.data != GENERATED:
        raise UserError("--unseen_in works only with --data=generated")
    return flags.split, data.unseen_tasks(flags.split, config.data, flags.unseen_in)
