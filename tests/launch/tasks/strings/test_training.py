"""`l3 train`, `eval`, `export` and `bench`, end to end on the smoke preset."""

import csv
import json
import shutil

import jax
import numpy as np
import pytest

from launch import configs
from launch.runtime import devices
from launch.settings.flags import DataFlags
from launch.storage.checkpoints import Checkpoints
from launch.tasks.registry import Registry
from launch.tasks.strings.experiment import make_experiment
from launch.training.stepping import draw_batch

SMOKE = ("train", "--config=strings/smoke", "--json")


@pytest.fixture(scope="module")
def trained(tmp_path_factory, python):
    folder = tmp_path_factory.mktemp("runs") / "my run"
    done = python("-m", "launch.l3", *SMOKE, f"--workdir={folder}", devices=1)
    assert done.err.splitlines()[0] == "task strings, method l3, data generated, devices 1 x cpu"
    return folder, done.json


def losses(folder):
    rows = map(json.loads, (folder / "metrics.jsonl").read_text().splitlines())
    return [row["train/loss"] for row in rows if "train/loss" in row]


def forget_the_end(folder):
    """Leaves the workdir as a stop after step 10 would."""
    (folder / "results.json").unlink()
    shutil.rmtree(folder / "checkpoints/best")
    shutil.rmtree(folder / "checkpoints/latest/20")


def test_another_process_and_an_export_give_the_score_that_training_ended_with(
    l3, trained, tmp_path
):
    folder, results = trained
    assert losses(folder)[-1] < 0.9 * losses(folder)[0]
    assert l3("export", f"--model={folder}", f"--out={tmp_path}").status == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model.json", "model.safetensors"]
    jax.tree.map(
        np.testing.assert_array_equal,
        Registry().load_model(folder).params,
        Registry().load_model(tmp_path).params,
    )
    for model in folder, tmp_path:
        assert (
            results["scores"]["test"].items()
            <= l3("eval", f"--model={model}", "--json").json.items()
        )
    assert l3("export", "--model=strings", f"--out={tmp_path}").is_refusal("holds a model already")


@pytest.mark.long
def test_ten_steps_a_restart_and_ten_more_equal_twenty(l3, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "flags.txt").write_text(
        "--workdir=runs/my run\n"
        "--config.model.architecture=pointer\n--config.model.blank_rate=0.2\n"
        "--config.optimizer.name=muon\n--config.optimizer.decay_share=0.8\n"
    )
    folder = tmp_path / "runs/my run"
    first = l3(*SMOKE, "--flagfile=flags.txt").json
    state, curve = Checkpoints(folder / "checkpoints/best").restore().tree, losses(folder)
    forget_the_end(folder)
    second = l3(*SMOKE, "--flagfile=flags.txt")
    assert "resuming from step 10" in second.err
    assert (second.json["scores"], losses(folder)) == (first["scores"], curve)
    jax.tree.map(
        np.testing.assert_array_equal,
        Checkpoints(folder / "checkpoints/best").restore().tree,
        state,
    )
    assert l3(*SMOKE, "--flagfile=flags.txt", "--config.seed=1").is_refusal(
        "another config", "seed"
    )


@pytest.mark.long
def test_eight_devices_train_as_one_does_and_one_resumes_their_run(l3, python, trained, tmp_path):
    done = python("-m", "launch.l3", *SMOKE, f"--workdir={tmp_path}", devices=8)
    assert done.json["device"] == "8 x cpu"
    np.testing.assert_allclose(losses(tmp_path), losses(trained[0]), rtol=1e-3)
    forget_the_end(tmp_path)
    assert "resuming from step 10" in l3(*SMOKE, f"--workdir={tmp_path}").err
    np.testing.assert_allclose(losses(tmp_path), losses(trained[0]), rtol=1e-3)


@pytest.mark.long
def test_the_score_is_the_same_at_any_batch_size(l3):
    flags = ("--model=strings", "--hypotheses=2", "--config.data.test_tasks=101", "--json")
    first, *others = (
        l3("eval", *flags, f"--config.eval_batch_size={size}").json for size in (1, 64, 128)
    )
    assert (first["count"], others) == (101, [first, first])
    assert 50 < first["correct"] < 101


def test_eval_writes_each_tasks_answer(l3, tmp_path):
    pairs = [[word, word + "s"] for word in ("cat", "dog", "lemon", "tree")]
    tasks = [{"examples": [*pairs, ["hat", truth]], "rule": "=1"} for truth in ("hats", "007")]
    (path := tmp_path / "tasks.jsonl").write_text("\n".join(map(json.dumps, tasks)))
    flags = "eval", "--model=strings", f"--data={path}"
    assert l3(*flags, f"--out={tmp_path}/rows.csv", "--json").json["correct"] == 1
    header, *rows = csv.reader((tmp_path / "rows.csv").read_text().splitlines())
    assert header[:6] == ["task", "input", "truth", "predicted", "correct", "description"]
    assert [row[:5] for row in rows] == [
        ["1", "hat", "hats", "hats", "True"],
        ["2", "hat", "007", "hats", "False"],
    ]
    assert ("s" in rows[0][5].split(), rows[0][-1]) == (True, "'=1")
    assert l3(*flags, f"--out={path}").is_refusal("would overwrite the input")


