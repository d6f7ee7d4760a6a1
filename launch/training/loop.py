"""The one training loop. It owns all input and output; an experiment supplies the mathematics."""

import importlib.metadata
import logging
import math
import platform
import time
from collections.abc import Sequence
from typing import Any

import jax
import numpy as np
from ml_collections import ConfigDict

from launch.runtime import devices, hosts
from launch.runtime.errors import Stopped
from launch.runtime.progress import progress_bar
from launch.runtime.stopping import StopRequests
from launch.runtime.version import VERSION
from launch.storage import workdir
from launch.storage.ownership import owning
from launch.storage.records import Records, not_finite
from launch.training.experiment import Experiment, TrainState
from launch.training.stepping import initial_state, make_step

_log = logging.getLogger(__name__)
_PACKAGES = ("jax", "jaxlib", "flax", "optax", "orbax-checkpoint", "numpy")


def train(experiment: Experiment, run: workdir.Run) -> dict[str, Any]:
    """Trains, from the latest checkpoint if there is one; then tests the best checkpoint."""
    folder, config, data = run.folder, run.config, run.data
    facts: dict[str, Any] = {"data_fingerprint": experiment.fingerprint}
    earlier = workdir.read_results(folder)
    if all(hosts.gather(bool(earlier and earlier["steps"] >= experiment.steps))) and earlier:
        workdir.check_usable(run)
        workdir.claim(run, facts)
        _announce(experiment, config, data)
        _log.info("this run has finished already; a higher --config.steps continues it")
        return earlier

    with owning(run, {**facts, "vocabulary": experiment.vocabulary}) as check_owner:
        _announce(experiment, config, data)
        records = Records(folder, experiment.score, check_owner)
        with StopRequests().listening() as requests:
            seconds = _run_steps(experiment, config, records, requests)
        started = time.monotonic()
        chosen = records.best()
        scores = {"val": chosen.notes["val"]}
        if "test" in experiment.counts:
            scores["test"] = experiment.evaluate(devices.on_all(chosen.tree["params"]), "test")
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
        records.finish(results)
    return results


def _announce(experiment: Experiment, config: ConfigDict, data: str) -> None:
    devices.announce(config.task, config.method, data)
    if (parts := devices.parts_of(config.batch_size)) < jax.device_count():
        _log.info(
            "a batch of %d splits only %d ways; a multiple of %d would train faster",
            *(config.batch_size, parts, jax.device_count()),
        )
    if config.precision == "bfloat16" and jax.default_backend() == "cpu":
        _log.info("on a CPU, precision=bfloat16 rounds as an accelerator does, but is no faster")
    for note in experiment.notes:
        _log.info("%s", note)


def _run_steps(
    experiment: Experiment, config: ConfigDict, records: Records, requests: StopRequests
) -> float:
    """Gives the seconds spent, with those that led to the checkpoint that it resumed from."""
    started = time.monotonic()
    if found := records.resume(lambda: jax.eval_shape(experiment.init, jax.random.key(0))):
        done, state, notes = found.step, devices.on_all(found.tree), found.notes
    else:
        done, state = 0, initial_state(experiment, config.seed)
        notes = {"wall_time": 0, "validated": experiment.steps > 0}
    started -= notes["wall_time"]
    take_step = make_step(experiment, config.seed, config.batch_size, config.precision)

    def validate(step: int, state: TrainState) -> TrainState:
        with requests.at_once():
            scores = experiment.evaluate(state["params"], "val")
        _log.info("step %d: validation %s %.4f", step, experiment.score, scores[experiment.score])
        records.note_validation(step, state["params"], scores)
        return experiment.review(state, scores)

    with progress_bar("training", experiment.steps, "step", initial=done) as bar:
        if not notes.get("validated", True):
            state = validate(done, state)
        window: list[dict[str, Any]] = []
        converged = experiment.has_converged(state)
        for step in range(done + 1, experiment.steps + 1):
            if converged:
                _log.info("stopped after step %d, since validation no longer improves", step - 1)
                break
            state, metrics = take_step(state, step)
            # Stay at most one step ahead of the device, so that the time left is true.
            window[-1:] = [_finite(row, step - 1) for row in window[-1:]]
            window.append(metrics)
            bar.update()
            stop = requests.poll()
            logs, validates, saves = (
                step % every == 0 or step == experiment.steps
                for every in (config.log_every, config.eval_every, config.checkpoint_every)
            )
            if logs or validates or saves or stop:
                means, window = _means([*window[:-1], _finite(metrics, step)]), []
                records.note_training(step, means)
                bar.set_postfix(means, refresh=False)
            # The save comes first, since validation may outlast a preemption's notice.
            if validates or saves or stop:
                notes = {"wall_time": time.monotonic() - started, "validated": not validates}
                records.save_state(step, state, notes)
            if stop:
                _log.info("saved step %d; the same command resumes from it", step)
                raise Stopped(stop, together=True)
            if validates:
                state = validate(step, state)
                converged = experiment.has_converged(state)
    return time.monotonic() - started


def _versions() -> dict[str, str]:
    installed = {name: importlib.metadata.version(name) for name in _PACKAGES}
    return {"python": platform.python_version(), "latent-jax": VERSION, **installed}


def _finite(metrics: dict[str, Any], step: int) -> dict[str, Any]:
    metrics = jax.device_get(metrics)
    if not all(map(math.isfinite, metrics.values())):
        raise not_finite(f"the loss is not finite at step {step}")
    return metrics


def _means(rows: Sequence[dict[str, Any]]) -> dict[str, float]:
    names = sorted({name for row in rows for name in row})  # steps may differ in what they measure
    return {name: float(np.mean([row[name] for row in rows if name in row])) for name in names}
