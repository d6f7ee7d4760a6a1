"""One run in the training loop: how far it is, and what it logs, saves and validates."""

import importlib.metadata
import logging
import math
import platform
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np

from launch.runtime import devices
from launch.runtime.errors import UserError
from launch.runtime.stopping import StopRequests
from launch.runtime.version import VERSION
from launch.storage import workdir
from launch.storage.records import Records, not_finite
from launch.training.experiment import Experiment, TrainState
from launch.training.stepper import Start
from launch.training.stepping import initial_state

_log = logging.getLogger(__name__)
_PACKAGES = ("jax", "jaxlib", "flax", "optax", "orbax-checkpoint", "numpy")


class Job(NamedTuple):
    """A run, with the experiment that it trains."""

    experiment: Experiment
    run: workdir.Run


class Trainee:
    """A run that owns its workdir. Its state lives in a `Stepper`, perhaps beside other seeds'."""

    def __init__(self, job: Job, records: Records, *, in_group: bool) -> None:
        self.experiment, self._run, self._records = job.experiment, job.run, records
        self._config = job.run.config
        self._name = f"seed {self._config.seed}: " if in_group else ""
        self._started = time.monotonic()
        self._window: list[Mapping[str, float]] = []  # the metrics since the last log line
        self._saved = self.done = 0
        self._has_converged = False
        self.owes_validation = not self.experiment.steps
        self.failure: UserError | None = None

    def set_out(self) -> Start:
        """From the latest checkpoint, if there is one."""
        experiment, seed = self.experiment, self._config.seed
        if found := self._records.resume(
            lambda: jax.eval_shape(experiment.init, jax.random.key(0))
        ):
            state = devices.on_all(found.tree)
            self._saved = self.done = found.step
            self._started -= found.notes["wall_time"]
            self.owes_validation = not found.notes.get("validated", True)
        else:
            state = initial_state(experiment, seed)
        if not self.owes_validation:
            self._check_convergence(state)
        return Start(experiment, seed, state, self.done)

    def is_going(self) -> bool:
        """Whether it has steps left, and has neither converged nor failed."""
        return self.done < self.experiment.steps and not self._has_converged and not self.failure

    def next_validation(self) -> int:
        return self._next_multiple(self._config.eval_every)

    def next_pause(self) -> int:
        """The next step after which it logs, saves or validates."""
        config = self._config
        periods = config.log_every, config.eval_every, config.checkpoint_every
        return min(map(self._next_multiple, periods))

    def note_metrics(self, rows: Iterable[Mapping[str, float]], first_step: int) -> None:
        """Takes those of some steps in a row. One that is not finite fails the run."""
        for step, row in enumerate(rows, first_step):
            if not self.failure and not all(map(math.isfinite, row.values())):
                self.failure = not_finite(f"{self._name}the loss is not finite at step {step}")
            self._window.append(row)

    def log(self) -> dict[str, float]:
        """Writes the means of the metrics since the last time, if there are any, and gives them."""
        rows, self._window = self._window, []
        if rows:
            self._records.note_training(self.done, _means(rows))
        return _means(rows)

    def should_save(self, *, stopping: bool) -> bool:
        """Whether it has moved since the last save, and one is due or it must stop."""
        periods = self._config.eval_every, self._config.checkpoint_every
        return self.done > self._saved and (stopping or any(map(self._is_due, periods)))

    def save(self, state: TrainState) -> None:
        """It comes before a validation, which may outlast a preemption's notice."""
        self.owes_validation = self._is_due(self._config.eval_every)
        notes = {"wall_time": self._seconds(), "validated": not self.owes_validation}
        self._records.save_state(self.done, state, notes)
        self._saved = self.done

    def announce_stop(self) -> None:
        _log.info("%ssaved step %d; the same command resumes from it", self._name, self.done)

    def validate(self, state: TrainState, requests: StopRequests) -> TrainState:
        """Gives the state to go on with."""
        experiment, name = self.experiment, self.experiment.score
        with requests.at_once():
            scores = experiment.evaluate(state["params"], "val")
        _log.info("%sstep %d: validation %s %.4f", self._name, self.done, name, scores[name])
        self._records.note_validation(self.done, state["params"], scores)
        self.owes_validation = False
        state = experiment.review(state, scores)
        if (later := experiment.skips_to(state)) > self.done:
            _log.info("%sskipping to step %d", self._name, later)
            self.done = later
        self._check_convergence(state)
        return state

    def finish(self) -> dict[str, Any]:
        """Tests the best checkpoint, and writes the results."""
        experiment, config, chosen = self.experiment, self._config, self._records.best()
        scores = {"val": chosen.notes["val"]}
        if "test" in experiment.counts:
            scores["test"] = experiment.evaluate(devices.on_all(chosen.tree["params"]), "test")
        results = {
            "task": config.task,
            "method": config.method,
            "data": self._run.data,
            "scores": scores,
            "counts": dict(experiment.counts),
            "step": chosen.step,
            "steps": experiment.steps,
            "seed": config.seed,
            "versions": _versions(),
            "device": devices.describe_devices(),
            "wall_time": round(self._seconds(), 1),
        }
        self._records.finish(results)
        return results

    def _check_convergence(self, state: TrainState) -> None:
        self._has_converged = bool(self.experiment.has_converged(state))
        if self._has_converged and self.done < self.experiment.steps:
            _log.info(
                "%sstopped after step %d, since validation no longer improves",
                self._name,
                self.done,
            )

    def _next_multiple(self, period: int) -> int:
        return min((self.done // period + 1) * period, self.experiment.steps)

    def _is_due(self, period: int) -> bool:
        return self.done % period == 0 or self.done == self.experiment.steps

    def _seconds(self) -> float:
        """With those that led to the checkpoint that it resumed from."""
        return time.monotonic() - self._started


def _versions() -> dict[str, str]:
    installed = {name: importlib.metadata.version(name) for name in _PACKAGES}
    return {"python": platform.python_version(), "latent-jax": VERSION, **installed}


def _means(rows: Sequence[Mapping[str, float]]) -> dict[str, float]:
    names = sorted({name for row in rows for name in row})  # steps may differ in what they measure
    return {name: float(np.mean([row[name] for row in rows if name in row])) for name in names}
