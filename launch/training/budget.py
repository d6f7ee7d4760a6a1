"""Turns `time_budget` into a number of steps, which schedules and curricula must know ahead."""

import functools
import logging
import statistics
from collections.abc import Callable

from ml_collections import ConfigDict

from launch.runtime import hosts
from launch.runtime.timing import second_run_seconds
from launch.storage import workdir
from launch.training.experiment import Experiment
from launch.training.stepping import trial_steps

_FEWEST_TRIALS, _MOST_TRIALS = 8, 200
_SHARE_FOR_TRIALS = 0.05  # of the budget, which they do not use up
_GOLDEN = (5**0.5 - 1) / 2  # its multiples spread evenly, however soon they stop


def within_budget(
    make_experiment: Callable[[ConfigDict], Experiment], run: workdir.Run
) -> tuple[Experiment, workdir.Run]:
    """The run's experiment, with fewer steps if its own would outlast the budget.

    The number that fit joins the run's facts, so that a resumed run ends as one left alone.
    """
    config, record = run.config, run.folder / workdir.RUN
    if not config.time_budget:
        return make_experiment(config), run
    if all(hosts.gather(record.exists())):
        steps = workdir.read_record(record, "steps_in_budget")["steps_in_budget"]
    elif (experiment := make_experiment(config)).steps:
        seconds = _seconds_per_step(experiment, config)
        steps = hosts.from_first(max(1, int(config.time_budget / seconds)))
    else:
        steps = 0
    logging.getLogger(__name__).info("%d steps fit into the time budget", steps)
    shortened = run.schema.with_values(config, {"steps": min(config.steps, steps)})
    return make_experiment(shortened), run._replace(facts={**run.facts, "steps_in_budget": steps})


def _seconds_per_step(experiment: Experiment, config: ConfigDict) -> float:
    """Of steps from all over the run, since a curriculum's stages differ in cost."""
    take_step = trial_steps(experiment, config)
    timings: list[float] = []
    for trial in range(_MOST_TRIALS):
        step = 1 + int(trial * _GOLDEN % 1 * experiment.steps)
        timings.append(second_run_seconds(functools.partial(take_step, step)))
        is_enough = sum(timings) > _SHARE_FOR_TRIALS * config.time_budget
        if hosts.from_first(is_enough and len(timings) >= _FEWEST_TRIALS):
            break
    return statistics.fmean(timings)
