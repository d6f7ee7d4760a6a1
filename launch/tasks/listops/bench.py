"""`latent-tree bench`: the time and memory of our algorithm, the direct one and the rivals."""

import logging
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import jax
import numpy as np
from ml_collections import ConfigDict

from launch.data.files import JsonObject
from launch.data.outputs import write_output
from launch.reports import charts
from launch.runtime.errors import UserError
from launch.runtime.precision import with_precision
from launch.runtime.timing import MACHINE, machine, median_seconds
from launch.tasks.listops.config import SCHEMA, BenchFlags
from launch.tasks.listops.model import LANGUAGE
from launch.tasks.trees import limits
from launch.tasks.trees.methods import make_classifier, make_trainer
from launch.training.task import Output, Report
from tree_jax import Batch
from tree_jax.tasks.listops.expressions import CLASSES, TOKENS

_FEW_INPUTS = 8
METHODS = ("cooperative", "rl_spinn", "gumbel", "soft_cyk")
Rows = Sequence[JsonObject]


def bench(config: ConfigDict, flags: BenchFlags) -> Output:
    """Times training and parsing at the config's sizes, and how the rivals' costs grow."""
    if config.method != "cooperative":
        raise UserError("bench takes its sizes from a listops config with the method cooperative")
    report = {**machine(), "results": _measure(config, flags)}
    report["complexity"] = rows = measure_rivals(config, flags.rival_lengths, flags.repeats)
    if flags.plot:
        write_output(flags.plot, plot(rows))
    return Output(report, lambda report: format_rivals(rows) + _format_rows(report))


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


def _format_rows(report: Report) -> str:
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


def measure_rivals(config: ConfigDict, lengths: Sequence[int], repeats: int) -> Rows:
    """A row for each method and length. One that would not fit in memory says so."""
    rows = []
    for method in METHODS:
        rival = SCHEMA.with_values(config, {"method": method})
        for length in sorted(set(lengths)):
            logging.getLogger(__name__).info("timing: %s, length %d", method, length)
            row = {"method": method, "inputs": _FEW_INPUTS, "length": length}
            try:
                limits.check_fits(
                    make_classifier(rival, LANGUAGE.make_frame(rival)),
                    length,
                    _FEW_INPUTS,
                    training=True,
                )
            except UserError as refusal:
                rows.append({**row, "seconds": None, "bytes": None, "refused": str(refusal)})
            else:
                seconds, memory = cost(rival, "train", _FEW_INPUTS, length, repeats)
                rows.append({**row, "seconds": seconds, "bytes": memory})
    return rows


def format_rivals(rows: Rows) -> str:
    """With the power of the length by which each cost grew since the row before."""
    if not rows:
        return ""
    lines = [
        f"training on {_FEW_INPUTS} inputs",
        "method       length   seconds  power        MB  power",
    ]
    for before, row in zip([None, *rows], rows, strict=False):
        start = f"{row['method']:12} {row['length']:6}"
        if "refused" in row:
            lines.append(f"{start}   refused: it would not fit in memory")
            continue
        time, space = (_power(before, row, name) for name in ("seconds", "bytes"))
        lines.append(
            f"{start} {row['seconds']:9.3f} {time:>6} {row['bytes'] / 1e6:9.1f} {space:>6}"
        )
    return "\n".join(lines) + "\n\n"


def plot(rows: Rows) -> str:
    """Time and memory against length, as SVG with logarithmic axes."""

    def chart(title: str, name: str, unit: float) -> charts.Chart:
        measured = [row for row in rows if row[name]]
        lines = {
            method: [
                (row["length"], row[name] / unit) for row in measured if row["method"] == method
            ]
            for method in METHODS
        }
        return charts.Chart(title, "tokens", lines, logarithmic=True)

    return charts.as_svg(
        [
            chart(f"Seconds to train on {_FEW_INPUTS} inputs", "seconds", 1),
            chart("Peak MB", "bytes", 1e6),
        ]
    )


def _power(before: Mapping[str, Any] | None, row: JsonObject, name: str) -> str:
    if not before or before["method"] != row["method"]:
        return "-"
    return f"{math.log(row[name] / before[name], row['length'] / before['length']):.1f}"


def _random_batch(inputs: int, length: int) -> Batch:
    rng = np.random.default_rng(0)
    tokens = rng.integers(len(TOKENS), size=(inputs, length))
    return Batch(tokens, np.full(inputs, length), rng.integers(CLASSES, size=inputs))


def workload(
    config: ConfigDict, work: str, inputs: int, length: int, *, quadratic: bool = False
) -> tuple[Callable[[jax.Array], Any], Callable[[Any, Batch], Any], Batch]:
    """A function that makes the first state, one that does the work on a state, and its batch."""
    trainer = make_trainer(config, LANGUAGE.make_frame(config), quadratic=quadratic)

    def run(state: Any, batch: Batch) -> Any:
        if work == "parse":
            return trainer.model.predict(state["params"], batch.tokens, batch.lengths)
        return trainer.update(state, batch, jax.random.key(0), config.estimator.entropy_weight)

    precision = config.precision if work == "train" else "default"  # as in a run
    return trainer.init, with_precision(run, precision), _random_batch(inputs, length)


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
    init, run, batch = workload(config, work, inputs, length, quadratic=quadratic)
    state = jax.jit(init)(jax.random.key(config.seed))
    compiled = jax.jit(run).lower(state, batch).compile()
    seconds = median_seconds(lambda: jax.block_until_ready(compiled(state, batch)), repeats)
    memory: Any = compiled.memory_analysis()
    return seconds, memory.temp_size_in_bytes
