"""`latent-tree eval`'s report on one model, or on several and how far their trees agree."""

import itertools
import statistics
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from launch.errors import UserError
from launch.models import StoredModel
from launch.scores import format_accuracy
from launch.trees.methods import ORACLE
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


def report_on(names: Sequence[str], evaluations: Sequence[Evaluation]) -> dict[str, Any]:
    """The first model's scores. The others' are `beside` them."""
    first, *others = (
        {
            **own.scores,
            "model": name,
            "data": own.source,
            "split": own.split,
            "method": own.stored.config.method,
            "oracle": own.stored.config.method == ORACLE,
            "step": own.stored.step,
        }
        for name, own in zip(names, evaluations, strict=True)
    )
    if not others:
        return first
    if strays := [own["model"] for own in others if own["fingerprint"] != first["fingerprint"]]:
        raise UserError(
            f"{names[0]} and {strays[0]} were scored on different inputs; "
            "give models of one task, and one --data"
        )
    forests = [(n, own.forest) for n, own in zip(names, evaluations, strict=True) if own.forest]
    pairs: list[dict[str, Any]] = [
        {"models": [one[0], two[0]], "f1": analysis.mean_f1(one[1], two[1])}
        for one, two in itertools.combinations(forests, 2)
    ]
    mean = statistics.fmean(pair["f1"] for pair in pairs) if pairs else None
    return {**first, "beside": others, "agreement": mean, "agreement_by_pair": pairs}


def format_report(report: Mapping[str, Any]) -> str:
    if "beside" not in report:
        return _format_scores(report)
    parts = [f"{own['model']}\n{_format_scores(own)}" for own in (report, *report["beside"])]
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
