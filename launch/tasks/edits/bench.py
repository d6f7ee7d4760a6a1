"""`l3 bench` on edits. Every timing is taken after compilation."""

import functools
import statistics
from collections.abc import Mapping
from typing import Any

from l3_jax.edits import infer
from l3_jax.edits.evaluation import attempt
from launch.runtime.errors import UserError
from launch.runtime.timing import format_machine, machine, timed
from launch.storage.models import StoredModel
from launch.tasks.concepts import BenchFlags
from launch.tasks.edits import data
from launch.tasks.edits.evaluate import with_rows_to_fill
from launch.tasks.edits.learners import open_model
from launch.training.task import Output

_ROWS = 100_000
_EXAMPLES = [
    ("Ana Lima, 14/03/2021", "LIMA-Mar 2021"),
    ("Bo van Dyk, 2/11/1999", "DYK-Nov 1999"),
    ("Chen Wei, 30/06/2005", "WEI-Jun 2005"),
]


def measure(stored: StoredModel, flags: BenchFlags) -> Output:
    """Times the search of each task, and filling in a long column whose rows all differ."""
    learner, config = open_model(stored, flags.overrides)
    if config.method != "l3":
        raise UserError("bench times the search, so the model's method must be l3")
    _, tasks = data.load_split(flags.data, config.data, "val")
    tasks = with_rows_to_fill(tasks[: flags.repeats], config.data.examples, flags.data)
    infer(learner, _EXAMPLES)  # compiles
    searches = [functools.partial(attempt, learner, task, config.data.examples) for task in tasks]
    seconds = [taken for _, taken in map(timed, searches)]
    _, filling = timed(functools.partial(infer, learner, _EXAMPLES, _long_column()))
    report = {
        **machine(),
        "model": stored.name,
        "hypotheses": config.search.hypotheses,
        "tasks": len(tasks),
        "median_search_seconds": statistics.median(seconds),
        "worst_search_seconds": max(seconds),
        "rows": _ROWS,
        "fill_seconds": filling,
    }
    return Output(report, _format_report)


def _long_column() -> list[str]:
    def name(number: int) -> str:
        return "".join("aeioulmnrt"[int(digit)] for digit in f"{number:03}").capitalize()

    return [
        f"{name(row % 997)} {name(row)}, {1 + row % 28}/{1 + row % 12}/{1950 + row % 75}"
        for row in range(_ROWS)
    ]


def _format_report(report: Mapping[str, Any]) -> str:
    return (
        f"Search, {report['tasks']} tasks: {report['median_search_seconds']:.2f} s (median), "
        f"{report['worst_search_seconds']:.2f} s at worst\n"
        f"Search and fill, {report['rows']:,} rows: {report['fill_seconds']:.1f} s\n"
        f"Devices: {format_machine(report)}"
    )
