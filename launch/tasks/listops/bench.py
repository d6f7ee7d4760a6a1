"""`latent-tree bench`: the linear algorithm beside the direct one. Compilation is not timed."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from ml_collections import ConfigDict

from launch.data.outputs import write_output
from launch.runtime.errors import UserError
from launch.runtime.timing import format_machine, machine
from launch.tasks.listops import complexity
from launch.tasks.listops.cost import cost
from launch.tasks.listops.flags import BenchFlags
from launch.training.task import Output
from tree_jax.tasks.listops.expressions import MAX_TOKENS

_FEW_INPUTS = 8


def run_bench(config: ConfigDict, flags: BenchFlags) -> Output:
    _check_request(config, flags)
    report = measure(config, flags.train_lengths, flags.parse_lengths, flags.repeats)
    report["complexity"] = rows = complexity.measure(config, flags.rival_lengths, flags.repeats)
    if flags.plot:
        write_output(flags.plot, complexity.plot(rows))
    return Output(report, lambda report: complexity.format_rows(rows) + format_rows(report))


def _check_request(config: ConfigDict, flags: BenchFlags) -> None:
    if config.method != "cooperative":
        raise UserError("bench takes its sizes from a listops config with the method cooperative")
    if flags.repeats < 1:
        raise UserError("--repeats must be at least 1")
    lengths = [*flags.train_lengths, *flags.parse_lengths, *flags.rival_lengths]
    if not all(2 <= length <= MAX_TOKENS for length in lengths):
        raise UserError(f"lengths must be from 2 to {MAX_TOKENS}")
    if flags.plot and not (len(set(flags.rival_lengths)) > 1 and flags.plot.parent.is_dir()):
        raise UserError("--plot needs a folder that exists, and two --rival_lengths or more")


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
        direct = None
        if compares:
            direct, _ = cost(config, work, inputs, length, repeats, quadratic=True)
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
    return {**machine(), "results": rows}


def format_rows(report: Mapping[str, Any]) -> str:
    header = "work   inputs  length  seconds   direct  ratio  µs/token  kB/token"
    lines = [header] if report["results"] else []
    for row in report["results"]:
        direct = row["direct_seconds"]
        compared = (
            f"{direct:8.3f} {direct / row['seconds']:6.1f}" if direct else f"{'-':>8} {'-':>6}"
        )
        lines.append(
            f"{row['work']:6} {row['inputs']:6} {row['length']:7} {row['seconds']:8.3f} {compared} "
            f"{1e6 * row['seconds_per_token']:9.1f} {row['bytes_per_token'] / 1e3:9.1f}"
        )
    return "\n".join([*lines, f"on the first of {format_machine(report)}"])
