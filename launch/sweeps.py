"""A grid of runs, and the mean and spread of each setting over its seeds."""

import collections
import itertools
import math
import re
import statistics
import urllib.parse
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ml_collections import ConfigDict

from launch import configs, workdir
from launch.errors import UserError
from launch.scores import headline_of

MAX_RUNS = 1000


class Variant(NamedTuple):
    values: Mapping[str, str]  # as typed
    config: ConfigDict
    folder: Path


def plan(config: ConfigDict, over: Sequence[str], folder: Path) -> list[Variant]:
    """Checks every run before the first one starts."""
    grid: dict[str, list[str]] = {}
    for flag in over:
        field, has_values, values = flag.partition("=")
        field = field.strip().removeprefix("config.")
        if not has_values or field in grid:
            raise UserError(f"--over takes FIELD=A,B, and each field once; not {flag!r}")
        grid[field] = _split_outside_brackets(values)
    if (runs := math.prod(map(len, grid.values()))) > MAX_RUNS:
        raise UserError(f"that is {runs} runs; the limit is {MAX_RUNS}")
    variants = []
    for chosen in itertools.product(*grid.values()):
        own = dict(zip(grid, chosen, strict=True))
        name = ",".join(f"{field}={urllib.parse.quote(own[field], safe='')}" for field in own)
        variants.append(Variant(own, configs.with_overrides(config, own), folder / name))
    if len({variant.config.to_json() for variant in variants}) < runs:
        raise UserError("--over gives one value twice")
    for variant in variants:
        workdir.check_usable(variant.folder, variant.config)
    return variants


def summarise(variants: Sequence[Variant], results: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    groups = collections.defaultdict(list)
    for variant, result in zip(variants, results, strict=True):
        settings = tuple(item for item in variant.values.items() if item[0] != "seed")
        groups[settings].append((str(variant.folder), result))
    rows = []
    for settings, runs in groups.items():
        folders, own = zip(*runs, strict=True)
        splits = {
            split: _spread([result["scores"][split] for result in own])
            for split in own[0]["scores"]
        }
        seeds = [result["seed"] for result in own]
        rows.append({"settings": dict(settings), "seeds": seeds, "workdirs": folders, **splits})
    return {"results": rows}


def format_table(report: Mapping[str, Any]) -> str:
    def cell(own: Mapping[str, Any]) -> str:
        unit = 100 if own["score"] == "accuracy" else 1
        if own["deviation"] is None:
            return f"{unit * own['mean']:.2f}"
        shown = own["mean"], own["deviation"], min(own["values"]), max(own["values"])
        return "{:.2f} ± {:.2f} ({:.2f} to {:.2f})".format(*(unit * value for value in shown))

    rows = report["results"]
    splits = [split for split in ("val", "test") if all(split in row for row in rows)]
    table = [[*rows[0]["settings"], "seeds", *(f"{own} {rows[0][own]['score']}" for own in splits)]]
    table += [
        [*row["settings"].values(), str(len(row["seeds"])), *(cell(row[own]) for own in splits)]
        for row in rows
    ]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in table)


def _spread(scores: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    name = headline_of(scores[0])
    values = [own[name] for own in scores]
    deviation = statistics.stdev(values) if len(values) > 1 else None
    mean = statistics.fmean(values)
    return {"score": name, "values": values, "mean": mean, "deviation": deviation}


def _split_outside_brackets(text: str) -> list[str]:
    parts, depth = [""], 0
    for piece in re.split(r"([][(),])", text):
        depth += (piece in ("(", "[")) - (piece in (")", "]"))
        if piece == "," and not depth:
            parts.append("")
        else:
            parts[-1] += piece
    return [part.strip() for part in parts]
