"""Where the time of an experiment's training step and validation goes."""

import collections
import contextlib
import itertools
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
from ml_collections import ConfigDict

from launch.runtime import devices
from launch.runtime.timing import second_run_seconds, timed
from launch.training import groups, stepping
from launch.training.calls import Steps
from launch.training.experiment import Experiment
from launch.training.loop import Stepper
from launch.training.task import Report
from launch.training.together import GroupStepper

_HEAVIEST = 8
_ENCLOSING = re.compile(r"(while|call|cond|conditional|closed_call)\b")  # their parts are counted


def profile(experiment: Experiment, config: ConfigDict, folder: Path) -> dict[str, Any]:
    """From fresh weights. Every timed step takes the first step's batch."""
    params = stepping.initial_state(experiment, config.seed)["params"]
    validation = _measure(lambda: experiment.evaluate(params, "val"), folder / "validation")
    take_step = stepping.trial_steps(experiment, config)
    return {
        "device": devices.describe_devices(),
        "step": {"inputs": config.batch_size, **_measure(lambda: take_step(1), folder / "step")},
        "validation": {"inputs": experiment.counts["val"], **validation},
    }


def time_training(
    experiment: Experiment, config: ConfigDict, steps: int, seeds_at_once: int, steps_per_call: int
) -> dict[str, Any]:
    """Times a run's first steps, with the drawing of batches, and with no logs or saves."""
    seeds = range(config.seed, config.seed + groups.group_size(seeds_at_once))
    states = {index: stepping.initial_state(experiment, seed) for index, seed in enumerate(seeds)}
    group = GroupStepper([experiment] * len(seeds), seeds, config, steps_per_call)
    alone = Stepper(experiment, config, steps_per_call)

    def take_all() -> int:
        """Gives the number of calls, after each of which a stepper looks for a signal."""
        polls = itertools.count()

        def no_signal() -> int:
            next(polls)
            return 0

        requests = {index: Steps(state, 0, steps) for index, state in states.items()}
        if len(seeds) == 1:
            states[0] = alone.take(requests[0], no_signal).state
        else:
            while answers := group.take(requests, no_signal):
                states.update({index: answer.state for index, answer in answers.items()})
                requests = {}
        return next(polls)

    with contextlib.closing(group), contextlib.closing(alone):
        take_all()  # it compiles
        calls, seconds = timed(take_all)
    return {"seeds": len(seeds), "steps": steps, "calls": calls, "seconds": seconds}


def format_report(report: Report) -> str:
    lines = []
    for name in "step", "validation":
        part = report[name]
        lines += [
            f"{name}: {part['seconds']:.4f} s for {part['inputs']} inputs, "
            f"{part['operations']} operations, trace in {part['trace']}",
            *(f"{row['share']:7.1%} {row['count']:7} x {row['name']}" for row in part["heaviest"]),
        ]
    if timing := report.get("training"):
        each = timing["seconds"] / (timing["seeds"] * timing["steps"])
        lines.append(
            f"training: {timing['seconds']:.4f} s for {timing['seeds']} x {timing['steps']} steps "
            f"in {timing['calls']} calls, {each:.6f} s for one step of one seed"
        )
    return "\n".join([*lines, f"on {report['device']}"])


def _measure(work: Callable[[], object], folder: Path) -> dict[str, Any]:
    seconds = second_run_seconds(work)  # untraced, since tracing slows it
    options = jax.profiler.ProfileOptions()
    options.python_tracer_level = 0
    with jax.profiler.trace(folder, profiler_options=options):
        work()
    newest = max(folder.rglob("*.xplane.pb"), key=lambda path: path.stat().st_mtime)
    spent: collections.Counter[str] = collections.Counter()
    counts: collections.Counter[str] = collections.Counter()
    for plane in jax.profiler.ProfileData.from_file(str(newest)).planes:
        for event in (event for line in plane.lines for event in line.events):
            if not _ENCLOSING.match(event.name) and "hlo_op" in dict(event.stats):
                spent[event.name] += round(event.duration_ns)
                counts[event.name] += 1
    heaviest = [
        {"name": name, "count": counts[name], "share": time / max(1, spent.total())}
        for name, time in spent.most_common(_HEAVIEST)
    ]
    trace = str(newest.parent)
    return {"seconds": seconds, "operations": counts.total(), "heaviest": heaviest, "trace": trace}
