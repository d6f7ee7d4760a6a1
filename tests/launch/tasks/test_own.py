"""The example of docs/guides/new-task.md."""

import dataclasses
import functools
import json
import runpy
from pathlib import Path

import pytest

from launch import Experiment, load_model, run_task
from launch.tasks.registry import Registry
from tests.conftest import run_here

EXAMPLE = runpy.run_path(str(Path(__file__).parents[3] / "examples/brackets.py"))


@pytest.mark.long
def test_one_file_gives_a_task_all_its_commands(capsys, tmp_path):
    main = functools.partial(run_task, "brackets", EXAMPLE["PRESETS"], EXAMPLE["make_experiment"])
    run = functools.partial(run_here, main, capsys)
    train = "train", "--config=brackets/quick", f"--workdir={tmp_path}/run"
    assert run(*train, "--config.widht=4").is_refusal("Did you mean width")
    scores = run(*train, "--config.steps=60", "--config.length=10", "--json").json["scores"]
    assert scores["test"]["accuracy"] > 0.7
    assert run("export", f"--model={tmp_path}/run", f"--out={tmp_path}/model").status == 0
    evaluate = "eval", f"--model={tmp_path}/model", f"--out={tmp_path}/rows.jsonl"
    assert run(*evaluate, "--json").json == scores["test"]
    rows = list(map(json.loads, (tmp_path / "rows.jsonl").read_text().splitlines()))
    right = sum(row["truth"] == row["predicted"] for row in rows)
    assert right / len(rows) == scores["test"]["accuracy"]

    def without_rows(*given):
        return dataclasses.replace(EXAMPLE["make_experiment"](*given), predict=None)

    main = functools.partial(run_task, "brackets", EXAMPLE["PRESETS"], without_rows)
    assert run_here(main, capsys, *evaluate).is_refusal("only scores", "`predict`")
    assert run("report", tmp_path / "run", f"--out={tmp_path}/page.html").status == 0
    assert "train/entropy" in (tmp_path / "page.html").read_text("utf-8")
    assert list(run("configs", "--json").json) == ["brackets/quick"]
    assert "brackets" not in Registry().tasks


def test_eval_overrides_the_free_fields_and_the_model_loads_from_python(capsys, tmp_path):
    def make_experiment(config, data):
        return Experiment(
            init=lambda key: {"params": {"layer": {"w": 0.0}}},
            batch=lambda rng: rng.normal(size=config.batch_size),
            update=lambda state, x, key: ({"params": {"layer": {"w": 2.0}}}, {}),
            evaluate=lambda params, split: {
                "accuracy": float(params["layer"]["w"]) / config.search.n
            },
            steps=1,
            counts={"val": 1, "test": 7},
            fingerprint="none",
        )

    presets = {"quick": {"search": {"n": 4}, "sizes": [1, 2]}}
    main = functools.partial(run_task, "toy", presets, make_experiment, free=["search"])
    run = functools.partial(run_here, main, capsys)
    assert run("train", "--config=toy/quick", f"--workdir={tmp_path}/run").status == 0
    assert run("export", f"--model={tmp_path}/run", f"--out={tmp_path}/model").status == 0
    evaluate = "eval", f"--model={tmp_path}/model", "--json"
    assert run(*evaluate, "--config.search.n=8").json == {"accuracy": 0.25}
    assert run(*evaluate, "--config.seed=1").is_refusal("fixed by training")
    for folder in "run", "model":
        model = load_model(tmp_path / folder)
        assert model.params == {"layer": {"w": 2.0}} and model.config.sizes == (1, 2)
        assert model.counts["test"] == 7
    with pytest.raises(ValueError, match="'serch' is neither"):
        run_task("toy", presets, make_experiment, ["configs"], free=["serch"])
