"""`l3 infer` on photographs."""

import collections
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from l3_jax.photos import Inference, infer
from l3_jax.photos.inference import check_request
from launch.data.files import JsonObject
from launch.data.outputs import write_output
from launch.reports import markup
from launch.runtime.errors import UserError, blaming_input
from launch.sheets.writing import write_rows
from launch.storage.models import StoredModel
from launch.tasks.photos import files, gallery
from launch.tasks.photos.config import InferFlags
from launch.tasks.photos.model import open_with_towers
from launch.training.task import Output, Report

_ROWS_BESIDE_A_FILE = 10  # printed, if --out has them all
_NO_CLASS = "it is like none of the classes"


class _Request(NamedTuple):
    examples: Any  # paths, or paths by class
    against: list[Path]
    queries: list[Path]
    description: str | Mapping[str, str] | None
    candidates: list[str]
    others: list[Path]  # files in the folders that are none of these


def describe_photos(stored: StoredModel, flags: InferFlags) -> Output:
    """Says what the examples have in common, or each class's, and judges or sorts the queries."""
    stored = stored.with_overrides(flags.overrides)
    request = _read_request(flags)
    examples, against, queries, description, candidates, others = request
    if not queries and (flags.out or not examples):
        raise UserError("give --query: the pictures or folders to judge")
    with blaming_input():
        check_request(stored.config.method, examples, against, description, candidates)
        files.note_others(others)
        learner, towers = open_with_towers(stored)
        found = infer(
            learner,
            examples,
            queries,
            against=against,
            description=description,
            candidates=candidates,
        )
    rows = list(_rows(found, queries, towers.problems))
    report = {
        **(_of_classes(found, request) if flags.classes else _of_concept(found, request)),
        "method": stored.config.method,
        "words_weight": found.words_weight,
        "predictions": rows,
        "unreadable": [{"input": str(path), "note": why} for path, why in towers.problems.items()],
        "skipped": list(map(str, others)),
    }
    if flags.out:
        write_rows(flags.out, rows)
    if flags.report:
        page = markup.page("Photographs", _as_html(report, request, towers.problems))
        write_output(flags.report, page.encode(errors="replace"))
    failed = flags.strict and bool(towers.problems or report.get("missed"))
    return Output(report, lambda _: "\n".join(_as_lines(report, flags.out)), status=int(failed))


def _read_request(flags: InferFlags) -> _Request:
    shown, against, queries = map(files.list_pictures, (flags.files, flags.against, flags.query))
    examples: Any = shown.pictures
    others = [*shown.others, *against.others, *queries.others]
    description: Any = flags.description
    if flags.classes:
        if flags.files:
            raise UserError(
                "with --classes, the examples are in its folders; give others as --query"
            )
        if description is not None:
            raise UserError("with --classes, give a class's wording as --describe=CLASS=TEXT")
        examples, loose = files.list_classes(flags.classes)
        others += loose
        description = dict(_class_and_text(given, examples) for given in flags.describe) or None
    elif flags.describe:
        raise UserError("--describe needs --classes; for one concept, use --description")
    candidates = files.read_terms(flags.candidates) if flags.candidates else []
    return _Request(examples, against.pictures, queries.pictures, description, candidates, others)


def _class_and_text(given: str, names: Sequence[str]) -> tuple[str, str]:
    """A folder's name may hold an equals sign too."""
    for name in sorted(names, key=len, reverse=True):
        if given.startswith(f"{name}="):
            return name, given.removeprefix(f"{name}=")
    raise UserError(f"--describe={given}: expected CLASS=TEXT, for one of {', '.join(names)}")


def _rows(found: Inference, queries: list[Path], problems: Mapping[Path, str]) -> Iterator[Any]:
    for number, (path, chance) in enumerate(zip(queries, found.probabilities, strict=True)):
        verdict: JsonObject = {"match": None if chance is None else chance > 0.5}
        note = problems.get(path, "")
        if found.descriptions:
            label, nearest = found.labels[number], found.nearest[number]
            verdict, note = {"label": label}, _NO_CLASS if label != nearest else note
        row = {"input": str(path), **verdict, "probability": chance, "note": note}
        yield {**row, "nearest": nearest} if found.descriptions else row


