"""The paper's ablation: three baselines, with and without PPO, on one budget."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

from launch.runtime.errors import UserError
from launch.storage.workdir import Run
from launch.training.scores import percent
from tree_jax.estimators import BASELINES

_SCORES = ("accuracy", "count", "f1", "operator_spans")


def plan(base: Run) -> list[Run]:
    """Each variant has a workdir inside the base run's, so the same command resumes them all."""
    if base.config.method != "cooperative":
        raise UserError("the ablation is of the method cooperative")
    runs = []
    for baseline, ppo in itertools.product(BASELINES, (False, True)):
        values = {"estimator.baseline": baseline, "estimator.ppo": ppo}
        folder = base.folder / f"{baseline}-{'ppo' if ppo else 'reinforce'}"
        runs.append(
            base._replace(folder=folder, config=base.schema.with_values(base.config, values))
        )
    return runs


def summarise(runs: Sequence[Run], results: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    rows = []
    for run, result in zip(runs, results, strict=True):
        split = "test" if "test" in result["scores"] else "val"
        kept = {name: result["scores"][split].get(name) for name in _SCORES}
        estimator = {"baseline": run.config.estimator.baseline, "ppo": run.config.estimator.ppo}
        rows.append({**estimator, "split": split, **kept})
    return {"steps": runs[0].config.steps, "seed": runs[0].config.seed, "results": rows}


def format_table(report: Mapping[str, Any]) -> str:
    rows = report["results"]
    lines = [f"{'baseline':15} PPO  {rows[0]['split'] + ' accuracy':>13}  operator spans"]
    for row in rows:
        spans = "-" if row["operator_spans"] is None else percent(row["operator_spans"])
        ppo = "yes" if row["ppo"] else "no"
        lines.append(f"{row['baseline']:15} {ppo:3}  {percent(row['accuracy']):>13}  {spans:>14}")
    return "\n".join(lines)
