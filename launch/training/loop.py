"""The one training loop. It owns all input and output; an experiment supplies the mathematics."""

import contextlib
import logging
from collections.abc import Sequence
from typing import Any

import jax
from tqdm import tqdm

from launch.runtime import devices, hosts
from launch.runtime.errors import Stopped
from launch.runtime.progress import progress_bar
from launch.runtime.stopping import StopRequests
from launch.storage import workdir
from launch.storage.ownership import owning
from launch.storage.records import Records
from launch.training.experiment import Experiment
from launch.training.precision import cpu_has_bfloat16
from launch.training.stepper import Stepper, Taken
from launch.training.trainee import Job, Trainee

_log = logging.getLogger(__name__)


def train(experiment: Experiment, run: workdir.Run, steps_per_call: int = 0) -> dict[str, Any]:
    """Trains, from the latest checkpoint if there is one; then tests the best checkpoint."""
    job = Job(experiment, run)
    if earlier := earlier_results(job):
        workdir.check_usable(run)
        workdir.claim(run, {"data_fingerprint": experiment.fingerprint})
        _announce([job])
        _log.info("this run has finished already; a higher --config.steps continues it")
        return earlier
    return train_together([job], steps_per_call)[0]


def earlier_results(job: Job) -> dict[str, Any] | None:
    """The results in the workdir, if they leave no step to take."""
    earlier = workdir.read_results(job.run.folder)
    is_finished = bool(earlier and earlier["steps"] >= job.experiment.steps)
    return earlier if all(hosts.gather(is_finished)) else None


def train_together(jobs: Sequence[Job], steps_per_call: int = 0) -> list[dict[str, Any]]:
    """Trains unfinished runs that differ only in their seeds, and that have one update.

    If a seed's loss is not finite, the others finish before that is raised.
    """
    with contextlib.ExitStack() as workdirs:
        trainees = []
        for job in jobs:
            experiment, run = job
            facts = {
                "data_fingerprint": experiment.fingerprint,
                "vocabulary": experiment.vocabulary,
            }
            check_owner = workdirs.enter_context(owning(run, facts))
            records = Records(run.folder, experiment.score, check_owner)
            trainees.append(Trainee(job, records, in_group=len(jobs) > 1))
        _announce(jobs)
        with StopRequests().listening() as requests:
            config = jobs[0].run.config
            stepper = Stepper([trainee.set_out() for trainee in trainees], config, steps_per_call)
            with contextlib.closing(stepper):
                _run_rounds(trainees, stepper, requests)
        results = [trainee.finish() for trainee in trainees if not trainee.failure]
    for trainee in trainees:
        if trainee.failure:
            raise trainee.failure
    return results


def _announce(jobs: Sequence[Job]) -> None:
    run = jobs[0].run
    config = run.config
    devices.announce(config.task, config.method, run.data)
    if len(jobs) > 1:
        seeds = ", ".join(str(job.run.config.seed) for job in jobs)
        _log.info("training seeds %s together", seeds)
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


def _run_rounds(trainees: Sequence[Trainee], stepper: Stepper, requests: StopRequests) -> None:
    """Seeds meet at each validation, so all are saved when a signal may end the run at once."""
    total = sum(trainee.experiment.steps for trainee in trainees)
    with progress_bar("training", total, "step", sum(trainee.done for trainee in trainees)) as bar:
        while True:
            for lane, trainee in enumerate(trainees):
                if trainee.owes_validation:
                    validated = trainee.done
                    state = trainee.validate(stepper.state(lane), requests)
                    stepper.replace_state(lane, state, trainee.done)
                    bar.total -= trainee.done - validated  # skipped steps say nothing of the pace
            goals = [trainee.next_validation() for trainee in trainees if trainee.is_going()]
            if not goals:
                return
            _step_until(min(goals), trainees, stepper, requests, bar)


def _step_until(
    goal: int, trainees: Sequence[Trainee], stepper: Stepper, requests: StopRequests, bar: tqdm
) -> None:
    unread: list[tuple[Taken, dict[int, int]]] = []  # calls, with each lane's first step in them

    def read_metrics(leaving: int) -> None:
        while len(unread) > leaving:
            taken, first_steps = unread.pop(0)
            for lane, rows in taken.rows().items():
                trainees[lane].note_metrics(rows, first_steps[lane])

    while pauses := {
        lane: trainee.next_pause()
        for lane, trainee in enumerate(trainees)
        if trainee.is_going() and trainee.done < goal
    }:
        taken = stepper.take(pauses)
        unread.append((taken, {lane: trainees[lane].done + 1 for lane in taken.lanes}))
        for lane in taken.lanes:
            trainees[lane].done += taken.steps
        # Stay at most one call ahead of the device, so that the time left is true.
        read_metrics(leaving=1)
        bar.update(taken.steps * len(taken.lanes))

        stop = requests.poll()
        pausing = [lane for lane in taken.lanes if trainees[lane].done == pauses[lane]]
        if stop or pausing:
            read_metrics(leaving=0)
        for lane, trainee in enumerate(trainees):
            if (stop or lane in pausing) and not trainee.failure:
                bar.set_postfix(trainee.log(), refresh=False)
                if trainee.should_save(stopping=bool(stop)):
                    trainee.save(stepper.state(lane))
                if stop and trainee.done:
                    trainee.announce_stop()
        if stop:
            raise Stopped(stop, together=True)
