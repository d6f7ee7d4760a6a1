"""The one training loop. It owns all input and output; an experiment supplies the mathematics."""

import contextlib
import importlib.metadata
import logging
import math
import platform
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np
from ml_collections import ConfigDict

from launch import devices, workdir
from launch.checkpoints import Checkpoints
from launch.errors import UserError
from launch.experiment import Experiment, Scores, State
from launch.files import read_json_object, write_json
from launch.metrics import MetricsLog
from launch.progress import progress_bar
from launch.version import VERSION

_log = logging.getLogger(__name__)
_PACKAGES = ("jax", "jaxlib", "flax", "optax", "orbax-checkpoint", "numpy")


def train(
    experiment: Experiment, config: ConfigDict, folder: Path, data: str, command: str
) -> dict[str, Any]:
    """Trains, from the latest checkpoint if there is one; then tests the best checkpoint."""
    if config.batch_size % jax.device_count():
        raise UserError(
            f"config.batch_size ({config.batch_size}) must be a multiple of "
            f"the {jax.device_count()} devices"
        )
    workdir.check_usable(folder, config)
    run = {"command": command, "data": data, "data_fingerprint": experiment.fingerprint}
    workdir.claim(folder, config, {**run, "vocabulary": experiment.vocabulary})
    _log.info(
        "task %s, method %s, data %s, devices %s",
        config.task,
        config.method,
        data,
        devices.describe_devices(),
    )
    for note in experiment.notes:
        _log.info("%s", note)
    if (folder / workdir.RESULTS).exists():
        _log.info("this run has finished already")
        return read_json_object(folder / workdir.RESULTS)

    best = Checkpoints(folder / workdir.BEST)
    seconds = _run_steps(experiment, config, folder, best)
    started = time.monotonic()
    chosen = best.restore()
    scores = {"val": chosen.notes["val"]}
    if "test" in experiment.counts:
        scores["test"] = experiment.evaluate(chosen.tree["params"], "test")
    results = {
        "task": config.task,
        "method": config.method,
        "data": data,
        "scores": scores,
        "counts": dict(experiment.counts),
        "step": chosen.step,
        "steps": experiment.steps,
        "seed": config.seed,
        "versions": _versions(),
        "device": devices.describe_devices(),
        "wall_time": round(seconds + time.monotonic() - started, 1),
    }
    write_json(folder / workdir.RESULTS, results)
    return results


def initial_state(experiment: Experiment, seed: int) -> State:
    # It runs once, and optimising it would take far longer than that.
    unoptimised = {"xla_backend_optimization_level": 0}
    init = jax.jit(
        experiment.init, out_shardings=devices.replicated(), compiler_options=unoptimised
    )
    state = init(jax.random.key(seed))
    return {**state, "params": {**state["params"], **devices.on_all(experiment.given_params)}}


def make_step(
    experiment: Experiment, seed: int
) -> Callable[[State, int], tuple[State, dict[str, jax.Array]]]:
    """A data-parallel update that consumes its state. Batch and key follow from seed and step."""

    def update(state: State, batch: Any, key: jax.Array, step: jax.Array) -> Any:
        return experiment.update(state, batch, jax.random.fold_in(key, step))

    whole, split = devices.replicated(), devices.data_parallel()
    compiled = jax.jit(
        update, in_shardings=(whole, split, whole, whole), out_shardings=whole, donate_argnums=0
    )
    key = jax.random.fold_in(jax.random.key(seed), 1)

    def take_step(state: State, step: int) -> Any:
        rng = np.random.default_rng([seed, step])
        batch = (
            experiment.batch(rng, step) if experiment.batch_takes_step else experiment.batch(rng)
        )
        return compiled(state, batch, key, step)

    return take_step


def _run_steps(
    experiment: Experiment, config: ConfigDict, folder: Path, best: Checkpoints
) -> float:
    """Gives the seconds spent, with those that led to the checkpoint that it resumed from."""
    started = time.monotonic()
    latest = Checkpoints(folder / workdir.LATEST, keep=2)
    if latest.exists():
        done, state, notes = latest.restore(jax.eval_shape(experiment.init, jax.random.key(0)))
        _log.info("resuming from step %d", done)
        started -= notes["wall_time"]
    else:
        done, state = 0, initial_state(experiment, config.seed)
    take_step = make_step(experiment, config.seed)

    def validate(step: int, params: Any) -> Scores:
        scores = experiment.evaluate(params, "val")
        log.write(step, "val", scores)
        _log.info("step %d: validation %s %.4f", step, experiment.score, scores[experiment.score])
        # A stopped run may have saved a best checkpoint after its latest: those steps are settled.
        leader = best.restore() if best.exists() else None
        if not leader or (
            step > leader.step and scores[experiment.score] >= leader.notes["val"][experiment.score]
        ):
            best.save(step, {"step": np.array(step, np.int32), "params": params}, {"val": scores})
        return scores

    with (
        contextlib.closing(MetricsLog(folder, done)) as log,
        progress_bar("training", experiment.steps, "step", initial=done) as bar,
    ):
        if not experiment.steps:
            validate(0, state["params"])
        window: list[dict[str, jax.Array]] = []
        converged = experiment.has_converged(state)
        for step in range(done + 1, experiment.steps + 1):
            if converged:
                _log.info("stopped after step %d, since validation no longer improves", step - 1)
                break
            state, metrics = take_step(state, step)
            # Stay at most one step ahead of the device, so that the time left is true.
            jax.block_until_ready(window[-1:])
            window.append(metrics)
            bar.update()
            logs, validates, saves = (
                step % every == 0 or step == experiment.steps
                for every in (config.log_every, config.eval_every, config.checkpoint_every)
            )
            if logs or validates or saves:
                means, window = _finite_means(window, step), []
                log.write(step, "train", means)
                bar.set_postfix(means, refresh=False)
            if validates:
                state = experiment.review(state, validate(step, state["params"]))
                converged = experiment.has_converged(state)
            if saves or converged:
                latest.save(step, state, {"wall_time": time.monotonic() - started})
    return time.monotonic() - started


def _versions() -> dict[str, str]:
    installed = {name: importlib.metadata.version(name) for name in _PACKAGES}
    return {"python": platform.python_version(), "latent-jax": VERSION, **installed}


def _finite_means(window: Sequence[dict[str, jax.Array]], last_step: int) -> dict[str, float]:
    rows = jax.device_get(window)
    for step, row in enumerate(rows, last_step - len(rows) + 1):
        if not all(map(math.isfinite, row.values())):
            raise UserError(
                f"the loss is not finite at step {step}; try a lower learning_rate in the config"
            )
    names = sorted({name for row in rows for name in row})  # steps may differ in what they measure
    return {name: float(np.mean([row[name] for row in rows if name in row])) for name in names}
