"""Which runs train together: seeds of one setting, if their updates are one program."""

import hashlib
import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np

from launch.runtime import devices, hosts
from launch.storage.workdir import Run
from launch.training import loop, together
from launch.training.experiment import Batch
from launch.training.loop import Job
from launch.training.stepping import draw_batch

ByWorkdir = dict[Path, dict[str, Any]]  # results
_log = logging.getLogger(__name__)
_SEEDS_ON_AN_ACCELERATOR = 8
_STEPS_SAMPLED = 32  # to find each kind of batch that a curriculum has


def group_size(seeds_at_once: int) -> int:
    """The number asked for or, if that is 0, the one that suits the device."""
    return seeds_at_once or (_SEEDS_ON_AN_ACCELERATOR if devices.is_accelerator() else 1)


def train_all(
    runs: Sequence[Run], prepare: Callable[[Run], Job], seeds_at_once: int, steps_per_call: int
) -> list[dict[str, Any]]:
    """Gives each run's results. Only one group's experiments are in memory at a time."""
    results: ByWorkdir = {}
    for group in _by_setting(runs, group_size(seeds_at_once)):
        results |= _train_group([prepare(run) for run in group], steps_per_call)
    return [results[run.folder] for run in runs]


def _by_setting(runs: Sequence[Run], most: int) -> list[list[Run]]:
    """A time budget is measured for a lone run, so such a run stays alone."""
    groups: list[list[Run]] = []
    latest: dict[str, list[Run]] = {}
    for run in runs:
        setting = run.schema.with_values(run.config, {"seed": 0}).to_json()
        if setting not in latest or len(latest[setting]) == most or run.config.time_budget:
            latest[setting] = []
            groups.append(latest[setting])
        latest[setting].append(run)
    return groups


def _train_group(jobs: Sequence[Job], steps_per_call: int) -> ByWorkdir:
    """Runs that are finished, or have no steps, join no group."""
    results: ByWorkdir = {}
    if len(jobs) > 1:
        joining = [job for job in jobs if job.experiment.steps and not loop.earlier_results(job)]
        if len(joining) > 1 and _can_share(joining):
            results = _train_in_memory(joining, steps_per_call)
    alone = [job for job in jobs if job.run.folder not in results]
    return results | {job.run.folder: loop.train(*job, steps_per_call) for job in alone}


def _train_in_memory(jobs: Sequence[Job], steps_per_call: int) -> ByWorkdir:
    """Together or, if the device has no room for that, in halves that resume from there."""
    try:
        results = together.train_together(jobs, steps_per_call)
        return {job.run.folder: found for job, found in zip(jobs, results, strict=True)}
    except (jax.errors.JaxRuntimeError, ValueError) as error:  # the latter, once it has run before
        # XLA's status code is only in the text.
        # One of several hosts cannot know whether the others have met the same error.
        if "RESOURCE_EXHAUSTED" not in str(error) or jax.process_count() > 1:
            raise
    _log.info("%d seeds do not fit into the device's memory together; trying half", len(jobs))
    half = len(jobs) // 2
    return _train_group(jobs[:half], steps_per_call) | _train_group(jobs[half:], steps_per_call)


def _can_share(jobs: Sequence[Job]) -> bool:
    obstacle = next(filter(None, hosts.gather(_obstacle(jobs))), "")
    if obstacle:
        _log.info("these seeds train one after another, since %s", obstacle)
    return not obstacle


def _obstacle(jobs: Sequence[Job]) -> str:
    """A task may build its seed into its update, and a group takes the first seed's for all."""
    leader, key = jobs[0].experiment, jax.random.key(0)
    steps = np.unique(np.linspace(1, leader.steps, _STEPS_SAMPLED, dtype=int))
    samples = (draw_batch(leader, jobs[0].run.config.seed, int(step)) for step in steps)
    kinds = {jax.tree.structure(batch): batch for batch in samples}

    def digest(job: Job, batch: Batch) -> bytes:
        state = jax.eval_shape(job.experiment.init, key)
        # An export holds its large constants, which a lowering leaves out in JAX 0.12.2.
        program = jax.export.export(jax.jit(job.experiment.update))(state, batch, key)
        return hashlib.sha256(program.mlir_module_serialized).digest()

    def two_of(array: jax.Array) -> jax.ShapeDtypeStruct:
        return jax.ShapeDtypeStruct((2, *array.shape), jax.typeof(array).dtype)

    try:
        for batch in kinds.values():
            if len({digest(job, batch) for job in jobs}) > 1:
                return "the update depends on config.seed"
            given = jax.eval_shape(leader.init, key), batch, key
            jax.eval_shape(jax.vmap(leader.update), *jax.tree.map(two_of, given))
    except Exception as error:  # a true fault will show again in a lone run
        cause = str(error).partition("\n")[0]
        return f"the update cannot be traced for them together ({type(error).__name__}: {cause})"
    return ""
