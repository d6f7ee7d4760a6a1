"""`l3 eval` on strings."""

import logging
from collections.abc import Sequence
from typing import Any

from ml_collections import ConfigDict

from l3_jax.strings.evaluation import Answer, answer_queries
from l3_jax.strings.learner import Learner
from l3_jax.strings.tasks import MAX_EXAMPLES, Task
from launch.data.outputs import write_rows
from launch.data.sources import GENERATED
from launch.runtime import hosts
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


def score_tasks(learner: Learner, tasks: Sequence[Task], seed: int) -> dict[str, Any]:
    return _tally(_answer_tasks(learner, tasks, seed))


def _answer_tasks(
    learner: Learner, tasks: Sequence[Task], seed: int, oracle: str | None = None
) -> list[dict[str, Any]]:
    """A row of `--out` for each task."""
    if many := sum(len(task.pairs) > MAX_EXAMPLES + 1 for task in tasks):
        _log.info(
            "%d tasks have over %d examples; the first %d are shown to the model",
            many,
            MAX_EXAMPLES,
            MAX_EXAMPLES,
        )
    answers = answer_queries(learner, tasks, seed, oracle)
    answered = zip(tasks, with_progress(answers, "evaluating", len(tasks), "task"), strict=True)
    return [_as_row(number, *both) for number, both in enumerate(answered, 1)]


def _as_row(number: int, task: Task, answer: Answer) -> dict[str, Any]:
    word, truth = task.pairs[-1]
    return {
        "task": number,
        "input": word,
        "truth": truth,
        "predicted": answer.output,
        "correct": answer.output == truth,
        "description": answer.description,
        "true_description": next(iter(task.descriptions), None),
        "rule": task.rule,
    }


def _tally(rows: Sequence[dict[str, Any]]) -> dict[str, Any]:
    return accuracy_scores(sum(row["correct"] for row in rows), len(rows))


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
    rows = _answer_tasks(learner, tasks, config.seed, oracle)
    if flags.out and hosts.is_first():
        write_rows(flags.out, rows)
    report = {
        **_tally(rows),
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
