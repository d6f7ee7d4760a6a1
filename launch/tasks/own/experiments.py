"""A user's presets and experiment as a `Task`."""

import dataclasses
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

from launch.data.files import JsonObject
from launch.data.outputs import TABLE_SUFFIXES
from launch.runtime.errors import UserError
from launch.settings.defaults import loop
from launch.settings.flags import DataFlags, WithOverrides, flag, flag_set, output_flag
from launch.settings.requirements import LOOP, POSITIVE
from launch.sheets.writing import write_rows
from launch.storage.models import StoredModel
from launch.tasks.own.schemas import Presets, make_schema
from launch.training.experiment import Experiment
from launch.training.scores import format_scores
from launch.training.task import Command, Output, Task


@flag_set
class EvalFlags(WithOverrides):
    data: str = flag("by default, that of training", default="")
    split: str = flag("default: test", default="test")
    out: Path | None = output_flag("write a row for each input", TABLE_SUFFIXES, default=None)


def _without_arrays(row: JsonObject) -> dict[str, Any]:
    return {name: cell.tolist() if hasattr(cell, "tolist") else cell for name, cell in row.items()}


def make_task(
    name: str,
    presets: Presets,
    make_experiment: Callable[[ConfigDict, str], Experiment],
    free: Sequence[str],
) -> Task:
    """The task's program has its name."""

    def experiment_of(config: ConfigDict, flags: DataFlags) -> Experiment:
        return make_experiment(config, flags.data)

    def evaluate(stored: StoredModel, flags: EvalFlags) -> Output:
        from launch.runtime import devices, hosts

        stored = stored.with_overrides(flags.overrides)
        experiment = make_experiment(stored.config, flags.data or stored.data)
        if flags.split not in experiment.counts:
            raise UserError(f"there is no {flags.split} split, only {', '.join(experiment.counts)}")
        if flags.out and not experiment.predict:
            raise UserError(
                f"--out needs each input's answer, and the task {name} gives only scores; "
                "give its Experiment a function `predict`"
            )
        params = devices.on_all(stored.params)
        scores = experiment.evaluate(params, flags.split)
        if flags.out and experiment.predict:
            rows = [_without_arrays(row) for row in experiment.predict(params, flags.split)]
            if hosts.is_first():
                write_rows(flags.out, rows)
        return Output(scores, lambda scores: f"{flags.split}: {format_scores(scores)}")

    defaults = loop(name, "default", eval_batch_size=64, log_every=50)
    requirements = {**LOOP, "eval_batch_size": POSITIVE}  # the user's code takes it as it is
    schema = make_schema(name, presets, defaults, requirements, free)
    return Task(
        program=name,
        # A config does not show whether its experiment has a `review`, so validation may steer it.
        schema=dataclasses.replace(schema, validation_steers=lambda _: True),
        train=Command(DataFlags, lambda: experiment_of),
        evaluate=Command(EvalFlags, lambda: evaluate),
    )
