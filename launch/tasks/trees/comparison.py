"""`latent-tree eval`'s report on one model, or on several and how far their trees agree."""

import itertools
import statistics
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from launch.data.files import JsonObject
from launch.runtime.errors import UserError
from launch.storage.models import StoredModel
from launch.tasks.trees.config import ORACLE
from launch.training.scores import format_accuracy, percent
from launch.training.task import Report
from tree_jax import analysis

_WIDEST_CONFUSION, _MOST_CONFUSIONS = 12, 20  # labels in a table; else pairs in a list
_MEASURES: dict[str, tuple[str, Callable[[float], str]]] = {
    "macro_f1": ("macro F1", percent),
    "f1": ("F1 against gold trees", percent),
    "f1_left": ("F1 against left-branching trees", percent),
    "f1_right": ("F1 against right-branching trees", percent),
    "depth": ("mean depth of a token", "{:.1f}".format),
    "operator_spans": ("inner operator spans found", percent),
    "subformulas": ("inner subformulas found", percent),
}
_BASELINES = {"left": "left-branching", "right": "right-branching", "random": "random"}


class Evaluation(NamedTuple):
    """A task's part of `eval`: one model's scores and trees."""

    stored: StoredModel
    source: str
    split: str
    scores: dict[str, Any]
    forest: analysis.Forest
    rows: Iterable[JsonObject]  # for --out; made only if they are asked for
    beam: int = 1

    @property
    def report(self) -> dict[str, Any]:
        """What `eval` prints for this model alone."""
        return report_on([self])


def rows_of(evaluations: Sequence[Evaluation]) -> list[JsonObject]:
    """Several models' rows follow each other, each with its model's name."""
    if len(evaluations) == 1:
        return list(evaluations[0].rows)
    return [{"model": found.stored.name, **row} for found in evaluations for row in found.rows]


def report_on(evaluations: Sequence[Evaluation]) -> dict[str, Any]:
    """The first model's scores. The others' are `beside` them."""
    first, *others = (
        {
            **found.scores,
            "model": found.stored.name,
            "data": found.source,
            "split": found.split,
            "method": found.stored.config.method,
            "oracle": found.stored.config.method == ORACLE,
            "step": found.stored.step,
            "beam": found.beam,
        }
        for found in evaluations
    )
    if not others:
        return first
    if strays := [
        other["model"] for other in others if other["fingerprint"] != first["fingerprint"]
    ]:
        raise UserError(
            f"{first['model']} and {strays[0]} were scored on different inputs; "
            "give models of one task, and one --data"
        )
    with_trees = [found for found in evaluations if found.forest]
    pairs: list[dict[str, Any]] = [
        {
            "models": [one.stored.name, two.stored.name],
            "f1": analysis.mean_f1(one.forest, two.forest),
        }
        for one, two in itertools.combinations(with_trees, 2)
    ]
    mean = statistics.fmean(pair["f1"] for pair in pairs) if pairs else None
    return {**first, "beside": others, "agreement": mean, "agreement_by_pair": pairs}


def format_report(report: Report) -> str:
    """Of what `report_on` gives, for a terminal."""
    if "beside" not in report:
        return _format_scores(report)
    parts = [
        f"{scores['model']}\n{_format_scores(scores)}" for scores in (report, *report["beside"])
    ]
    if report["agreement"] is not None:
        lines = [
            f"  {percent(pair['f1']):>6}  {' and '.join(pair['models'])}"
            for pair in report["agreement_by_pair"]
        ]
        parts.append(
            "\n".join([f"agreement, as F1 between trees: {percent(report['agreement'])}", *lines])
        )
    return "\n\n".join(parts)


def _format_scores(scores: JsonObject) -> str:
    oracle = ", oracle with gold trees" if scores["oracle"] else ""
    beam = f", with a beam of {scores['beam']}" if scores["beam"] > 1 else ""
    whose = ", the teacher's trees" if scores.get("teacher") else ""
    marks = ", with punctuation" if scores.get("punctuation") else ""
    headline = format_accuracy(scores) if "accuracy" in scores else f"{scores['count']} sentences"
    lines = [f"{scores['split']}{oracle}{whose}{marks}{beam}: {headline}"]
    lines += [
        f"{title}: {written(scores[name])}"
        for name, (title, written) in _MEASURES.items()
        if scores.get(name) is not None
    ]
    if baselines := scores.get("baselines"):
        lines += ["", "F1 against gold trees, of trees that look at no word:"]
        lines += [f"  {percent(baselines[name]):>6}  {kind}" for name, kind in _BASELINES.items()]
    for title in "length", "operator", "operators", "label", "case":
        if groups := scores.get(f"by_{title}"):
            width = max(10, *map(len, groups))
            lines += ["", f"{title:{width}} accuracy   count"]
            lines += [
                f"{name:{width}} {percent(group['accuracy']):>8} {group['count']:7}"
                for name, group in groups.items()
            ]
    if scores.get("by_arguments"):
        lines += ["", *_format_arguments(scores["by_arguments"])]
    if "confusion" in scores:
        lines += ["", *_format_confusion(scores["confusion"])]
    return "\n".join(lines)


def _format_arguments(by_operator: Mapping[str, Mapping[str, Any]]) -> list[str]:
    """Accuracy, with a row for each number of arguments and a column for each operator."""
    lines = ["arguments" + "".join(f"{name:>8}" for name in by_operator)]
    for count in sorted({count for groups in by_operator.values() for count in groups}, key=int):
        cells = (
            percent(groups[count]["accuracy"]) if count in groups else "-"
            for groups in by_operator.values()
        )
        lines.append(f"{count:9}" + "".join(f"{cell:>8}" for cell in cells))
    return lines


def _format_confusion(confusion: Mapping[str, Mapping[str, int]]) -> list[str]:
    labels = list(
        dict.fromkeys([*confusion, *(name for row in confusion.values() for name in row)])
    )
    if len(labels) > _WIDEST_CONFUSION:
        wrong = [
            (count, f"{truth} taken for {name}")
            for truth, row in confusion.items()
            for name, count in row.items()
            if name != truth
        ]
        commonest = sorted(wrong, key=lambda pair: -pair[0])[:_MOST_CONFUSIONS]
        title = f"confusion: the commonest {len(commonest)} of {len(wrong)} (--json has all)"
        return [title, *(f"{count:7}  {pair}" for count, pair in commonest)]
    rows = [["truth", *labels]]
    rows += [
        [truth, *(str(row.get(name, 0)) for name in labels)] for truth, row in confusion.items()
    ]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return [
        "confusion, with a column for each prediction:",
        *("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows),
    ]
