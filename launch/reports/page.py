"""The page: any reproduced tables, each task's scores and examples, and at the end all curves."""

import collections
import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath

from launch.data.files import as_path
from launch.reports import charts, markup, reproduced
from launch.runtime.errors import UserError
from launch.storage import models, workdir
from launch.storage.metrics import read_metrics
from launch.training.scores import accuracy_interval, headline_of, percent
from launch.training.task import CardRequest, Task

_NOT_DRAWN = ("count", "correct")
_MOST_POINTS = 500  # of a curve; past that, neighbours are averaged
Runs = Mapping[str, models.StoredModel]


def make_page(
    runs: Runs,
    tasks: Mapping[str, Task],
    source: str | None,
    count: int,
    title: str,
    records: Sequence[reproduced.Record] = (),
) -> str:
    """`count` examples of each run come from `source`, or else from the run's own data."""
    parts, curves = [part for record in records for part in reproduced.as_html(record)], []
    short = dict(zip(runs, short_names(list(runs)), strict=True))
    for task in (tasks[name] for name in dict.fromkeys(run.config.task for run in runs.values())):
        of_task = {short[name]: run for name, run in runs.items() if run.config.task == task.name}
        parts += [markup.text("h2", task.name), *_scores(of_task, task)]
        for name, stored in sorted(of_task.items(), key=lambda run: _rank(run[1], task)):
            parts += [
                markup.text("h3", name),
                markup.folded("Command", markup.text("code", stored.command)),
            ]
            parts += _examples(task, stored, source, count)
        if drawn := _curves(of_task):
            curves += [markup.text("h2", f"{task.name}: training"), markup.side_by_side(drawn)]
    return markup.page(title, [*parts, *curves])


def short_names(paths: Sequence[str]) -> list[str]:
    """Leaves out the folders that all the paths start with, and those that all end with."""
    parts = [PurePosixPath(path).parts or (path,) for path in paths]
    for end, rest in (0, slice(1, None)), (-1, slice(-1)):
        while min(map(len, parts)) > 1 and len({of_path[end] for of_path in parts}) == 1:
            parts = [of_path[rest] for of_path in parts]
    return [str(PurePosixPath(*of_path)) for of_path in parts]


def _rank(stored: models.StoredModel, task: Task) -> float:
    """Examples come first from the method that its paper ranks highest, and last from an oracle."""
    if (method := stored.config.get("method")) in task.oracles:
        return math.inf
    return -_published(task).get(method, 0)


def _published(task: Task) -> dict[str, float]:
    return task.tables[0].headlines(task.name) if task.tables else {}


def _is_smoke(stored: models.StoredModel) -> bool:
    """A config does not name its preset, but no other trains as little."""
    if "smoke" not in stored.schema.presets:
        return False
    smoke = stored.schema.preset("smoke")
    return all(stored.config[field] == smoke[field] for field in ("steps", "batch_size"))


def _scores(runs: Runs, task: Task) -> Iterator[str]:
    papers, rows = _published(task), []
    for name, stored in runs.items():
        method, data = stored.config.get("method", "-"), stored.data
        if stored.test_data not in ("", data):
            data += f"; tested on {stored.test_data}"
        published = f"{papers[method]}{task.tables[0].unit}" if method in papers else "-"
        if method in task.oracles:
            method += " (oracle)"
        val, test = (_score_cell(stored, split) for split in ("val", "test"))
        rows.append([name, method, stored.config.seed, data, stored.step, val, test, published])
    header = "Run", "Method", "Seed", "Data", "Best step", "Validation", "Test", "Published test"
    columns = dict(zip(header, zip(*rows, strict=True), strict=True))
    if not papers:
        del columns["Published test"]
    if smoke := [name for name, stored in runs.items() if _is_smoke(stored)]:
        which = "" if len(smoke) == len(runs) else f"{', '.join(smoke)}: "
        yield markup.notice(which + reproduced.SMOKE)
    if len(set(columns["Data"])) == 1:
        yield markup.text("p", f"Data: {columns.pop('Data')[0]}")
    yield markup.table(list(columns), zip(*columns.values(), strict=True))
    if papers:
        yield markup.text(
            "p", "Intervals are 95%. A published score is on its paper's data, at its full size."
        )


def _score_cell(stored: models.StoredModel, split: str) -> str:
    if not (scores := stored.scores.get(split)):
        return "-"
    name = headline_of(scores)
    shown = percent(scores[name]) if name == "accuracy" else f"{scores[name]:.3g}"
    if "interval" in scores:
        low, high = scores["interval"]
        interval = accuracy_interval(scores) if name == "accuracy" else f"{low:.3g} to {high:.3g}"
        shown += f" ({interval})"
    count = scores.get("count") or stored.counts.get(split)
    return f"{name.replace('_', ' ')} {shown}" + (f" on {count:,}" if count else "")


def _curves(runs: Runs) -> list[str]:
    """Validation's come before training's diagnostics."""
    lines: dict[str, dict[str, list[tuple[float, float]]]] = collections.defaultdict(
        lambda: {name: [] for name in runs}
    )
    for name, stored in runs.items():
        for row in read_metrics(as_path(stored.name) / workdir.METRICS):
            for metric in row.keys() - {"step"}:
                if metric.rpartition("/")[2] not in _NOT_DRAWN:
                    lines[metric][name].append((row["step"], row[metric]))
    drawn = (
        charts.Chart(metric, "step", {name: _thinned(line) for name, line in lines[metric].items()})
        for metric in sorted(lines, key=lambda metric: (not metric.startswith("val/"), metric))
    )
    return [charts.as_svg([chart]) for chart in drawn]


def _thinned(points: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    size = 1 + len(points) // _MOST_POINTS
    groups = (points[start : start + size] for start in range(0, len(points), size))
    return [(max(x for x, _ in group), sum(y for _, y in group) / len(group)) for group in groups]


def _examples(task: Task, stored: models.StoredModel, source: str | None, count: int) -> list[str]:
    if not (count and task.cards):
        return []
    split = "test" if source or "test" in stored.scores else "val"
    request = CardRequest(stored, source or stored.data, split, count)
    try:
        cards = list(task.cards(request))
        mistakes = list(task.mistakes(request)) if task.mistakes else []
    except UserError as error:
        if source:
            raise
        problem = f"No examples: {error}. --data=SOURCE gives others."
        logging.getLogger(__name__).warning("%s: %s", stored.name, problem)
        return [markup.text("p", problem)]
    how = f"{len(cards)} {split} examples from {request.source}, drawn at random with a fixed seed."
    return [markup.text("p", how), markup.side_by_side(cards), *mistakes]
