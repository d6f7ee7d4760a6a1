"""The loop, on a toy experiment that has nothing to do with strings."""

import dataclasses
import json

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from tensorboardX.proto.event_pb2 import Event

from launch import UserError, configs
from launch.storage.checkpoints import Checkpoints
from launch.storage.workdir import Run
from launch.tasks.registry import Registry
from launch.tasks.strings.config import SCHEMA
from launch.training import loop
from launch.training.experiment import Experiment


def update(state, batch, key):
    noise = jax.random.normal(key)
    params = {"count": state["params"]["count"] + 1, "sum": state["params"]["sum"] + state["drift"]}
    return {"params": params, "drift": batch.mean() + noise}, {"loss": params["count"]}


TOY = Experiment(
    init=lambda key: {
        "params": {"count": jnp.zeros(()), "sum": jax.random.normal(key)},
        "drift": jnp.zeros(()),
    },
    batch=lambda rng: rng.random(8, np.float32),
    update=update,
    evaluate=lambda params, split: {
        "accuracy": -abs(float(params["count"]) - 12),
        "sum": float(params["sum"]),
    },
    steps=20,
    counts={"val": 1, "test": 1},
    fingerprint="toy",
    vocabulary={},
)
CONFIG = configs.with_values(
    configs.load("strings/smoke"), {"log_every": 2, "eval_every": 4, "checkpoint_every": 10}
)


def train(folder, config=CONFIG, **changes):
    return loop.train(
        dataclasses.replace(TOY, **changes), Run(folder, config, SCHEMA, "toy", "command")
    )


def rows(folder):
    return [json.loads(line) for line in (folder / "metrics.jsonl").read_text().splitlines()]


def test_the_best_checkpoint_is_tested_and_named(tmp_path):
    results = train(tmp_path)
    assert (results["step"], results["steps"]) == (12, 20)
    assert results["scores"]["test"] == results["scores"]["val"]
    assert Registry().load_model(tmp_path).params["count"] == 12
    assert json.loads((tmp_path / "results.json").read_text()) == results
    assert [row["train/loss"] for row in rows(tmp_path) if "train/loss" in row] == list(
        np.arange(1.5, 20, 2)
    )
    assert train(tmp_path, update=None) == results  # a finished run is not trained again


def test_tensorboard_gets_the_same_curve(tmp_path):
    train(tmp_path)
    (path,) = (tmp_path / "tensorboard").iterdir()
    content, curve = path.read_bytes(), {}
    while content:  # each record: length, checksum, event, checksum
        length = int.from_bytes(content[:8], "little")
        event, content = Event.FromString(content[12 : 12 + length]), content[16 + length :]
        for value in event.summary.value:
            if value.tag == "val/accuracy":
                curve[event.step] = value.simple_value
    assert curve == {4: -8, 8: -4, 12: 0, 16: -4, 20: -8}


@pytest.mark.parametrize("stop", [7, 11, 15])
def test_a_stopped_run_ends_as_one_left_alone(tmp_path, stop):
    steps = iter(range(1, 100))

    def stopping(rng):
        if next(steps) == stop:
            raise KeyboardInterrupt
        return TOY.batch(rng)

    whole = train(tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "stopped", batch=stopping)
    with (tmp_path / "stopped/metrics.jsonl").open("a") as file:
        file.write('{"step": 1')
    resumed = train(tmp_path / "stopped", batch=stopping)
    assert next(steps) - 1 - stop == 20 - {7: 4, 11: 10, 15: 12}[stop]
    assert (resumed["step"], resumed["scores"]) == (whole["step"], whole["scores"])
    assert rows(tmp_path / "stopped") == rows(tmp_path / "whole")


def test_another_config_or_other_data_overwrites_nothing(tmp_path):
    def snapshot():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    train(tmp_path)
    before = snapshot()
    with pytest.raises(UserError, match="seed was 0, is 1"):
        train(tmp_path, configs.with_values(CONFIG, {"seed": 1}))
    with pytest.raises(UserError, match="other data"):
        train(tmp_path, fingerprint="other")
    assert snapshot() == before


def test_a_folder_with_someone_elses_results_is_refused(tmp_path):
    (tmp_path / "results.json").write_text("{}")
    with pytest.raises(UserError, match="not from a run of ours"):
        train(tmp_path)


def test_a_loss_that_is_not_finite_stops_the_run(tmp_path):
    def diverging(state, batch, key):
        state, metrics = update(state, batch, key)
        return state, {"loss": 1 / (13 - metrics["loss"])}

    with pytest.raises(UserError, match="not finite at step 13"):
        train(tmp_path, update=diverging)
    assert Checkpoints(tmp_path / "checkpoints/latest").steps() == [10, 12]


def test_a_converged_run_stops_and_stays_stopped(tmp_path):
    changes = {
        "review": lambda state, scores: {**state, "drift": jnp.float32(scores["accuracy"])},
        "has_converged": lambda state: state["drift"] == -4,
    }
    assert train(tmp_path, **changes)["step"] == 8
    (tmp_path / "results.json").unlink()
    assert train(tmp_path, update=None, **changes)["step"] == rows(tmp_path)[-1]["step"] == 8
