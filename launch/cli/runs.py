"""From the flags of a command that trains to its runs, and from a run to its experiment."""

import dataclasses
import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from etils import epy
from ml_collections import ConfigDict

from launch.cli.calls import Call
from launch.data.files import JsonObject, as_path
from launch.runtime.errors import UserError
from launch.settings.flags import DataFlags, flag, flag_set
from launch.settings.schema import flatten
from launch.storage import workdir
from launch.storage.models import StoredModel
from launch.training.experiment import Experiment
from launch.training.sweeps import MAX_RUNS

with epy.lazy_imports():
    from launch.runtime import devices
    from launch.storage import checkpoints
    from launch.training import budget, groups, loop, warm_start

_MOST_STEPS_PER_CALL = 1000


@flag_set
class CallFlags:
    """Of every command that takes steps."""

    steps_per_call: int = flag(
        "the most steps in one call of the device; by default, what suits it",
        default=0,
        type=int,
        metavar="N",
    )

    def __post_init__(self) -> None:
        if not 0 <= self.steps_per_call <= _MOST_STEPS_PER_CALL:
            raise UserError(f"--steps_per_call must be from 0 to {_MOST_STEPS_PER_CALL}")


@flag_set
class GroupFlags(CallFlags):
    """Of the commands that may train several seeds together."""

    seeds_at_once: int = flag(
        "how many seeds of one setting train together (default: 1 on a CPU, 8 on an accelerator)",
        default=0,
        type=int,
        metavar="N",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 <= self.seeds_at_once <= MAX_RUNS:
            raise UserError(f"--seeds_at_once must be from 0 to {MAX_RUNS}")


@flag_set
class ConfigFlags(CallFlags):
    config: str = flag("a name from `{program} configs`, or a .py or .json file")


@flag_set
class TrainFlags(ConfigFlags):
    workdir: Path = flag("a folder or a gs:// path", type=as_path)
    init_from: str = flag("start from this model's weights", default="", metavar="MODEL")


def requested_run(call: Call, flags: TrainFlags) -> workdir.Run:
    """The run that the flags describe. Nothing is read from its workdir yet."""
    config = call.registry.load_config(flags.config, call.overrides)
    run = run_of(call, config, flags.workdir)._replace(init_from=flags.init_from)
    if not (borrowed := _borrowed_fields(call, run)):
        return run
    taken = {name: value for name, value in borrowed.items() if name not in call.overrides}
    return run._replace(config=run.schema.with_values(config, taken), facts={"borrowed": borrowed})


def run_of(call: Call, config: ConfigDict, folder: Path) -> workdir.Run:
    """A run of this config, on the data that the call names."""
    schema, flags = call.registry.task_of(config).schema, data_flags_of(call, config)
    return workdir.Run(folder, config, schema, flags.data, call.command_line, flags.test_data)


def train_all(
    call: Call, runs: Sequence[workdir.Run], steps_per_call: int, seeds_at_once: int = 1
) -> list[dict[str, Any]]:
    """Gives each run's results. Every workdir is checked before the first run starts."""
    for run in runs:
        workdir.check_usable(run)
    return groups.train_all(
        runs, lambda run: loop.Job(*prepare(call, run)), seeds_at_once, steps_per_call
    )


def prepare(call: Call, run: workdir.Run) -> tuple[Experiment, workdir.Run]:
    """The run's experiment, and the run with the facts that its workdir is to keep."""
    record = _record_of(run)
    source = record.get("init_from", "") if record else run.init_from
    if run.init_from and as_path(run.init_from) != as_path(source):
        start = f"from {source}" if source else "from fresh weights"
        raise UserError(
            f"{run.folder}: holds a run that started {start}. "
            "Leave out --init_from to resume it, or choose another workdir"
        )
    make = functools.partial(make_experiment, call, own_vocabulary=record.get("vocabulary"))
    if not source:
        return budget.within_budget(make, run)

    # Once there is a checkpoint, the workdir holds all that the run needs of the model.
    has_begun = checkpoints.Checkpoints(run.folder / workdir.LATEST).exists()
    has_ended = not run.config.steps and (run.folder / workdir.RESULTS).exists()
    model = None if has_begun or has_ended else _starting_model(call, source, run.config)
    vocabulary = model.vocabulary if model else record["init_vocabulary"]
    experiment, run = budget.within_budget(
        lambda config: make(config, vocabulary),
        run._replace(facts={**run.facts, "init_from": source, "init_vocabulary": vocabulary}),
    )
    if model:
        task = call.registry.task_of(run.config)
        experiment = warm_start.starting_from(model, experiment, task, run.config)
    return experiment, run


def make_experiment(
    call: Call,
    config: ConfigDict,
    earlier_vocabulary: JsonObject | None = None,
    own_vocabulary: JsonObject | None = None,
) -> Experiment:
    """Reads the data. The vocabularies are those of `DataFlags`."""
    devices.use_compilation_cache()
    flags = data_flags_of(call, config)
    flags = dataclasses.replace(
        flags, earlier_vocabulary=earlier_vocabulary or {}, own_vocabulary=own_vocabulary or {}
    )
    return call.registry.task_of(config).train.load()(config, flags)


def _record_of(run: workdir.Run) -> JsonObject:
    """Empty, unless the run resumes."""
    path = run.folder / workdir.RUN
    return workdir.read_record(path) if path.exists() else {}


def _borrowed_fields(call: Call, run: workdir.Run) -> JsonObject:
    """Those of the config that come with the part that another task's model lends to the run."""
    lenders = [task for task in call.registry.known if run.config.task in task.loan.to]
    if lenders and (record := _record_of(run)):
        return dict(record.get("borrowed", {}))
    if not lenders or not run.init_from:
        return {}
    theirs = call.registry.load_model(run.init_from).config
    lender, fields = call.registry.task_of(theirs), flatten(theirs.to_dict())
    return {name: fields[name] for name in lender.loan.fields} if lender in lenders else {}


def _starting_model(call: Call, name: str, config: ConfigDict) -> StoredModel:
    model = call.registry.load_model(name)
    theirs, ours = call.registry.task_of(model.config), call.registry.task_of(config)
    if theirs.model is not ours.model and ours.name not in theirs.loan.to:
        raise UserError(f"--init_from={name}: a {theirs.name} model cannot start a {ours.name} run")
    return model


def data_flags_of(call: Call, config: ConfigDict) -> DataFlags:
    """Those that the call gives the config's task, with its default source if there is none."""
    task = call.registry.task_of(config)
    flags: DataFlags = call.flags_for(task, task.train.flags)
    return dataclasses.replace(flags, data=flags.data or task.default_data)
