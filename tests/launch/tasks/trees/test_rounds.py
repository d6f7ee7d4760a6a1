"""Several starts, in a real run."""

import functools
import json
import shutil

import jax
import numpy as np
import pytest

from launch.storage.checkpoints import Checkpoints

TRAIN = (
    *("train", "--config=listops/smoke", "--config.data.longest_test=16", "--config.eval_every=5"),
    *("--config.restarts.rounds=3", "--config.checkpoint_every=1"),
)


def final_state(folder):
    return jax.device_get(Checkpoints(folder / "checkpoints/latest").restore().tree)


@pytest.mark.long
def test_a_run_starts_anew_and_a_stop_at_the_end_of_a_round_changes_nothing(
    tree, tmp_path, monkeypatch
):
    log = tree(*TRAIN, f"--workdir={tmp_path}/whole").err
    assert [f"round {n} of 3: that is under 1" in log for n in (1, 2, 3)] == [True, True, False]
    save = Checkpoints.save

    def save_and_stop(self, step, state, notes):
        save(self, step, state, notes)
        if "wall_time" in notes and step == 10:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Checkpoints, "save", save_and_stop)
        assert tree(*TRAIN, f"--workdir={tmp_path}/stopped").status == 130
    assert "resuming from step 10" in tree(*TRAIN, f"--workdir={tmp_path}/stopped").err
    whole, stopped = (final_state(tmp_path / name) for name in ("whole", "stopped"))
    jax.tree.map(np.testing.assert_array_equal, stopped, whole)

    shutil.rmtree(tmp_path / "whole")
    assert (
        "anew" not in tree(*TRAIN, f"--workdir={tmp_path}/whole", "--config.restarts.enough=0").err
    )
    queries = (
        state["params"]["parser"]["layer"]["query"]
        for state in (whole, final_state(tmp_path / "whole"))
    )
    assert whole["restarts"]["rounds"] == 3
    assert not np.array_equal(*queries)


@pytest.mark.long
def test_a_start_that_scores_enough_skips_the_spare_rounds(tree, tmp_path):
    flags = "--config.restarts.enough=0", "--config.restarts.skip_spare_rounds=true"
    assert "skipping to step 15" in tree(*TRAIN, *flags, f"--workdir={tmp_path}").err
    rows = list(map(json.loads, (tmp_path / "metrics.jsonl").read_text().splitlines()))
    assert [row["step"] for row in rows if "val/accuracy" in row] == [5, 20]
    assert [row["step"] for row in rows if "train/loss" in row] == [1, 2, 3, 4, 5, *range(16, 21)]
    assert final_state(tmp_path)["step"] == 20


@pytest.mark.long
def test_a_warm_start_is_never_put_aside(tree, tmp_path):
    still = (f"--config.{half}.optimizer.learning_rate=1e-12" for half in ("parser", "composer"))
    words = *TRAIN, *still
    tree(*words, f"--workdir={tmp_path}/given", "--config.restarts.enough=0", "--config.seed=1")
    done = tree(*words, f"--workdir={tmp_path}/warm", f"--init_from={tmp_path}/given")
    assert (done.status, "anew" in done.err) == (0, False)
    given, warm = (final_state(tmp_path / name)["params"] for name in ("given", "warm"))
    jax.tree.map(functools.partial(np.testing.assert_allclose, atol=1e-6), warm, given)
