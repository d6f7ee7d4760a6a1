"""The subcommands that take a config: `train`, `sweep` and `profile`."""

from collections.abc import Sequence
from pathlib import Path

from etils import epy

from launch.cli.calls import Call, Subcommand
from launch.cli.runs import (
    ConfigFlags,
    GroupFlags,
    TrainFlags,
    make_experiment,
    requested_run,
    train_all,
)
from launch.data.files import as_path, is_remote, make_folder
from launch.runtime.errors import UserError
from launch.settings.flags import flag, flag_set
from launch.training import sweeps
from launch.training.task import Output

with epy.lazy_imports():
    from launch.training import profiling


@flag_set
class SweepFlags(TrainFlags, GroupFlags):
    over: Sequence[str] = flag(
        "a field and its values; repeat it for a grid", action="append", metavar="FIELD=A,B"
    )


@flag_set
class ProfileFlags(ConfigFlags, GroupFlags):
    out: Path = flag("the traces' folder", type=as_path)
    timed_steps: int = flag(
        "also time this many steps of --seeds_at_once seeds, taken as training takes them",
        default=0,
        type=int,
        metavar="N",
    )


def train(call: Call, flags: TrainFlags) -> Output:
    """Train a model, or resume the run in the workdir."""
    run = requested_run(call, flags)
    (results,) = train_all(call, [run], flags.steps_per_call)
    format_scores = call.registry.task_of(run.config).format_scores
    lines = [f"{split}: {format_scores(scores)}" for split, scores in results["scores"].items()]
    return Output(
        results, lambda _: "\n".join([f"best checkpoint: step {results['step']}", *lines])
    )


def sweep(call: Call, flags: SweepFlags) -> Output:
    """Train with several seeds or settings, and give each setting's mean and spread."""
    variants = sweeps.plan(requested_run(call, flags), flags.over)
    for field in call.overrides.keys() & variants[0].values.keys():
        raise UserError(f"--config.{field} and --over both set {field}; leave one out")
    runs = [variant.run for variant in variants]
    results = train_all(call, runs, flags.steps_per_call, flags.seeds_at_once)
    return Output(sweeps.summarise(variants, results), sweeps.format_table)


def profile(call: Call, flags: ProfileFlags) -> Output:
    """Time and trace a training step and a validation, and list their heaviest operations."""
    config = call.registry.load_config(flags.config, call.overrides)
    if is_remote(flags.out):
        raise UserError(f"{flags.out}: traces need a local folder")
    if not 0 <= flags.timed_steps <= config.steps:
        raise UserError(f"--timed_steps must be from 0 to config.steps, which is {config.steps}")
    make_folder(flags.out)
    experiment = make_experiment(call, config)
    report = profiling.profile(experiment, config, flags.out)
    if flags.timed_steps:
        report["training"] = profiling.time_training(
            experiment, config, flags.timed_steps, flags.seeds_at_once, flags.steps_per_call
        )
    return Output(report, profiling.format_report)


SUBCOMMANDS = (
    Subcommand("train", TrainFlags, train, trains=True, on_hosts=True),
    Subcommand("sweep", SweepFlags, sweep, trains=True, on_hosts=True),
    Subcommand("profile", ProfileFlags, profile, trains=True),
)
