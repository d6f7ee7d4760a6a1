"""`l3 bench` on strings. Every timing is taken after compilation."""

import csv
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

from l3_jax.strings.learner import Learner
from l3_jax.strings.tasks import MAX_EXAMPLES, Task
from l3_jax.strings.vocabulary import Vocabulary
from launch.runtime.errors import UserError
from launch.runtime.timing import format_machine, machine, second_run_seconds
from launch.settings.loading import load_config
from launch.storage.models import StoredModel
from launch.tasks.strings import data
from launch.tasks.strings.config import SCHEMA
from launch.tasks.strings.flags import BenchFlags
from launch.tasks.strings.learners import make_learner, open_model
from launch.tasks.strings.training import make_experiment
from launch.training import stepping
from launch.training.task import Output


def measure(stored: StoredModel, flags: BenchFlags) -> Output:
    """Times a trained model, and a config's training step and search from fresh weights."""
    config = SCHEMA.with_overrides(load_config(flags.config, [SCHEMA]), flags.overrides)
    trained, trained_config = open_model(stored, {})
    if {config.method, trained_config.method} != {"l3"}:
        raise UserError("bench times the search, so the model's and the config's method must be l3")
    splits, _ = data.training_splits(flags.data, config.data)
    tasks = splits["val"][: flags.repeats]
    fresh, step_seconds = _time_training(config, flags.data, flags.repeats)
    report = {
        **machine(),
        "model": stored.name,
        "config": flags.config,
        "hypotheses": trained.settings.hypotheses,
        "search_seconds_per_task": _time_search(trained, tasks),
        "infer_command_seconds": _time_infer_command(stored.name, tasks[0]),
        "hypotheses_per_second": config.search.hypotheses / _time_search(fresh, tasks),
        "train_step_seconds": step_seconds,
    }
    return Output(report, format_rows)


def format_rows(report: Mapping[str, Any]) -> str:
    model, config, search = report["model"], report["config"], report["search_seconds_per_task"]
    rows = {
        f"Search, {model}, {report['hypotheses']} hypotheses": f"{search:.3f} s a task",
        f"Whole infer command, {model}, second run": f"{report['infer_command_seconds']:.1f} s",
        f"Hypotheses searched, {config}": f"{report['hypotheses_per_second']:.0f} a second",
        f"Training step, {config}": f"{report['train_step_seconds']:.2f} s",
        "Devices": format_machine(report),
    }
    return "\n".join(f"{name:{max(map(len, rows))}}  {value}" for name, value in rows.items())


def _time_search(learner: Learner, tasks: Sequence[Task]) -> float:
    examples = [task.pairs[:-1][:MAX_EXAMPLES] for task in tasks]
    return second_run_seconds(lambda: learner.describe(examples, seed=0)) / len(tasks)


def _time_training(config: ConfigDict, source: str, steps: int) -> tuple[Learner, float]:
    """Both runs take the same batches. The learner's weights stay fresh, so it samples in full."""
    experiment = make_experiment(config, source)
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
