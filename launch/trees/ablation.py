"""The paper's ablation: three baselines, with and without PPO, on one budget."""

import itertools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

from launch import configs, loop, workdir
from launch.errors import UserError
from launch.experiment import Experiment
from tree_jax.estimators import BASELINES


def ablate(
    make_experiment: Callable[[ConfigDict], Experiment],
    config: ConfigDict,
    folder: Path,
    source: str,
    command: str,
) -> dict[str, Any]:
    """Each variant has a workdir inside the folder, so the same command resumes them all."""
    if config.method != "cooperative":
        raise UserError("the ablation is of the method cooperative")
    variants = {
        folder / f"{baseline}-{'ppo' if ppo else 'reinforce'}": configs.with_values(
            config, {"estimator.baseline": baseline, "estimator.ppo": ppo}
        )
        for baseline, ppo in itertools.product(BASELINES, (False, True))
    }
    for own_folder, variant in variants.items():
        workdir.check_usable(own_folder, variant)
    rows = []
    for own_folder, variant in variants.items():
        experiment = make_experiment(variant)
        scores = loop.train(experiment, variant, own_folder, source, command)["scores"]
        split = "test" if "test" in scores else "val"
        kept = {
            name: scores[split].get(name) for name in ("accuracy", "count", "f1", "operator_spans")
        }
        estimator = {"baseline": variant.estimator.baseline, "ppo": variant.estimator.ppo}
        rows.append({**estimator, "split": split, **kept})
    return {"steps": config.steps, "seed": config.seed, "results": rows}


def format_table(report: Mapping[str, Any]) -> str:
    rows = report["results"]
    lines = [f"{'baseline':15} PPO  {rows[0]['split'] + ' accuracy':>13}  operator spans"]
    for row in rows:
        spans = "-" if row["operator_spans"] is None else f"{row['operator_spans']:.1%}"
        ppo = "yes" if row["ppo"] else "no"
        lines.append(f"{row['baseline']:15} {ppo:3}  {row['accuracy']:13.1%}  {spans:>14}")
    return "\n".join(lines)
