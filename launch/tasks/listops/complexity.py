"""How a training step's time and memory grow with length, for the four latent-tree models."""

import logging
import math
from collections.abc import Mapping, Sequence
from typing import Any

from ml_collections import ConfigDict

from launch.reports import charts
from launch.runtime.errors import UserError
from launch.tasks.listops.config import SCHEMA
from launch.tasks.listops.cost import cost
from launch.tasks.listops.model import LANGUAGE
from launch.tasks.trees import limits
from launch.tasks.trees.methods import make_classifier

METHODS = ("cooperative", "rl_spinn", "gumbel", "soft_cyk")
_INPUTS = 8
Rows = Sequence[Mapping[str, Any]]


def measure(config: ConfigDict, lengths: Sequence[int], repeats: int) -> Rows:
    rows = []
    for method in METHODS:
        rival = SCHEMA.with_values(config, {"method": method})
        for length in sorted(set(lengths)):
            logging.getLogger(__name__).info("timing: %s, length %d", method, length)
            row = {"method": method, "inputs": _INPUTS, "length": length}
            try:
                limits.check_fits(
                    make_classifier(rival, LANGUAGE.make_frame(rival)),
                    length,
                    _INPUTS,
                    training=True,
                )
            except UserError as refusal:
                rows.append({**row, "seconds": None, "bytes": None, "refused": str(refusal)})
            else:
                seconds, memory = cost(rival, "train", _INPUTS, length, repeats)
                rows.append({**row, "seconds": seconds, "bytes": memory})
    return rows


def format_rows(rows: Rows) -> str:
    """With the power of the length by which each cost grew since the row before."""
    if not rows:
        return ""
    lines = [
        f"training on {_INPUTS} inputs",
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
            chart(f"Seconds to train on {_INPUTS} inputs", "seconds", 1),
            chart("Peak MB", "bytes", 1e6),
        ]
    )


def _power(before: Mapping[str, Any] | None, row: Mapping[str, Any], name: str) -> str:
    if not before or before["method"] != row["method"]:
        return "-"
    return f"{math.log(row[name] / before[name], row['length'] / before['length']):.1f}"
