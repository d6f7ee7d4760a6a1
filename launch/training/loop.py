"""The training loop of one run. It owns all input and output; an experiment has the mathematics.

`training_loop` is a generator: where it needs steps taken, it yields a request for them. `train`
answers those requests for one run, and `together.py` for several seeds in one call of the device.
"""

import contextlib
import functools
import importlib.metadata
import logging
import platform
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np
from ml_collections import ConfigDict

from launch.runtime import devices, hosts
from launch.runtime.errors import Stopped
from launch.runtime.precision import cpu_has_bfloat16
from launch.runtime.progress import progress_bar
from launch.runtime.stopping import StopRequests
from launch.runtime.version import VERSION
from launch.storage import workdir
from launch.storage.ownership import owning
from launch.storage.records import NotFinite, Records
from launch.training import calls, stepping
from launch.training.calls import StepMetrics, Stepped, Steps
from launch.training.experiment import Experiment

Results = dict[str, Any]  # as in results.json
Loop = Generator[Steps, Stepped, Results]
_PACKAGES = ("jax", "jaxlib", "flax", "optax", "orbax-checkpoint", "numpy")
_log = logging.getLogger(__name__)


class Job(NamedTuple):
    """A run, with the experiment that it trains."""

    experiment: Experiment
    run: workdir.Run


def train(experiment: Experiment, run: workdir.Run, steps_per_call: int = 0) -> Results:
    """Trains, from the latest checkpoint if there is one; then tests the best checkpoint."""
    job = Job(experiment, run)
    if earlier := earlier_results(job):
        workdir.check_usable(run)
        workdir.claim(run, {"data_fingerprint": experiment.fingerprint})
        announce(job)
        _log.info("this run has finished already; a higher --config.steps continues it")
        return earlier
    with (
        open_records(job) as records,
        StopRequests().listening() as signals,
        contextlib.closing(Stepper(experiment, run.config, steps_per_call)) as stepper,
        contextlib.closing(training_loop(job, records, signals)) as loop,
    ):
        announce(job)
        try:
            request = next(loop)
            while True:
                request = loop.send(stepper.take(request, signals.poll))
        except StopIteration as end:
            results: Results = end.value
            return results