def _of_concept(found: Inference, request: _Request) -> Report:
    pairs = zip(request.examples, found.example_probabilities, strict=True)
    chances = [(path, chance) for path, chance in pairs if chance is not None]
    missed = [str(path) for path, chance in chances if chance <= 0.5]
    return {
        "description": found.description,
        "searched": request.description is None and found.description is not None,
        "examples": len(chances),
        "fitted": len(chances) - len(missed),
        "missed": missed,
    }


def _of_classes(found: Inference, request: _Request) -> Report:
    return {
        "descriptions": found.descriptions,
        "examples": {name: len(paths) for name, paths in request.examples.items()},
    }


def _best_first(rows: Sequence[JsonObject]) -> list[JsonObject]:
    answered = (row for row in rows if row["probability"] is not None)
    return sorted(answered, key=lambda row: -row["probability"])


def _outsiders(report: Report) -> list[JsonObject]:
    return [row for row in report["predictions"] if row["note"] == _NO_CLASS]


def _weighing(report: Report) -> str:
    share = round(100 * report["words_weight"])
    return f"The words weigh {share}% in the answers, and the examples {100 - share}%."


def _as_lines(report: Report, out: Path | None) -> Iterator[str]:
    rows = _best_first(report["predictions"])
    if "descriptions" in report:
        counts = collections.Counter(row["label"] for row in rows)
        for name, text in report["descriptions"].items():
            yield f"{name} ({counts[name]} of the queries)" + (f": {text}" if text else "")
        if outsiders := _outsiders(report):
            yield f"{len(outsiders)} of the queries are like none of the classes, and get no label."
    else:
        if report["description"]:
            yield f"Description: {report['description']}"
        if report["examples"]:
            yield f"It fits {report['fitted']} of {report['examples']} examples."
        yield from (f"  missed: {path}" for path in report["missed"])
        if rows:
            yield f"{sum(row['match'] for row in rows)} of {len(rows)} queries match."
    yield _weighing(report)
    if rows:
        yield ""
    for row in rows[: _ROWS_BESIDE_A_FILE if out else None]:
        verdict = row.get("label") or ("matches" if row["match"] else "does not match")
        yield f"  {row['input']}: {verdict} (probability {row['probability']:.3f})"
    for row in _outsiders(report)[: _ROWS_BESIDE_A_FILE if out else None]:
        yield f"  {row['input']}: no label (the nearest class is {row['nearest']})"
    yield from (f"  {row['input']}: not read: {row['note']}" for row in report["unreadable"])
    if out:
        yield f"\nWrote all {len(report['predictions'])} rows to {out}"


def _as_html(report: Report, request: _Request, problems: Mapping[Path, str]) -> Iterator[str]:
    def given(title: str, paths: Sequence[Path]) -> str:
        readable = (path for path in paths if path not in problems)
        return gallery.row(title, [gallery.Shown(path, path.name) for path in readable])

    def answered(title: str, rows: Sequence[JsonObject]) -> str:
        pairs = ((Path(row["input"]), row["probability"]) for row in rows)
        shown = [gallery.Shown(path, f"{chance:.0%} {path.name}") for path, chance in pairs]
        return gallery.row(title, shown)

    rows = _best_first(report["predictions"])
    yield markup.text("p", _weighing(report))
    if "descriptions" in report:
        for name, text in report["descriptions"].items():
            own = [row for row in rows if row["label"] == name]
            half = (len(own) + 1) // 2
            yield markup.text("h2", f"{name}: {text}" if text else name)
            yield given("Examples", request.examples[name])
            yield answered("Surest", own[:half]) + answered("Most doubtful", own[half:][::-1])
        if outsiders := [Path(row["input"]) for row in _outsiders(report)]:
            yield markup.text("h2", "No label") + given("Like none of the classes", outsiders)
    else:
        yield markup.text("h2", report["description"] or "Pictures like the examples")
        yield given("Examples", request.examples) + given("Counter-examples", request.against)
        matches = [row for row in rows if row["match"]]
        rest = rows[min(len(matches), gallery.MOST_IN_A_ROW) :]
        yield answered("Best matches", matches)
        yield answered("Most doubtful", sorted(rest, key=lambda row: abs(row["probability"] - 0.5)))
    if problems:
        yield markup.text("h2", "Not read") + markup.table(("File", "Why"), problems.items())
