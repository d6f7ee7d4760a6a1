import json

import pytest

from launch import configs, load_model
from launch.tasks.registry import Registry

NAMES = ["Ann Lee", "Bo Diaz", "Cy Wu", "Di Eve Ng", "Ed Al Ho"]
TASKS = [
    {"name": "second", "examples": [[name, name.split()[1]] for name in NAMES]},
    {"name": "columns", "examples": [[[name, "x"], name.upper()] for name in NAMES]},
]
SMALL = "--config=edits/smoke", "--config.data.val_tasks=1", "--config.data.test_tasks=1"


def write_tasks(path, tasks):
    path.write_text("".join(json.dumps(task) + "\n" for task in tasks))
    return f"--data={path}"


def test_the_shipped_model_is_quick_on_generated_tasks():
    shipped = Registry().load_model("edits")
    assert shipped.data == "generated"
    assert shipped.config.model == configs.load("edits/quick").model


def test_training_on_a_file_changes_which_rule_wins(l3, tmp_path):
    """Three rows fit the last word as well as the second, and the costs prefer the last."""
    data = write_tasks(tmp_path / "tasks.jsonl", [TASKS[0]] * 4)
    faster = "--config.optimizer.learning_rate=0.03", "--config.data.train_tasks=3"
    done = l3("train", *SMALL, *faster, data, f"--workdir={tmp_path}/run", "--json")
    assert done.json["scores"]["val"]["accuracy"] == 1
    fixed = l3("eval", f"--model={tmp_path}/run", data, "--prior=fixed", "--json").json
    assert (fixed["accuracy"], fixed["prior"]) == (0, "fixed")


@pytest.mark.long
def test_a_judge_trains_beside_the_proposer_and_can_start_from_the_shipped_one(l3, tmp_path):
    flags = "--config.judge.tasks=20", "--config.model.width=64", "--config.steps=2"
    done = l3("train", *SMALL, *flags, "--init_from=edits", f"--workdir={tmp_path}/run")
    shipped, trained = (load_model(name).judge for name in ("edits", tmp_path / "run"))
    assert f"facts: {len(shipped.facts)} kept" in done.err
    before, after = (judge.chances({"no condition": 1.0}).holds for judge in (shipped, trained))
    assert before != after == pytest.approx(before, abs=0.05)


@pytest.mark.long
def test_meta_trains_and_follows_no_description(l3, tmp_path):
    flags = "--config.method=meta", "--config.steps=2", f"--workdir={tmp_path}/run"
    assert l3("train", *SMALL, *flags, "--json").json["method"] == "meta"
    (tmp_path / "table.csv").write_text("input,output\nab,b\ncd,\n")
    words = "infer", f"--model={tmp_path}/run", tmp_path / "table.csv"
    assert l3(*words, "--json").json["description"] is None
    assert l3(*words, "--description=the text").is_refusal("follows no description")


def test_eval_scores_whole_tasks_and_writes_their_first_wrong_rows(l3, tmp_path):
    noisy = {"examples": [*TASKS[1]["examples"], [["Fay", "x"], "?"]]}
    short = {"examples": TASKS[0]["examples"][:2]}
    data = write_tasks(tmp_path / "tasks.jsonl", [TASKS[1], noisy, short])
    done = l3("eval", "--model=edits", data, "--examples=2", f"--out={tmp_path}/a.jsonl", "--json")
    assert [done.json[name] for name in ("correct", "count", "rows", "examples")] == [1, 2, 7, 2]
    assert "left out 1 task" in done.err
    assert sum(band["rows"] for band in done.json["calibration"]) == 7
    _, wrong = map(json.loads, (tmp_path / "a.jsonl").read_text().splitlines())
    fields = "task", "input", "truth", "predicted", "correct"
    assert [wrong[name] for name in fields] == ["line 2", ["Fay", "x"], "?", "FAY", False]


def test_report_and_bench(l3, tmp_path, monkeypatch):
    marked = {"examples": [[f"<b>{name}", name] for name in NAMES]}
    data = write_tasks(tmp_path / "tasks.jsonl", [marked])
    assert l3("report", "edits", data, f"--out={tmp_path}/page.html").status == 0
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "&lt;b&gt;Ann Lee" in page and "2 of 2 rows are right" in page
    monkeypatch.setattr("launch.tasks.edits.answers._ROWS", 30)
    report = l3("bench", "--model=edits", data, "--json").json
    assert (report["tasks"], report["rows"]) == (1, 30)


@pytest.mark.parametrize(
    ("record", "phrase"),
    [
        ({"examples": [["a"]]}, "expected one object"),
        ({"examples": [["a", "b"]]}, "at least two rows"),
        ({"examples": [["a", "b"], [["a", "b"], "c"]]}, "same number of columns"),
        ({"examples": [["a", "b"], [1, "c"]]}, "an input is a string"),
    ],
)
def test_a_bad_task_is_refused_with_its_line(l3, tmp_path, record, phrase):
    data = write_tasks(tmp_path / "tasks.jsonl", [TASKS[0], record])
    assert l3("eval", "--model=edits", data).is_refusal("line 2", phrase)