def training_loop(job: Job, records: Records, signals: StopRequests, name: str = "") -> Loop:
    """Resumes or starts; steps, logs, saves and validates; and at last gives the results.

    Args:
      job: What to train.
      records: Of its workdir.
      signals: Are held back, except during an evaluation.
      name: Opens each line of the log.
    """
    experiment, config = job.experiment, job.run.config
    started = time.monotonic()
    if checkpoint := records.resume(lambda: jax.eval_shape(experiment.init, jax.random.key(0))):
        state, step = devices.on_all(checkpoint.tree), checkpoint.step
        started -= checkpoint.notes["wall_time"]
        must_validate = not checkpoint.notes["validated"]
    else:
        state, step = stepping.initial_state(experiment, config.seed), 0
        must_validate = not experiment.steps
    first_step = saved_step = step

    def next_multiple(period: int) -> int:
        return min((step // period + 1) * period, experiment.steps)

    def stop_if(signal: int) -> None:
        if signal and step:
            _log.info("%ssaved step %d; the same command resumes from it", name, step)
        if signal:
            raise Stopped(signal, together=True)

    with progress_bar(f"{name}training", experiment.steps, "step", step) as bar:
        while True:
            if must_validate:
                # A signal ends a validation at once. So seeds that train together meet here, at a
                # request for no steps, by when each of them is saved.
                state, _, signal = yield Steps(state, step, step)
                stop_if(signal)
                with signals.at_once():
                    scores = experiment.evaluate(state["params"], "val")
                score = experiment.score
                _log.info("%sstep %d: validation %s %.4f", name, step, score, scores[score])
                records.note_validation(step, state["params"], scores)
                state = experiment.review(state, scores)
                if (later := experiment.skips_to(state)) > step:
                    _log.info("%sskipping to step %d", name, later)
                    bar.total -= later - step  # skipped steps say nothing of the pace
                    step = later
            may_end = must_validate or step == first_step
            if step >= experiment.steps or (may_end and experiment.has_converged(state)):
                break

            validation = next_multiple(config.eval_every)
            save = min(validation, next_multiple(config.checkpoint_every))
            until = min(save, next_multiple(config.log_every))
            state, metrics, signal = yield Steps(state, step, until, bar.update)
            for number, of_step in enumerate(metrics, step + 1):
                if not calls.are_finite([of_step]):
                    raise NotFinite(f"{name}the loss is not finite at step {number}")
            step += len(metrics)
            must_validate = step == validation
            if metrics:
                records.note_training(step, means := _means(metrics))
                bar.set_postfix(means, refresh=False)
            # The save comes before a validation, which may outlast a preemption's notice.
            if step > saved_step and (step == save or signal):
                notes = {"wall_time": time.monotonic() - started, "validated": not must_validate}
                records.save_state(step, state, notes)
                saved_step = step
            stop_if(signal)

    if step < experiment.steps:
        _log.info("%sstopped after step %d, since validation no longer improves", name, step)
    with signals.at_once():
        results = _test_the_best(job, records)
    results["wall_time"] = round(time.monotonic() - started, 1)
    records.finish(results)
    return results


class Stepper:
    """Takes the steps that one run's loop asks for, several in a call where that pays."""

    def __init__(self, experiment: Experiment, config: ConfigDict, steps_per_call: int) -> None:
        self._rows, self._key = config.batch_size, stepping.run_key(config.seed)
        self._size = calls.CallSize(steps_per_call, self._rows)
        self._batches = calls.BatchQueue(experiment, config.seed, self._size)
        compiled = functools.partial(
            stepping.jit_update, experiment, devices.data_parallel(self._rows), config.precision
        )
        self._one_step, self._several_steps = compiled(), compiled(several_steps=True)

    def close(self) -> None:
        self._batches.close()

    def take(self, request: Steps, poll_signal: Callable[[], int]) -> Stepped:
        """Consumes the request's state."""
        state, step, until, on_progress = request
        metrics: list[StepMetrics] = []
        unread: Callable[[], list[StepMetrics]] = list
        signal, is_finite = 0, True
        while step < until and is_finite and not signal:
            count = self._batches.count_for_call(step, until)
            batch, room = self._batches.take(step, count)
            batch = devices.from_share(batch, self._rows, axis=int(room > 1))
            if room > 1:
                state, of_call = self._several_steps(state, batch, self._key, step + 1, count)
            else:
                state, of_call = self._one_step(state, batch, self._key, step + 1)
            step += count
            self._size.note_call(count)
            # It waits for the call before, and so stays one ahead of the device, but no more.
            earlier, unread = unread(), functools.partial(calls.read_metrics, of_call, count)
            metrics += earlier
            on_progress(count)
            signal, is_finite = poll_signal(), calls.are_finite(earlier)
        return Stepped(state, metrics + unread(), signal)


def earlier_results(job: Job) -> Results | None:
    """The results in the workdir, if they leave no step to take."""
    earlier = workdir.read_results(job.run.folder)
    is_finished = bool(earlier and earlier["steps"] >= job.experiment.steps)
    return earlier if all(hosts.gather(is_finished)) else None


@contextlib.contextmanager
def open_records(job: Job) -> Iterator[Records]:
    """Owns the run's workdir for a while."""
    experiment, run = job
    facts = {"data_fingerprint": experiment.fingerprint, "vocabulary": experiment.vocabulary}
    with owning(run, facts) as check_owner:
        yield Records(run.folder, experiment.score, check_owner)


def announce(*jobs: Job) -> None:
    """Opens the log of a run, or of seeds of one setting."""
    run = jobs[0].run
    config = run.config
    devices.announce(config.task, config.method, run.data)
    if (parts := devices.parts_of(config.batch_size)) < jax.device_count():
        _log.info(
            "a batch of %d splits only %d ways; a multiple of %d would train faster",
            config.batch_size,
            parts,
            jax.device_count(),
        )
    if config.precision == "bfloat16" and not (devices.is_accelerator() or cpu_has_bfloat16()):
        _log.info("this CPU has no bfloat16 units, so that precision rounds, but is no faster")
    if not devices.repeats_exactly():
        _log.info("a GPU repeats a run exactly only with XLA_FLAGS=%s", devices.DETERMINISTIC_FLAG)
    for note in dict.fromkeys(note for job in jobs for note in job.experiment.notes):
        _log.info("%s", note)


def _test_the_best(job: Job, records: Records) -> Results:
    experiment, config, best = job.experiment, job.run.config, records.best()
    scores = {"val": best.notes["val"]}
    if "test" in experiment.counts:
        scores["test"] = experiment.evaluate(devices.on_all(best.tree["params"]), "test")
    installed = {name: importlib.metadata.version(name) for name in _PACKAGES}
    return {
        "task": config.task,
        "method": config.method,
        "data": job.run.data,
        "scores": scores,
        "counts": dict(experiment.counts),
        "step": best.step,
        "steps": experiment.steps,
        "seed": config.seed,
        "versions": {"python": platform.python_version(), "latent-jax": VERSION, **installed},
        "device": devices.describe_devices(),
    }


def _means(rows: Sequence[StepMetrics]) -> StepMetrics:
    names = sorted({name for row in rows for name in row})  # steps may differ in what they measure
    return {name: float(np.mean([row[name] for row in rows if name in row])) for name in names}
