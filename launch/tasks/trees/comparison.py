"""`latent-tree eval`'s report on one model, or on several and how far their trees agree."""

import itertools
import statistics
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from launch.runtime.errors import UserError
from launch.storage.models import StoredModel
from launch.tasks.trees.config import ORACLE
from launch.training.scores import format_accuracy
from tree_jax import analysis

_MEASURES = {
    "f1": "F1 against gold trees: {:.1%}",
    "f1_left": "F1 against left-branching trees: {:.1%}",
    "f1_right": "F1 against right-branching trees: {:.1%}",
    "depth": "mean depth of a token: {:.1f}",
    "operator_spans": "inner operator spans found: {:.1%}",
}


class Evaluation(NamedTuple):
    stored: StoredModel
    source: str
    split: str
    scores: dict[str, Any]
    forest: analysis.Forest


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


def format_report(report: Mapping[str, Any]) -> str:
    if "beside" not in report:
        return _format_scores(report)
    parts = [
        f"{scores['model']}\n{_format_scores(scores)}" for scores in (report, *report["beside"])
    ]
    if report["agreement"] is not None:
        lines = [
            f"  {pair['f1']:6.1%}  {' and '.join(pair['models'])}"
            for pair in report["agreement_by_pair"]
        ]
        parts.append(
            "\n".join([f"agreement, as F1 between trees: {report['agreement']:.1%}", *lines])
        )
    return "\n\n".join(parts)


def _format_scores(scores: Mapping[str, Any]) -> str:
    oracle = ", oracle with gold trees" if scores["oracle"] else ""
    lines = [f"{scores['split']}{oracle}: {format_accuracy(scores)}"]
    lines += [
        wording.format(scores[name])
        for name, wording in _MEASURES.items()
        if scores.get(name) is not None
    ]
    for title in "length", "operator", "label":
        if groups := scores.get(f"by_{title}"):
            width = max(10, *map(len, groups))
            lines += ["", f"{title:{width}} accuracy   count"]
            lines += [
                f"{name:{width}} {group['accuracy']:8.1%} {group['count']:7}"
                for name, group in groups.items()
            ]
    return "\n".join(lines)
