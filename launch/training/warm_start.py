"""`--init_from`: a new run whose first weights are those of a trained model."""

import dataclasses
import itertools
import logging
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import jax
import numpy as np
from flax import traverse_util
from ml_collections import ConfigDict

from launch.runtime.errors import UserError
from launch.settings.requirements import LOOP
from launch.settings.schema import flatten
from launch.storage.models import StoredModel
from launch.training.experiment import Experiment
from launch.training.stepping import initial_state, with_given
from launch.training.task import NamedRows, Task

_log = logging.getLogger(__name__)
_OF_TRAINING_TASKS = "task_vectors"  # `multitask`'s rows mean nothing on other data
# Fields with such a part in their names give no array its size.
_NOT_SIZES = {*LOOP, "optimizer", "schedule", "estimator", "search", "loss", "batches", "data"}


def starting_from(
    model: StoredModel, experiment: Experiment, task: Task, config: ConfigDict
) -> Experiment:
    """The experiment, with the model's arrays in place of fresh ones. Optimisers start afresh."""
    old = traverse_util.flatten_dict(model.params, sep="/")
    old.pop(_OF_TRAINING_TASKS, None)
    old_rows = task.model.named_rows(model.vocabulary) if task.model else ()
    new_rows = task.model.named_rows(experiment.vocabulary) if task.model else ()

    shapes = jax.eval_shape(experiment.init, jax.random.key(0))["params"]
    wanted = traverse_util.flatten_dict(with_given(shapes, experiment.given_params), sep="/")
    if problem := _misfit(old, wanted, new_rows):
        raise UserError(f"--init_from={model.name}: {problem}{_advice(model.config, config)}")

    params = jax.device_get(initial_state(experiment, config.seed)["params"])
    fresh = traverse_util.flatten_dict(params, sep="/", keep_empty_nodes=True)
    kept = {path: old[path] for path in wanted if path in old}
    _log.info("starting from %s: kept %d of %d arrays", model.name, len(kept), len(wanted))
    if new_arrays := [path for path in wanted if path not in kept]:
        _log.info("these start fresh: %s", ", ".join(new_arrays))
    for before, after in zip(old_rows, new_rows, strict=True):
        _log_names(before, after)
        for path in kept.keys() & after.axes.keys():
            axis = after.axes[path]
            table, old_table = np.moveaxis(fresh[path], axis, 0), np.moveaxis(old[path], axis, 0)
            by_name = dict(zip(_row_names(before, path, old_table), old_table, strict=False))
            is_given = path in experiment.given_params
            table = _with_old_rows(table, _row_names(after, path, table), by_name, align=is_given)
            kept[path] = np.moveaxis(table, 0, axis)
    given = traverse_util.unflatten_dict(fresh | kept, sep="/")
    return dataclasses.replace(
        experiment, init=lambda key: experiment.warm_start(experiment.init(key)), given_params=given
    )


def _misfit(old: Mapping[str, Any], wanted: Mapping[str, Any], rows: Sequence[NamedRows]) -> str:
    """Only an axis of named rows may differ in size."""
    axes = {path: axis for named in rows for path, axis in named.axes.items()}
    shared = [path for path in wanted if path in old]
    if 2 * len(shared) < min(len(old), len(wanted)) or not shared:
        return f"the model has only {len(shared)} of this config's {len(wanted)} arrays"
    for path in shared:
        has, needs = list(old[path].shape), list(wanted[path].shape)
        if path in axes:
            has[axes[path]] = needs[axes[path]]
        if has != needs:
            return f"its {path} has the shape {old[path].shape}, and {tuple(needs)} is needed"
    return ""


def _advice(of_model: ConfigDict, config: ConfigDict) -> str:
    theirs, ours = flatten(of_model.to_dict()), flatten(config.to_dict())
    flags = [
        f"--config.{name}={value}".replace(", ", ",")
        for name, value in theirs.items()
        if name in ours and value != ours[name] and not {"task", *_NOT_SIZES} & set(name.split("."))
    ]
    return f". The model was trained with {' '.join(flags)}" if flags else ""


def _row_names(rows: NamedRows, path: str, table: np.ndarray) -> Sequence[Hashable]:
    """A table may have rows for only the first names."""
    if path in rows.repeated_in:
        return list(itertools.product(range(len(table) // len(rows.names)), rows.names))
    return rows.names[: len(table)]


def _with_old_rows(
    table: np.ndarray, names: Sequence[Hashable], old: Mapping[Hashable, np.ndarray], *, align: bool
) -> np.ndarray:
    shared = [row for row, name in enumerate(names) if name in old]
    table = table.copy()
    if not shared:
        return table
    old_rows = np.stack([old[names[row]] for row in shared])
    if align:
        # Pretrained vectors are projected anew for each vocabulary. The linear map that best takes
        # the shared rows to where the model knows them takes the new rows along.
        inputs = np.pad(table, ((0, 0), (0, 1)), constant_values=1)
        table += inputs @ np.linalg.lstsq(inputs[shared], old_rows - table[shared])[0]
    table[shared] = old_rows
    return table


def _log_names(before: NamedRows, after: NamedRows) -> None:
    old = {name for name in before.names if isinstance(name, str)}
    new = {name for name in after.names if isinstance(name, str)}
    counts = len(old & new), len(new - old), len(old - new)
    _log.info("%s: %d kept, %d new, %d dropped", after.kind, *counts)
