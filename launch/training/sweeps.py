"""A grid of runs, and the mean and spread of each setting over its seeds."""

import collections
import itertools
import math
import re
import statistics
import urllib.parse
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from launch.data.files import JsonObject
from launch.runtime.errors import UserError
from launch.storage import workdir
from launch.training.scores import aligned, headline_of, percent
from launch.training.task import Report

MAX_RUNS = 1000


class Variant(NamedTuple):
    """One run of a grid, and the values that set it apart."""

    values: Mapping[str, str]  # as typed
    run: workdir.Run


def plan(base: workdir.Run, over: Sequence[str], flag: str = "--over") -> list[Variant]:
    """A run for each combination of the values, each in a folder inside the base run's."""
    grid: dict[str, list[str]] = {}
    for given in over:
        field, has_values, values = given.partition("=")
        field = field.strip().removeprefix("config.")
        if not has_values or field in grid:
            raise UserError(f"--over takes FIELD=A,B, and each field once; not {given!r}")
        grid[field] = _split_outside_brackets(values)
    if (runs := math.prod(map(len, grid.values()))) > MAX_RUNS:
        raise UserError(f"that is {runs} runs; the limit is {MAX_RUNS}")
    variants = []
    for chosen in itertools.product(*grid.values()):
        typed = dict(zip(grid, chosen, strict=True))
        name = ",".join(f"{field}={urllib.parse.quote(typed[field], safe='')}" for field in typed)
        config = base.schema.with_overrides(base.config, typed)
        variants.append(Variant(typed, base._replace(config=config, folder=base.folder / name)))
    if len({variant.run.config.to_json() for variant in variants}) < runs:
        raise UserError(f"{flag} gives one value twice")
    return variants


def summarise(variants: Sequence[Variant], results: Sequence[JsonObject]) -> dict[str, Any]:
    """A row for each setting, with the spread of its seeds' scores in each split."""
    groups = collections.defaultdict(list)
    for variant, result in zip(variants, results, strict=True):
        settings = tuple((name, text) for name, text in variant.values.items() if name != "seed")
        groups[settings].append((str(variant.run.folder), result))
    rows = []
    for settings, runs in groups.items():
        folders, by_seed = zip(*runs, strict=True)
        splits = {
            split: _spread([result["scores"][split] for result in by_seed])
            for split in by_seed[0]["scores"]
        }
        seeds = [result["seed"] for result in by_seed]
        rows.append({"settings": dict(settings), "seeds": seeds, "workdirs": folders, **splits})
    return {"results": rows}


def format_table(report: Report) -> str:
    """Of what `summarise` gives, for a terminal."""

    def cell(spread: JsonObject) -> str:
        def number(value: float) -> str:
            return percent(value, 2)[:-1] if spread["score"] == "accuracy" else f"{value:.2f}"

        if spread["deviation"] is None:
            return number(spread["mean"])
        shown = spread["mean"], spread["deviation"], min(spread["values"]), max(spread["values"])
        return "{} ± {} ({} to {})".format(*map(number, shown))

    rows = report["results"]
    splits = [split for split in ("val", "test") if all(split in row for row in rows)]
    table = [[*rows[0]["settings"], "seeds", *(f"{s} {rows[0][s]['score']}" for s in splits)]]
    table += [
        [*row["settings"].values(), str(len(row["seeds"])), *(cell(row[s]) for s in splits)]
        for row in rows
    ]
    return aligned(table)


def spread_of(values: Sequence[float]) -> dict[str, Any]:
    """The seeds' scores with their mean and, if there are several, their sample deviation."""
    deviation = statistics.stdev(values) if len(values) > 1 else None
    return {"values": list(values), "mean": statistics.fmean(values), "deviation": deviation}


def _spread(scores: Sequence[JsonObject]) -> dict[str, Any]:
    name = headline_of(scores[0])
    return {"score": name, **spread_of([of_seed[name] for of_seed in scores])}


def _split_outside_brackets(text: str) -> list[str]:
    parts, depth = [""], 0
    for piece in re.split(r"([][(),])", text):
        depth += (piece in ("(", "[")) - (piece in (")", "]"))
        if piece == "," and not depth:
            parts.append("")
        else:
            parts[-1] += piece
    return [part.strip() for part in parts]
