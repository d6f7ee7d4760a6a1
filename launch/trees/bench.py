"""`latent-tree bench`: the linear algorithm beside the direct one. Compilation is not timed."""

import logging
import os
import statistics
import time
from collections.abc import Mapping, Sequence
from typing import Any

import jax
import numpy as np
from ml_collections import ConfigDict

from launch.devices import describe_devices
from launch.errors import UserError
from launch.listops.model import make_frame
from launch.trees.methods import make_trainer
from tree_jax import Batch
from tree_jax.tasks.listops.expressions import CLASSES, MAX_TOKENS, TOKENS

_FEW_INPUTS = 8
_ENOUGH_SECONDS = 20  # no repeat starts once a row has taken this long


def check_request(config: ConfigDict, lengths: Sequence[int], repeats: int) -> None:
    if (config.task, config.method) != ("listops", "cooperative"):
        raise UserError("bench takes its sizes from a listops config with the method cooperative")
    if repeats < 1:
        raise UserError("--repeats must be at least 1")
    if not all(2 <= length <= MAX_TOKENS for length in lengths):
        raise UserError(f"lengths must be from 2 to {MAX_TOKENS}")


def measure(
    config: ConfigDict, train_lengths: Sequence[int], parse_lengths: Sequence[int], repeats: int
) -> dict[str, Any]:
    # The last group shows how training's cost grows, at lengths too long for the direct algorithm.
    plan = [
        *(("train", config.batch_size, length, True) for length in train_lengths),
        *(("parse", _FEW_INPUTS, length, True) for length in parse_lengths),
        *(("train", _FEW_INPUTS, length, False) for length in parse_lengths),
    ]
    rows = []
    for work, inputs, length, compares in plan:
        logging.getLogger(__name__).info("timing: %s, %d inputs of length %d", work, inputs, length)
        seconds, memory = cost(config, work, inputs, length, repeats)
        direct = (
            cost(config, work, inputs, length, repeats, quadratic=True)[0] if compares else None
        )
        rows.append(
            {
                "work": work,
                "inputs": inputs,
                "length": length,
                "seconds": seconds,
                "direct_seconds": direct,
                "seconds_per_token": seconds / (inputs * length),
                "bytes_per_token": memory / (inputs * length),
            }
        )
    return {"device": describe_devices(), "cpu_cores": os.cpu_count(), "results": rows}


def format_rows(report: Mapping[str, Any]) -> str:
    lines = ["work   inputs  length  seconds   direct  ratio  µs/token  kB/token"]
    lines *= bool(report["results"])
    for row in report["results"]:
        direct = row["direct_seconds"]
        compared = (
            f"{direct:8.3f} {direct / row['seconds']:6.1f}" if direct else f"{'-':>8} {'-':>6}"
        )
        lines.append(
            f"{row['work']:6} {row['inputs']:6} {row['length']:7} {row['seconds']:8.3f} {compared} "
            f"{1e6 * row['seconds_per_token']:9.1f} {row['bytes_per_token'] / 1e3:9.1f}"
        )
    return "\n".join(
        [*lines, f"on the first of {report['device']}, {report['cpu_cores']} CPU cores"]
    )


def _random_batch(inputs: int, length: int) -> Batch:
    rng = np.random.default_rng(0)
    tokens = rng.integers(len(TOKENS), size=(inputs, length))
    return Batch(tokens, np.full(inputs, length), rng.integers(CLASSES, size=inputs))


def cost(
    config: ConfigDict,
    work: str,
    inputs: int,
    length: int,
    repeats: int,
    *,
    quadratic: bool = False,
) -> tuple[float, int]:
    """The median seconds, and the peak bytes that XLA sets aside for intermediate values."""
    trainer = make_trainer(config, make_frame(config), quadratic=quadratic)
    state, batch = jax.jit(trainer.init)(jax.random.key(config.seed)), _random_batch(inputs, length)

    def run(state: Any, batch: Batch) -> Any:
        if work == "parse":
            return trainer.model.predict(state["params"], batch.tokens, batch.lengths)
        return trainer.update(state, batch, jax.random.key(0), config.estimator.entropy_weight)

    compiled = jax.jit(run).lower(state, batch).compile()
    seconds: list[float] = []
    while len(seconds) < repeats and sum(seconds) < _ENOUGH_SECONDS:
        started = time.perf_counter()
        jax.block_until_ready(compiled(state, batch))
        seconds.append(time.perf_counter() - started)
    memory: Any = compiled.memory_analysis()
    return statistics.median(seconds), memory.temp_size_in_bytes
