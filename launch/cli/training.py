"""The subcommands that take a config: `train`, `sweep` and `profile`."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from etils import epy
from ml_collections import ConfigDict

from launch.cli.calls import Call, Subcommand
from launch.data.files import as_path, is_remote, make_folder
from launch.runtime.errors import UserError
from launch.settings.flags import DataFlags, flag, flag_set
from launch.storage import workdir
from launch.training import sweeps
from launch.training.experiment import Experiment
from launch.training.task import Output

with epy.lazy_imports():
    from launch.runtime import devices
    from launch.training import budget, loop, profiling


@flag_set
class ConfigFlags:
    config: str = flag("a name from `{program} configs`, or a .py or .json file")


@flag_set
class TrainFlags(ConfigFlags):
    workdir: Path = flag("a folder or a gs:// path", type=as_path)


@flag_set
class SweepFlags(TrainFlags):
    over: Sequence[str] = flag(
        "a field and its values; repeat it for a grid", action="append", metavar="FIELD=A,B"
    )


@flag_set
class ProfileFlags(ConfigFlags):
    out: Path = flag("the traces' folder", type=as_path)


def train(call: Call, flags: TrainFlags) -> Output:
    """Train a model, or resume the run in the workdir."""
    run = requested_run(call, flags)
    (results,) = train_all(call, [run])
    format_scores = call.registry.task_of(run.config).format_scores
    lines = [f"{split}: {format_scores(scores)}" for split, scores in results["scores"].items()]
    return Output(
        results, lambda _: "\n".join([f"best checkpoint: step {results['step']}", *lines])
    )


def sweep(call: Call, flags: SweepFlags) -> Output:
    """Train with several seeds or settings, and give each setting's mean and spread."""
    variants = sweeps.plan(requested_run(call, flags), flags.over)
    results = train_all(call, [variant.run for variant in variants])
    return Output(sweeps.summarise(variants, results), sweeps.format_table)


def profile(call: Call, flags: ProfileFlags) -> Output:
    """Time and trace a training step and a validation, and list their heaviest operations."""
    config = call.registry.load_config(flags.config, call.overrides)
    if is_remote(flags.out):
        raise UserError(f"{flags.out}: traces need a local folder")
    make_folder(flags.out)
    report = profiling.profile(_experiment(call, config), config, flags.out)
    return Output(report, profiling.format_report)


def requested_run(call: Call, flags: TrainFlags) -> workdir.Run:
    config = call.registry.load_config(flags.config, call.overrides)
    schema, source = call.registry.task_of(config).schema, _data_flags(call, config).data
    return workdir.Run(flags.workdir, config, schema, source, call.command_line)


def train_all(call: Call, runs: Sequence[workdir.Run]) -> list[dict[str, Any]]:
    """Gives each run's results. Every workdir is checked before the first run starts."""
    for run in runs:
        workdir.check_usable(run)
    return [
        loop.train(budget.within_budget(lambda config: _experiment(call, config), run), run)
        for run in runs
    ]


def _experiment(call: Call, config: ConfigDict) -> Experiment:
    devices.use_compilation_cache()
    return call.registry.task_of(config).experiment(config, _data_flags(call, config))


def _data_flags(call: Call, config: ConfigDict) -> DataFlags:
    task = call.registry.task_of(config)
    flags = call.flags_for(task, task.data_flags)
    return dataclasses.replace(flags, data=flags.data or task.default_data)


SUBCOMMANDS = (
    Subcommand("train", TrainFlags, train, trains=True, on_hosts=True),
    Subcommand("sweep", SweepFlags, sweep, trains=True, on_hosts=True),
    Subcommand("profile", ProfileFlags, profile, trains=True),
)
