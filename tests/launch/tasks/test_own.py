"""The example of docs/guides/new-task.md."""

import dataclasses
import functools
import json
import runpy
from pathlib import Path

import pytest

from launch import run_task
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
