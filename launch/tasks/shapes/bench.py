"""`l3 bench` on shapes."""

from collections.abc import Mapping
from typing import Any

from l3_jax.shapes.learner import predict
from launch.runtime.timing import format_machine, machine, second_run_seconds, timed
from launch.storage import models
from launch.tasks.concepts import BenchFlags
from launch.tasks.shapes import data
from launch.tasks.shapes.learners import open_model
from launch.training.task import Output


def measure(stored: models.StoredModel, flags: BenchFlags) -> Output:
    learner, config, front_end = open_model(stored, flags.overrides)
    (splits, _), data_seconds = timed(lambda: data.training_splits(flags.data, config))
    tasks = splits["val"].select(range(min(flags.repeats, len(splits["val"].labels))))
    seconds = second_run_seconds(lambda: list(predict(learner, front_end.of_tasks(tasks), 0)))
    report = {
        **machine(),
        "tasks": sum(len(split.labels) for split in splits.values()),
        "data_seconds": data_seconds,
        "seconds_per_task": seconds / len(tasks.labels),
    }
    return Output(report, format_rows)


def format_rows(report: Mapping[str, Any]) -> str:
    return (
        f"Making or reading {report['tasks']} tasks: {report['data_seconds']:.1f} s\n"
        f"From pixels to an answer: {report['seconds_per_task']:.4f} s a task\n"
        f"Devices: {format_machine(report)}"
    )
