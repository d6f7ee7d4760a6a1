"""An edits model on whole data sets: its scores, `eval`, a report's cards, and `bench`."""

import functools
import logging
import statistics
from collections.abc import Iterator, Sequence
from typing import Any

from ml_collections import ConfigDict

from l3_jax.edits import infer
from l3_jax.edits.language.rules import Example
from l3_jax.edits.learner import Learner
from l3_jax.edits.meta.learner import MetaLearner
from l3_jax.edits.tasks import Task, as_given
from l3_jax.edits.training.evaluation import Attempt, attempt, calibration, row_scores
from launch.reports import markup
from launch.runtime.errors import UserError
from launch.runtime.progress import with_progress
from launch.runtime.timing import timed
from launch.storage.models import StoredModel
from launch.tasks.concepts import commands
from launch.tasks.concepts.flags import BenchFlags
from launch.tasks.edits import data
from launch.tasks.edits.config import EvalFlags
from launch.tasks.edits.model import open_model
from launch.training.experiment import Scores
from launch.training.scores import accuracy_scores, format_accuracy, percent
from launch.training.task import CardRequest, Output, Report

# For `bench`.
_ROWS = 100_000
_EXAMPLES = [
    ("Ana Lima, 14/03/2021", "LIMA-Mar 2021"),
    ("Bo van Dyk, 2/11/1999", "DYK-Nov 1999"),
    ("Chen Wei, 30/06/2005", "WEI-Jun 2005"),
]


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
    learner: Learner | MetaLearner, tasks: Sequence[Task], config: ConfigDict
) -> list[Attempt]:
    """Shows the learner each task's first rows, and has it fill in the others."""
    return [
        attempt(learner, task, config.data.examples, config.seed)
        for task in with_progress(tasks, "evaluating", len(tasks), "task")
    ]


def scores_of(attempts: Sequence[Attempt]) -> Scores:
    """The accuracy is the share of tasks in which every row is right."""
    solved = sum(done.solved for done in attempts)
    return {**accuracy_scores(solved, len(attempts)), **row_scores(attempts)}


def evaluate(stored: StoredModel, flags: EvalFlags) -> Output:
    """Scores the tasks solved, the rows, and how far their confidence can be trusted."""
    stored = stored.with_overrides(flags.overrides)
    config, searches = stored.config, stored.config.method == "l3"
    if not searches and config.search.prior != "learned":
        raise UserError(f"--prior needs an l3 model, and {stored.name} is a meta model")
    split, tasks = data.load_split(flags.data, config.data, flags.split)
    tasks = with_rows_to_fill(tasks, config.data.examples, flags.data)
    commands.start_evaluation(stored, flags)
    attempts = attempt_all(open_model(stored), tasks, config)
    commands.write_answers(flags.out, map(_as_row, attempts))
    report = {
        **scores_of(attempts),
        "calibration": calibration(attempts),
        **commands.evaluation_facts(stored, flags, split),
        "examples": config.data.examples,
        "hypotheses": config.search.hypotheses if searches else None,
        "prior": config.search.prior if searches else None,
    }
    return Output(report, _format_report)


def _telling_row(done: Attempt) -> tuple[Example, str]:
    """The first wrong row or, if there is none, the first that was filled in; and its answer."""
    index = 0 if done.solved else done.right.index(False)
    return done.hidden[index], done.found.outputs[index]


def _as_row(done: Attempt) -> dict[str, Any]:
    (row, truth), predicted = _telling_row(done)
    return {
        "task": done.task.name,
        "input": as_given(row),
        "truth": truth,
        "predicted": predicted,
        "correct": done.solved,
        "description": done.found.description,
        "rows": len(done.right),
        "rows_right": sum(done.right),
    }


def _format_report(report: Report) -> str:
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


def cards(request: CardRequest) -> Iterator[str]:
    """Each shows the examples, the rule, and the first wrong row or else the first."""
    learner, config = open_model(request.stored), request.stored.config
    _, tasks = data.load_split(request.source, config.data, request.split)
    tasks = with_rows_to_fill(tasks, shown := config.data.examples, request.source)
    for task in request.chosen(tasks):
        done = attempt(learner, task, shown, config.seed)
        (query, truth), predicted = _telling_row(done)
        rows = [*done.task.examples[:shown], (query, "?")]
        yield markup.card(
            done.solved,
            markup.table(("Input", "Output"), [(" | ".join(row), text) for row, text in rows]),
            markup.text("p", done.found.description) if done.found.description else "",
            markup.verdict(predicted, truth),
            markup.text("p", f"{sum(done.right)} of {len(done.right)} rows are right"),
        )


def bench(stored: StoredModel, flags: BenchFlags) -> Output:
    """Times the search of each task, and filling in a long column whose rows all differ."""
    stored = stored.with_overrides(flags.overrides)
    learner, config = open_model(stored), stored.config
    if config.method != "l3":
        raise UserError("bench times the search, so the model's method must be l3")
    _, tasks = data.load_split(flags.data, config.data, "val")
    tasks = with_rows_to_fill(tasks[: flags.repeats], config.data.examples, flags.data)
    infer(learner, _EXAMPLES)  # compiles
    searches = [functools.partial(attempt, learner, task, config.data.examples) for task in tasks]
    seconds = [taken for _, taken in map(timed, searches)]
    _, filling = timed(functools.partial(infer, learner, _EXAMPLES, _long_column()))
    report = {
        "model": stored.name,
        "hypotheses": config.search.hypotheses,
        "tasks": len(tasks),
        "median_search_seconds": statistics.median(seconds),
        "worst_search_seconds": max(seconds),
        "rows": _ROWS,
        "fill_seconds": filling,
    }
    return commands.timings(
        report,
        "Search, {tasks} tasks: {median_search_seconds:.2f} s (median), "
        "{worst_search_seconds:.2f} s at worst",
        "Search and fill, {rows:,} rows: {fill_seconds:.1f} s",
    )


def _long_column() -> list[str]:
    def name(number: int) -> str:
        return "".join("aeioulmnrt"[int(digit)] for digit in f"{number:03}").capitalize()

    return [
        f"{name(row % 997)} {name(row)}, {1 + row % 28}/{1 + row % 12}/{1950 + row % 75}"
        for row in range(_ROWS)
    ]
