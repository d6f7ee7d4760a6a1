"""`l3 eval` on edits."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from ml_collections import ConfigDict

from l3_jax.edits.evaluation import Attempt, attempt, calibration, row_scores
from l3_jax.edits.imitator import Imitator
from l3_jax.edits.learner import Learner
from l3_jax.edits.tasks import Task, as_given
from launch.data.outputs import write_rows
from launch.runtime import hosts
from launch.runtime.devices import announce
from launch.runtime.errors import UserError
from launch.runtime.progress import with_progress
from launch.storage.models import StoredModel
from launch.tasks.concepts import evaluation_facts
from launch.tasks.edits import data
from launch.tasks.edits.flags import EvalFlags
from launch.tasks.edits.learners import open_model
from launch.training.scores import accuracy_scores, format_accuracy, percent
from launch.training.task import Output


def with_rows_to_fill(tasks: Sequence[Task], shown: int, source: str) -> list[Task]:
    """The tasks that have more rows than are shown."""
    kept = [task for task in tasks if len(task.examples) > shown]
    if not kept:
        raise UserError(
            f"{source}: no task has a row to fill in after its first {shown}; "
            "lower config.data.examples"
        )
    if len(kept) < len(tasks):
        logging.getLogger(__name__).warning(
            "left out %d task(s) with no row after the first %d", len(tasks) - len(kept), shown
        )
    return kept


def attempt_all(
    learner: Learner | Imitator, tasks: Sequence[Task], config: ConfigDict
) -> list[Attempt]:
    return [
        attempt(learner, task, config.data.examples, config.seed)
        for task in with_progress(tasks, "evaluating", len(tasks), "task")
    ]


def scores_of(attempts: Sequence[Attempt]) -> dict[str, Any]:
    """The accuracy is the share of tasks in which every row is right."""
    solved = sum(done.solved for done in attempts)
    return {**accuracy_scores(solved, len(attempts)), **row_scores(attempts)}


def evaluate_model(stored: StoredModel, flags: EvalFlags) -> Output:
    learner, config = open_model(stored, flags.overrides)
    searches = config.method == "l3"
    if not searches and config.search.prior != "learned":
        raise UserError(f"--prior needs an l3 model, and {stored.name} is a meta model")
    split, tasks = data.load_split(flags.data, config.data, flags.split)
    tasks = with_rows_to_fill(tasks, config.data.examples, flags.data)
    announce(config.task, config.method, flags.data)
    attempts = attempt_all(learner, tasks, config)
    if flags.out and hosts.is_first():
        write_rows(flags.out, [_as_row(done) for done in attempts])
    report = {
        **scores_of(attempts),
        "calibration": calibration(attempts),
        **evaluation_facts(stored, config, flags, split),
        "examples": config.data.examples,
        "hypotheses": config.search.hypotheses if searches else None,
        "prior": config.search.prior if searches else None,
    }
    return Output(report, _format_report)


def _as_row(done: Attempt) -> dict[str, Any]:
    """A task, with its first wrong row or, if it has none, the first that was filled in."""
    index = 0 if done.solved else done.right.index(False)
    row, truth = done.hidden[index]
    return {
        "task": done.task.name,
        "input": as_given(row),
        "truth": truth,
        "predicted": done.found.outputs[index],
        "correct": done.solved,
        "description": done.found.description,
        "rows": len(done.right),
        "rows_right": sum(done.right),
    }


def _format_report(report: Mapping[str, Any]) -> str:
    bands = "".join(
        f"\n  At {100 * band['from']:.0f} to {100 * band['to']:.0f}% confidence, "
        f"{percent(band['right'])} of {band['rows']} are right"
        for band in report["calibration"]
        if band["rows"]
    )
    return (
        f"{report['split']}: {format_accuracy(report)}, from {report['examples']} row(s) a task\n"
        f"Of {report['rows']} rows, {percent(report['rows_right'])} are right, and "
        f"{percent(report['rows_unmarked'])} are filled in and not marked as doubtful. "
        f"Of those, {percent(report['unmarked_wrong'])} are wrong{bands}"
    )
