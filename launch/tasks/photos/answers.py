"""A model of photographs on a labelled folder: `eval`, a report's cards, and `bench`."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from l3_jax.photos import episodes
from launch.data.files import JsonObject
from launch.reports import markup
from launch.runtime import devices
from launch.runtime.errors import UserError, blaming_input
from launch.runtime.timing import second_run_seconds
from launch.storage.models import StoredModel
from launch.tasks.concepts import commands
from launch.tasks.photos import data, gallery
from launch.tasks.photos.config import EvalFlags, FolderFlags
from launch.tasks.photos.model import open_with_towers
from launch.training.scores import mean_interval, percent
from launch.training.task import CardRequest, Output

_TIMED_PICTURES = 24


class _Draw(NamedTuple):
    """One draw of the examples, and what the methods made of it."""

    names: list[str]
    examples: list[list[Path]]
    queries: list[Path]
    labels: np.ndarray
    answers: episodes.Answers
    outsiders_left_out: np.ndarray  # with half of the classes taken away
    members_lost: np.ndarray


def _draws(stored: StoredModel, folder: Path, flags: EvalFlags) -> Iterator[_Draw]:
    example_files = data.list_split(folder, "train")
    query_files = data.list_queries(folder, flags.split, example_files)
    names, least = [*example_files], stored.config.data.examples + (query_files is None)
    data.check_sizes(folder, names, [*example_files.values()], least)
    learner, towers = open_with_towers(stored)
    devices.announce(stored.config.task, stored.config.method, str(folder))
    shown = data.encode(towers, example_files)
    data.check_sizes(folder, names, shown.files, least)
    asked = query_files and data.encode(towers, query_files)
    if asked and not any(asked.files):
        raise UserError(f"{folder / flags.split}: none of its pictures can be read")
    told = [name.replace("-", " ") for name in names] if flags.oracle else None
    rng = np.random.default_rng(stored.config.seed)
    halving = np.random.default_rng([stored.config.seed, 1])
    for _ in range(flags.draws):
        episode = episodes.draw_episode(
            rng, shown.vectors, stored.config.data.examples, asked.vectors if asked else None
        )
        examples = [
            [own[number] for number in numbers]
            for own, numbers in zip(shown.files, episode.chosen, strict=True)
        ]
        used = set() if asked else set(itertools.chain(*examples))
        queries = [path for own in (asked or shown).files for path in own if path not in used]
        kept = halving.permutation(len(names))[: max(2, (len(names) + 1) // 2)].tolist()
        with blaming_input(folder):
            answers = episodes.answer(learner, episode, told)
            trial = episodes.try_with_outsiders(learner, episode, kept, told)
        yield _Draw(names, examples, queries, episode.labels, answers, *trial)


def evaluate(stored: StoredModel, flags: EvalFlags) -> Output:
    """Scores every method on the same draws: at sorting, and at matching from positives alone."""
    stored = stored.with_overrides(flags.overrides)
    method = stored.config.method
    if flags.oracle and method == "meta":
        raise UserError("the method meta uses no words, so it has no oracle")
    draws = list(_draws(stored, data.one_set_in(flags.data), flags))
    sorting = {
        name: [float(np.mean(draw.answers.sorting[name] == draw.labels)) for draw in draws]
        for name in draws[0].answers.sorting
    }
    matching = {
        name: [
            episodes.balanced_accuracy(draw.answers.matching[name], draw.labels) for draw in draws
        ]
        for name in draws[0].answers.matching
    }
    rows = (row for number, draw in enumerate(draws) for row in _rows(number, draw, method))
    commands.write_answers(flags.out, rows)
    report = {
        "accuracy": float(np.mean(sorting[method])),
        "interval": mean_interval(sorting[method]),
        "count": len(draws[0].queries),
        "classes": len(draws[0].names),
        "examples": stored.config.data.examples,
        "draws": flags.draws,
        "sorting": {name: float(np.mean(shares)) for name, shares in sorting.items()},
        "matching": {name: float(np.mean(shares)) for name, shares in matching.items()},
        "outsiders_left_out": _share([draw.outsiders_left_out for draw in draws]),
        "members_lost": _share([draw.members_lost for draw in draws]),
        **commands.evaluation_facts(stored, flags, flags.split),
    }
    return Output(report, _format_scores)


def _share(by_draw: list[np.ndarray]) -> float | None:
    every = np.concatenate(by_draw)
    return float(every.mean()) if every.size else None


def _rows(number: int, draw: _Draw, method: str) -> Iterator[JsonObject]:
    for path, label, given in zip(
        draw.queries, draw.labels, draw.answers.sorting[method], strict=True
    ):
        yield {
            "draw": number,
            "input": str(path),
            "truth": draw.names[label],
            "predicted": draw.names[given],
            "correct": bool(label == given),
            "description": None if method == "meta" else draw.answers.descriptions[given],
        }


def _format_scores(report: JsonObject) -> str:
    def listed(job: str) -> str:
        return ", ".join(f"{method} {percent(share)}" for method, share in report[job].items())

    left_out, lost, outsiders = report["outsiders_left_out"], report["members_lost"], ""
    if left_out is not None and lost is not None:
        outsiders = (
            f"\nwith half of the classes taken away: {percent(left_out)} of their pictures get no "
            f"label, and {percent(lost)} of the others lose a right one"
        )
    return (
        f"{report['split']}: accuracy {percent(report['accuracy'])} ({report['count']} queries of "
        f"{report['classes']} classes; {report['draws']} draws of {report['examples']} example(s); "
        f"95% interval {' to '.join(map(percent, report['interval']))})\n"
        f"sorting: {listed('sorting')}\n"
        f"matching, from positive examples alone: {listed('matching')}{outsiders}"
    )


def cards(request: CardRequest) -> Iterator[str]:
    """Each shows a class's one example, the words found, and the queries that were sorted to it."""
    stored, method = request.stored, request.stored.config.method
    flags = EvalFlags(split=request.split, draws=1)
    (draw,) = _draws(stored, data.sets_in(request.source)[0], flags)
    given = draw.answers.sorting[method]
    for number in request.chosen(range(len(draw.names))):
        taken = sorted(np.flatnonzero(given == number), key=lambda row: draw.labels[row] == number)
        verdicts = [
            gallery.Shown(draw.queries[row], "✓" if truth == number else f"✗ {draw.names[truth]}")
            for row, truth in zip(taken, draw.labels[taken], strict=True)
        ]
        yield markup.card(
            np.array_equal(given == number, draw.labels == number),
            markup.text("p", f"Class: {draw.names[number]}"),
            ""
            if method == "meta"
            else markup.text("p", f"Found: {draw.answers.descriptions[number]}"),
            gallery.row("Example", [gallery.Shown(path, "") for path in draw.examples[number]]),
            gallery.row("Sorted here, mistakes first", verdicts),
        )


def bench(stored: StoredModel, flags: FolderFlags) -> Output:
    """Times reading and encoding pictures, with no cache, and a search for all classes."""
    stored = stored.with_overrides(flags.overrides)
    files = data.list_split(data.one_set_in(flags.data), "train")
    learner, towers = open_with_towers(stored)
    labelled = data.encode(towers, files)
    paths = list(itertools.chain(*labelled.files))[:_TIMED_PICTURES]
    seconds = second_run_seconds(lambda: towers.encode_pixels([*map(towers.pixels_of, paths)]))
    report = {
        "pictures_per_second": len(paths) / seconds,
        "classes": len(files),
        "search_seconds": second_run_seconds(lambda: learner.describe(labelled.vectors)),
    }
    return commands.timings(
        report,
        "Reading and encoding: {pictures_per_second:.1f} pictures a second",
        "A search for {classes} classes: {search_seconds:.2f} s",
    )
