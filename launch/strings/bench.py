"""`l3 bench` on strings. Every timing is taken after compilation."""

import csv
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jax
from ml_collections import ConfigDict

from l3_jax.strings.learner import Learner
from l3_jax.strings.tasks import MAX_EXAMPLES, Task
from l3_jax.strings.vocabulary import Vocabulary
from launch import configs, stepping
from launch.devices import describe_devices
from launch.errors import UserError
from launch.strings import data
from launch.strings.learners import make_learner, open_model
from launch.strings.training import make_experiment
from launch.timing import second_run_seconds


def measure(
    model: str, config_name: str, source: str, overrides: Mapping[str, str], repeats: int
) -> dict[str, Any]:
    """Times a trained model, and a config's training step and search from fresh weights."""
    config = configs.with_overrides(configs.load(config_name, "l3"), overrides)
    trained, trained_config, _ = open_model(model, {})
    if {config.method, trained_config.method} != {"l3"}:
        raise UserError("bench times the search, so the model's and the config's method must be l3")
    tasks = data.training_splits(source, config.data)[0]["val"][:repeats]
    fresh, step_seconds = _time_training(config, source, repeats)
    return {
        "device": describe_devices(),
        "cpu_cores": os.cpu_count(),
        "model": model,
        "config": config_name,
        "hypotheses": trained.settings.hypotheses,
        "search_seconds_per_task": _time_search(trained, tasks),
        "infer_command_seconds": _time_infer_command(model, tasks[0]),
        "hypotheses_per_second": config.search.hypotheses / _time_search(fresh, tasks),
        "train_step_seconds": step_seconds,
    }


def format_rows(report: Mapping[str, Any]) -> str:
    model, config, search = report["model"], report["config"], report["search_seconds_per_task"]
    rows = {
        f"Search, {model}, {report['hypotheses']} hypotheses": f"{search:.3f} s a task",
        f"Whole infer command, {model}, second run": f"{report['infer_command_seconds']:.1f} s",
        f"Hypotheses searched, {config}": f"{report['hypotheses_per_second']:.0f} a second",
        f"Training step, {config}": f"{report['train_step_seconds']:.2f} s",
        "Devices": f"{report['device']}, {report['cpu_cores']} CPU cores",
    }
    return "\n".join(f"{name:{max(map(len, rows))}}  {value}" for name, value in rows.items())


def _time_search(learner: Learner, tasks: Sequence[Task]) -> float:
    examples = [task.pairs[:-1][:MAX_EXAMPLES] for task in tasks]
    return second_run_seconds(lambda: learner.describe(examples, seed=0)) / len(tasks)


def _time_training(config: ConfigDict, source: str, steps: int) -> tuple[Learner, float]:
    """Both runs take the same batches. The learner's weights stay fresh, so it samples in full."""
    experiment = make_experiment(config, source)
    take_step = stepping.make_step(experiment, config.seed, config.batch_size, config.precision)
    state = stepping.initial_state(experiment, config.seed)
    vocabulary = Vocabulary(**experiment.vocabulary, language=config.language)
    learner = make_learner(
        config, vocabulary, stepping.initial_state(experiment, config.seed)["params"]
    )

    def take_steps() -> None:
        nonlocal state
        for step in range(1, steps + 1):
            state, _ = jax.block_until_ready(take_step(state, step))

    return learner, second_run_seconds(take_steps) / steps


def _time_infer_command(model: str, task: Task) -> float:
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "table.csv"
        with table.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([*task.pairs[:-1][:MAX_EXAMPLES], (task.pairs[-1][0], "")])
        command = [sys.executable, "-m", "launch.l3", "infer", f"--model={model}", str(table)]
        # On the CPU, since this process holds any accelerator.
        environment = {**os.environ, "JAX_PLATFORMS": "cpu"}
        return second_run_seconds(
            lambda: subprocess.run(command, check=True, capture_output=True, env=environment)
        )
