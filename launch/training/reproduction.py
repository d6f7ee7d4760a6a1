"""From a paper's table to a sweep over seeds for each row, and from their scores to one record."""

import statistics
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from launch.data.files import JsonObject
from launch.runtime.errors import UserError
from launch.settings.schema import flatten, to_fields
from launch.storage.workdir import Run
from launch.training import sweeps
from launch.training.published import Column, Row, Table
from launch.training.scores import paired_lead


class Line(NamedTuple):
    """A row, with its runs."""

    row: Row
    config_name: str  # as in strings/quick
    runs: Sequence[Run]  # one for each seed


class Measured(NamedTuple):
    """One seed of one row."""

    workdir: str  # as a path from the table's folder
    results: JsonObject  # of training
    scores: Sequence[JsonObject]  # for each column, those of its split


def seeds_of(row: Row, base: Run, count: int) -> list[Run]:
    """Rows that train alike get the same workdirs, so that they share their runs."""
    values = {"method": row.method, **row.values}
    seeds = ",".join(str(base.config.seed + number) for number in range(count))
    over = [*(f"{field}={value}" for field, value in values.items()), f"seed={seeds}"]
    return [variant.run for variant in sweeps.plan(base, over, flag="--seeds")]


def check_overrides(rows: Iterable[Row], overrides: Mapping[str, str]) -> None:
    """Refuses a field that would make a row something other than its name says."""
    for row in rows:
        for field in overrides.keys() & {"method", *row.values}:
            advice = "; --methods picks some rows" if field == "method" else ""
            raise UserError(f"the table's rows set config.{field} themselves{advice}")


def describe_row(line: Line) -> dict[str, Any]:
    """The part of a row's record that needs no result."""
    first = line.runs[0]
    preset = flatten(to_fields(first.schema.preset(line.config_name.partition("/")[2])))
    config = to_fields(first.config)
    changes = {name: value for name, value in flatten(config).items() if value != preset[name]}
    return {
        "task": first.config.task,
        "name": line.row.name,
        "method": line.row.method,
        "oracle": line.row.oracle,
        "seeds": [run.config.seed for run in line.runs],
        "data": first.data,
        "config_name": line.config_name,
        "changes": changes,
        "config": config,
    }


def summarise_row(table: Table, line: Line, by_seed: Sequence[Measured]) -> dict[str, Any]:
    """The row's record: for each column, the seeds' scores with their mean and deviation."""
    cells = []
    for number, column in enumerate(table.columns):
        values = [_field(seed.scores[number], column.score) for seed in by_seed]
        cells.append(None if None in values else sweeps.spread_of(values))
    results = [seed.results for seed in by_seed]
    summary = {
        **describe_row(line),
        "published": _published(table, line.row),
        "cells": cells,
        "counts": [_count_of(by_seed[0], *numbered) for numbered in enumerate(table.columns)],
        "workdirs": [seed.workdir for seed in by_seed],
        "wall_time": statistics.fmean(found["wall_time"] for found in results),
        "devices": sorted({found["device"] for found in results}),
        "versions": [found["versions"] for found in results],
        "error": None,
    }
    if line.row.name in (table.lead or ()):
        summary["outcomes"] = [seed.scores[-1].get("outcomes") for seed in by_seed]
    if table.curve:
        curves = (_field(seed.scores[-1], table.curve) for seed in by_seed)
        summary["curve"] = [statistics.fmean(points) for points in zip(*curves, strict=True)]
    return summary


def failed_row(table: Table, line: Line, error: str) -> dict[str, Any]:
    """It has no score at all, since a mean over the seeds that survived would flatter it."""
    nothing = {"cells": [None] * len(table.columns), "wall_time": None}
    nothing |= {name: [] for name in ("workdirs", "devices", "versions")}
    return {
        **describe_row(line),
        "published": _published(table, line.row),
        **nothing,
        "error": error,
    }


def with_earlier_rows(
    table: Table, rows: Sequence[JsonObject], earlier: JsonObject
) -> list[JsonObject]:
    """The rows, and the others of an earlier record, in the table's order.

    Each of those others names the command that made it.
    """
    merged: dict[tuple[str, str], Mapping[str, Any]] = {
        (task, row.name): {} for task in table.rows for row in table.rows[task]
    }
    kept = [{"command": earlier["command"], **row} for row in earlier.get("rows", ())]
    merged |= {(row["task"], row["name"]): row for row in (*kept, *rows)}
    return [row for row in merged.values() if row]


def lead_of(table: Table, rows: Sequence[JsonObject]) -> dict[str, Any] | None:
    """The paired lead in the last column, if both of its rows have outcomes on the same data."""
    scored = {row["name"]: row for row in rows if all(row.get("outcomes", [None]))}
    if not table.lead or not scored.keys() >= set(table.lead):
        return None
    ahead, behind = (scored[name] for name in table.lead)
    if _test_set_of(ahead) != _test_set_of(behind):  # a row may be kept from an earlier command
        return None
    return {"rows": list(table.lead), **paired_lead(ahead["outcomes"], behind["outcomes"])}


def describe_table(table: Table) -> dict[str, Any]:
    """All that it takes to draw a record again, whatever a later release's table is like."""
    return {
        "table": table.name,
        "title": table.title,
        "columns": [column.title for column in table.columns],
        "unit": table.unit,
        "source": table.source,
        "curve_axis": table.curve_axis,
    }


def _count_of(measured: Measured, number: int, column: Column) -> int | None:
    """How many inputs a column's score is over. A group within a split has a count of its own."""
    group, _, _ = column.score.rpartition(".")
    scores = measured.scores[number]
    if group:
        return _field(scores, f"{group}.count")
    return scores.get("count") or measured.results.get("counts", {}).get(column.split)


def _test_set_of(row: JsonObject) -> tuple[object, ...]:
    return row["data"], row["config"]["data"], len(row["outcomes"][0])


def _published(table: Table, row: Row) -> list[float | None]:
    return list(row.published) or [None] * len(table.columns)


def _field(scores: Any, path: str) -> Any:
    """None where the data has no such group, as when none of its concepts is new."""
    for name in path.split("."):
        scores = scores.get(name) if scores else None
    return scores
