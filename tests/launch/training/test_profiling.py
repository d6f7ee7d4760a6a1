from pathlib import Path

import jax
import jax.numpy as jnp

from launch import configs
from launch.training import profiling
from launch.training.experiment import Experiment


def test_an_operation_in_a_loop_counts_at_each_turn_and_the_loop_itself_does_not(tmp_path):
    @jax.jit
    def powers(matrix):
        return jax.lax.fori_loop(0, 37, lambda _, x: jnp.tanh(x @ matrix), matrix)

    experiment = Experiment(
        init=lambda key: {"params": {"matrix": jax.random.normal(key, (128, 128))}},
        batch=lambda rng: rng.normal(size=8),
        update=lambda state, batch, key: (state, {"loss": batch.sum()}),
        evaluate=lambda params, split: {"accuracy": float(powers(params["matrix"])[0, 0])},
        **{"steps": 1, "counts": {"val": 5}, "fingerprint": ""},
    )
    report = profiling.profile(experiment, configs.load("listops/smoke"), tmp_path)
    rows = report["validation"]["heaviest"]
    assert 37 in [row["count"] for row in rows]
    assert not any(row["name"].startswith("while") for row in rows)
    assert report["step"]["operations"] < 37
    assert list(Path(report["step"]["trace"]).glob("*.trace.json.gz"))
    assert "s for 5 inputs" in profiling.format_report(report)


def test_refusals(tree, tmp_path):
    (tmp_path / "file").touch()
    assert tree("profile", "--config=listops/smoke", f"--out={tmp_path}/file").is_refusal("file")
    assert tree("profile", "--config=strings/smoke", f"--out={tmp_path}").is_refusal("use `l3`")