@pytest.fixture
def greek(tmp_path):
    words = ["αβγ", "γα", "δδα", "βδ"]
    records = [
        {
            "examples": [[word, word.replace(old, new)] for word in words],
            "descriptions": [f"το {old} γίνεται {new}"],
        }
        for old in "αβγδ"
        for new in "χψω"
    ]
    del records[0]["descriptions"], records[1]["descriptions"]
    path = tmp_path / "greek.jsonl"
    path.write_text(
        "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records), "utf-8"
    )
    return path


@pytest.mark.long
def test_a_users_own_tasks_in_their_own_alphabet(l3, greek, tmp_path):
    done = l3(*SMOKE, f"--workdir={tmp_path}/run", f"--data={greek}")
    assert done.json["counts"] == {"train": 9, "val": 1}
    assert "left out 2 training tasks" in done.err
    assert Registry().load_model(tmp_path / "run").vocabulary == {
        "letters": list("αβγδχψω"),
        "words": ["γίνεται", "το"],
    }
    assert l3("eval", f"--model={tmp_path}/run", f"--data={greek}", "--json").json["count"] == 12
    assert l3("eval", "--model=strings", f"--data={greek}", "--oracle=description").is_refusal(
        "2 of the 12"
    )
    assert l3(
        *SMOKE, f"--workdir={tmp_path}/x", f"--data={greek}", "--config.language=regex"
    ).is_refusal('"rule"')


def test_identity_is_right_where_the_query_is_unchanged(l3, greek, tmp_path):
    assert l3(*SMOKE, f"--workdir={tmp_path}/run", "--config.method=identity").json["step"] == 0
    assert l3("export", f"--model={tmp_path}/run", f"--out={tmp_path}/out").status == 0
    # The query is βδ, which the rules for α and γ leave alone.
    assert (
        l3("eval", f"--model={tmp_path}/out", f"--data={greek}", "--json").json["accuracy"] == 0.5
    )


@pytest.mark.parametrize("method", ["meta", "meta_joint", "multitask"])
@pytest.mark.long
def test_baselines_train_and_fill_tables(l3, tmp_path, method):
    assert (
        l3(*SMOKE, f"--workdir={tmp_path}/run", f"--config.method={method}").json["method"]
        == method
    )
    (tmp_path / "table.csv").write_text("cat,cats\ndog,\n")
    flags = ("infer", f"--model={tmp_path}/run", tmp_path / "table.csv")
    found = l3(*flags, "--json").json
    assert (found["description"], found["predictions"][0]["input"]) == (None, "dog")
    assert l3(*flags, "--description=add s").is_refusal("follows no description")


@pytest.mark.long
def test_regular_expressions_as_the_language(l3, tmp_path):
    assert l3(*SMOKE, f"--workdir={tmp_path}", "--config.language=regex").status == 0
    assert Registry().load_model(tmp_path).vocabulary["words"] == sorted("()^$@.VC\\2")
    for oracle in "description", "engine":
        found = l3("eval", f"--model={tmp_path}", f"--oracle={oracle}", "--json").json
        assert (found["oracle"], found["count"]) == (oracle, 8)


def test_the_true_description_is_followed_even_against_the_examples(l3, tmp_path):
    examples = [[word, word] for word in ("tree", "lemon", "enter")] + [["pen", "pxn"]]
    (tmp_path / "task.jsonl").write_text(
        json.dumps({"examples": examples, "descriptions": ["replace e with x"]})
    )
    flags = ("eval", "--model=strings", f"--data={tmp_path}/task.jsonl", "--json")
    assert (l3(*flags).json["accuracy"], l3(*flags, "--oracle=description").json["accuracy"]) == (
        0,
        1,
    )


@pytest.mark.long
def test_bench_reports_each_row(l3, trained):
    report = l3(
        "bench", f"--model={trained[0]}", "--config=strings/smoke", "--repeats=2", "--json"
    ).json
    rows = (
        "search_seconds_per_task",
        "infer_command_seconds",
        "hypotheses_per_second",
        "train_step_seconds",
    )
    assert all(0 < report[row] < float("inf") for row in rows)


@pytest.mark.parametrize(
    ("width", "count", "accelerator", "is_packed"),
    [(128, 1, False, True), (127, 1, False, False), (256, 2, False, False), (256, 1, True, False)],
)
@pytest.mark.long
def test_only_wide_grus_on_one_cpu_are_packed(monkeypatch, width, count, accelerator, is_packed):
    monkeypatch.setattr(jax, "device_count", lambda: count)
    monkeypatch.setattr(devices, "is_accelerator", lambda: accelerator)
    config, key = configs.load("strings/smoke"), jax.random.key(0)
    config.model.width = width
    experiment = make_experiment(config, DataFlags(data="generated"))
    state, batch = jax.eval_shape(experiment.init, key), draw_batch(experiment, 0, 1)

    program = str(jax.make_jaxpr(experiment.update)(state, batch, key))

    assert ("optimization_barrier" in program) == is_packed
