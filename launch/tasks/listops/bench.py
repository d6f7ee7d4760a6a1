"""`latent-tree bench`: the linear algorithm beside the direct one. Compilation is not timed."""

import logging
from collections.abc import Mapping
from typing import Any

from ml_collections import ConfigDict

from launch.data.outputs import write_output
from launch.runtime.errors import UserError
from launch.runtime.timing import MACHINE, machine
from launch.tasks.listops import complexity
from launch.tasks.listops.config import BenchFlags
from launch.tasks.listops.cost import cost
from launch.training.task import Output, Report

_FEW_INPUTS = 8


def bench(config: ConfigDict, flags: BenchFlags) -> Output:
    """Times training and parsing at the config's sizes, and how the rivals' costs grow."""
    if config.method != "cooperative":
        raise UserError("bench takes its sizes from a listops config with the method cooperative")
    report = {**machine(), "results": _measure(config, flags)}
    report["complexity"] = rows = complexity.measure(config, flags.rival_lengths, flags.repeats)
    if flags.plot:
        write_output(flags.plot, complexity.plot(rows))
    return Output(report, lambda report: complexity.format_rows(rows) + _format_rows(report))


def _measure(config: ConfigDict, flags: BenchFlags) -> list[Report]:
    # The last group shows how training's cost grows, at lengths too long for the direct algorithm.
    plan = [
        *(("train", config.batch_size, length, True) for length in flags.train_lengths),
        *(("parse", _FEW_INPUTS, length, True) for length in flags.parse_lengths),
        *(("train", _FEW_INPUTS, length, False) for length in flags.parse_lengths),
    ]
    rows: list[Report] = []
    for work, inputs, length, compares in plan:
        logging.getLogger(__name__).info("timing: %s, %d inputs of length %d", work, inputs, length)
        seconds, memory = cost(config, work, inputs, length, flags.repeats)
        direct = None
        if compares:
            direct, _ = cost(config, work, inputs, length, flags.repeats, quadratic=True)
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
    return rows


def _format_rows(report: Mapping[str, Any]) -> str:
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
    return "\n".join([*lines, f"on the first of {MACHINE.format_map(report)}"])
