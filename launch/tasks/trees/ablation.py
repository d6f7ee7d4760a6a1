"""The paper's ablation: three baselines, with and without PPO, on one budget."""

import collections
import itertools
import statistics
from collections.abc import Mapping, Sequence
from typing import Any

from launch.runtime.errors import UserError
from launch.storage.workdir import Run
from launch.training import sweeps
from launch.training.scores import percent
from tree_jax.estimators import BASELINES

_SCORES = ("accuracy", "count", "f1", "operator_spans")


def plan(base: Run, seeds: str = "") -> list[Run]:
    """Each variant has a workdir inside the base run's, so the same command resumes them all.

    Given seeds, as in "0,1,2", it has one for each.
    """
    if base.config.method != "cooperative":
        raise UserError("the ablation is of the method cooperative")
    by_seed = {"": base}
    if seeds:
        variants = sweeps.plan(base, [f"seed={seeds}"], flag="--seeds")
        by_seed = {f",{variant.run.folder.name}": variant.run for variant in variants}
    runs = []
    for baseline, ppo, suffix in itertools.product(BASELINES, (False, True), by_seed):
        values = {"estimator.baseline": baseline, "estimator.ppo": ppo}
        folder = base.folder / f"{baseline}-{'ppo' if ppo else 'reinforce'}{suffix}"
        config = base.schema.with_values(by_seed[suffix].config, values)
        runs.append(base._replace(folder=folder, config=config))
    return runs


def summarise(runs: Sequence[Run], results: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """A row for each variant, with the means over its seeds."""
    split = "test" if "test" in results[0]["scores"] else "val"
    by_variant = collections.defaultdict(list)
    for run, result in zip(runs, results, strict=True):
        estimator = run.config.estimator
        by_variant[estimator.baseline, estimator.ppo].append(result["scores"][split])
    rows = []
    for (baseline, ppo), by_seed in by_variant.items():
        means = {name: _mean([scores.get(name) for scores in by_seed]) for name in _SCORES}
        accuracies = [scores["accuracy"] for scores in by_seed]
        deviation = statistics.stdev(accuracies) if len(accuracies) > 1 else None
        spread = {"accuracies": accuracies, "deviation": deviation}
        rows.append({"baseline": baseline, "ppo": ppo, "split": split, **means, **spread})
    seeds = list(dict.fromkeys(run.config.seed for run in runs))
    return {"steps": runs[0].config.steps, "seed": seeds[0], "seeds": seeds, "results": rows}


def format_table(report: Mapping[str, Any]) -> str:
    rows = report["results"]
    lines = [f"{'baseline':15} PPO  {rows[0]['split'] + ' accuracy':>13}  operator spans"]
    for row in rows:
        spans = "-" if row["operator_spans"] is None else percent(row["operator_spans"])
        ppo, accuracy = "yes" if row["ppo"] else "no", percent(row["accuracy"])
        if row["deviation"] is not None:
            accuracy += f" ± {100 * row['deviation']:.1f}"
        lines.append(f"{row['baseline']:15} {ppo:3}  {accuracy:>13}  {spans:>14}")
    return "\n".join(lines)


def _mean(values: Sequence[Any]) -> float | None:
    return None if None in values else statistics.mean(values)
