"""A strings model on whole data sets: `eval`, a report's cards, and `bench`."""

import csv
import logging
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from ml_collections import ConfigDict

from l3_jax.strings.engine import run_engine
from l3_jax.strings.learner import Learner
from l3_jax.strings.tasks import MAX_EXAMPLES, Task
from l3_jax.strings.vocabulary import Vocabulary
from launch.data.sources import GENERATED
from launch.runtime.errors import UserError
from launch.runtime.timing import second_run_seconds
from launch.settings.flags import DataFlags
from launch.storage.configs import load_config
from launch.storage.models import StoredModel
from launch.tasks.concepts import commands, pairs, traces
from launch.tasks.strings import data
from launch.tasks.strings.config import SCHEMA, BenchFlags, EvalFlags
from launch.tasks.strings.experiment import make_experiment
from launch.tasks.strings.model import make_learner, open_model
from launch.training import stepping
from launch.training.task import CardRequest, Output

_log = logging.getLogger(__name__)


def evaluate(stored: StoredModel, flags: EvalFlags) -> Output:
    """Scores exact match on each task's last pair."""
    stored = stored.with_overrides(flags.overrides)
    config, source, oracle = stored.config, flags.data, flags.oracle
    if oracle == "engine" and config.method == "l3" and config.language != "regex":
        raise UserError("--oracle=engine needs a model trained with --config.language=regex")
    split, tasks = _choose_tasks(config, flags)
    if source == GENERATED != stored.data:
        _log.info("these are generated tasks; the model was trained on --data=%s", stored.data)
    engine = run_engine if oracle == "engine" else None
    return pairs.evaluate(
        stored, flags, open_model(stored), split, tasks, engine, lambda task: {"rule": task.rule}
    )


def _choose_tasks(config: ConfigDict, flags: EvalFlags) -> tuple[str, list[Task]]:
    if not flags.unseen_in:
        return data.load_split(flags.data, config.data, flags.split)
    if flags.data != GENERATED:
        raise UserError("--unseen_in works only with --data=generated")
    return flags.split, data.unseen_tasks(flags.split, config.data, flags.unseen_in)


def cards(request: CardRequest) -> Iterator[str]:
    """Each shows a task's examples, the best descriptions, and the answer to its last pair."""
    _, tasks = data.load_split(request.source, request.stored.config.data, request.split)
    return pairs.cards(request, traces.remembering(open_model(request.stored)), tasks)


def bench(stored: StoredModel, flags: BenchFlags) -> Output:
    """Times a trained model, and a config's training step and search from fresh weights."""
    config = SCHEMA.with_overrides(load_config(flags.config, [SCHEMA]), flags.overrides)
    if {config.method, stored.config.method} != {"l3"}:
        raise UserError("bench times the search, so the model's and the config's method must be l3")
    splits, _ = data.training_splits(flags.data, config.data)
    tasks = splits["val"][: flags.repeats]
    fresh, step_seconds = _time_training(config, flags.data, flags.repeats)
    report = {
        "model": stored.name,
        "config": flags.config,
        "hypotheses": stored.config.search.hypotheses,
        "search_seconds_per_task": _time_search(open_model(stored), tasks),
        "infer_command_seconds": _time_infer_command(stored.name, tasks[0]),
        "hypotheses_per_second": config.search.hypotheses / _time_search(fresh, tasks),
        "train_step_seconds": step_seconds,
    }
    return commands.timings(
        report,
        "Search, {model}, {hypotheses} hypotheses: {search_seconds_per_task:.3f} s a task",
        "Whole infer command, {model}, second run: {infer_command_seconds:.1f} s",
        "Hypotheses searched, {config}: {hypotheses_per_second:.0f} a second",
        "Training step, {config}: {train_step_seconds:.2f} s",
    )


def _time_search(learner: Learner, tasks: Sequence[Task]) -> float:
    examples = [task.pairs[:-1][:MAX_EXAMPLES] for task in tasks]
    return second_run_seconds(lambda: learner.describe(examples, seed=0)) / len(tasks)


def _time_training(config: ConfigDict, source: str, steps: int) -> tuple[Learner, float]:
    """Both runs take the same batches. The learner's weights stay fresh, so it samples in full."""
    experiment = make_experiment(config, DataFlags(data=source))
    vocabulary = Vocabulary(**experiment.vocabulary, language=config.language)
    params = stepping.initial_state(experiment, config.seed)["params"]
    take_step = stepping.trial_steps(experiment, config)

    def take_steps() -> None:
        for step in range(1, steps + 1):
            take_step(step)

    return make_learner(config, vocabulary, params), second_run_seconds(take_steps) / steps


def _time_infer_command(model: str, task: Task) -> float:
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "table.csv"
        with table.open("w", encoding="utf-8", newline="") as file:
            *examples, (word, _) = task.pairs
            csv.writer(file).writerows([*examples[:MAX_EXAMPLES], (word, "")])
        command = [sys.executable, "-m", "launch.l3", "infer", f"--model={model}", str(table)]
        # On the CPU, since this process holds any accelerator.
        environment = {**os.environ, "JAX_PLATFORMS": "cpu"}
        return second_run_seconds(
            lambda: subprocess.run(command, check=True, capture_output=True, env=environment)
        )
