"""`l3 bench` on shapes."""

import os
import time
from collections.abc import Mapping
from typing import Any

from l3_jax.shapes.learner import predict
from launch import models
from launch.devices import describe_devices
from launch.shapes import data
from launch.shapes.learners import open_model
from launch.timing import second_run_seconds


def measure(
    stored: models.StoredModel, source: str, overrides: Mapping[str, str], repeats: int
) -> dict[str, Any]:
    learner, config, front_end = open_model(stored, overrides)
    started = time.perf_counter()
    splits = data.training_splits(source, config)[0]
    data_seconds = time.perf_counter() - started
    tasks = splits["val"].select(range(min(repeats, len(splits["val"].labels))))
    seconds = second_run_seconds(lambda: list(predict(learner, front_end.of_tasks(tasks), 0)))
    return {
        "device": describe_devices(),
        "cpu_cores": os.cpu_count(),
        "tasks": sum(len(own.labels) for own in splits.values()),
        "data_seconds": data_seconds,
        "seconds_per_task": seconds / len(tasks.labels),
    }


def format_rows(report: Mapping[str, Any]) -> str:
    return (
        f"Making or reading {report['tasks']} tasks: {report['data_seconds']:.1f} s\n"
        f"From pixels to an answer: {report['seconds_per_task']:.4f} s a task\n"
        f"Devices: {report['device']}, {report['cpu_cores']} CPU cores"
    )
