"""`latent-tree`, as a user runs it."""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import jax
import numpy as np
import pytest

from launch import configs, load_model
from launch.storage.checkpoints import Checkpoints
from launch.tasks.listops.experiment import make_experiment
from launch.tasks.registry import Registry
from launch.tasks.trees.flags import TrainingFlags
from tree_jax import from_nested
from tree_jax.tasks.listops import generate
from tree_jax.tasks.listops.expressions import words

STORED = Path(__file__).parents[3] / "stored" / "v1"


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    """101 short rows, which need only one shape."""
    path = tmp_path_factory.mktemp("rows") / "rows.tsv"
    examples = generate(101, seed=5, longest=16)
    path.write_text("".join(f"{label}\t{' '.join(words(tokens))}\n" for tokens, label in examples))
    return path


@pytest.fixture(scope="module")
def train(rows):
    return (
        *("train", "--config=listops/smoke", f"--test_data={rows}", "--json"),
        *("--config.estimator.baseline=moving_average", "--config.schedule.halve_patience=1"),
        *("--config.rehearsal.start=0.7", "--config.rehearsal.windows=((1,16),)"),
        *("--config.rehearsal.sampled_windows=((1,16),)", "--config.eval_every=2"),
    )


@pytest.fixture(scope="module")
def trained(train, tmp_path_factory):
    from launch.tree import main

    folder = tmp_path_factory.mktemp("runs") / "my run"
    assert main([*train, f"--workdir={folder}"]) == 0
    return folder


def final_state(folder):
    return jax.device_get(Checkpoints(folder / "checkpoints/latest").restore().tree)


def test_ten_steps_a_restart_and_ten_more_equal_twenty(tree, train, trained, tmp_path, monkeypatch):
    save = Checkpoints.save

    def save_and_stop(self, step, state, notes):
        save(self, step, state, notes)
        if "wall_time" in notes and step == 10:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Checkpoints, "save", save_and_stop)
        assert tree(*train, f"--workdir={tmp_path}").status == 130
    assert "resuming from step 10" in tree(*train, f"--workdir={tmp_path}").err
    jax.tree.map(np.testing.assert_array_equal, final_state(tmp_path), final_state(trained))
    assert final_state(trained)["plateau"]["rate_scale"] < 1
    assert "train/greedy_loss" in (trained / "metrics.jsonl").read_text()


@pytest.mark.long
def test_four_devices_train_as_one_does(python, train, trained, tmp_path):
    assert "4 x cpu" in python("-m", "launch.tree", *train, f"--workdir={tmp_path}", devices=4).err
    jax.tree.map(
        lambda many, one: np.testing.assert_allclose(many, one, atol=1e-4),
        *(final_state(folder)["params"] for folder in (tmp_path, trained)),
    )


def test_an_export_gives_the_final_score_at_any_batch_size(tree, trained, rows, tmp_path):
    final = json.loads((trained / "results.json").read_text())["scores"]["test"]
    assert final["count"] == 101
    assert tree("export", f"--model={trained}", f"--out={tmp_path}").status == 0
    for model, size in (trained, 1), (tmp_path, 64), (tmp_path, 128):
        done = tree(
            "eval",
            f"--model={model}",
            f"--data={rows}",
            f"--config.eval_batch_size={size}",
            "--json",
        )
        assert (done.json | final, done.err) == (done.json, "")
    assert "is not the test set" in tree("eval", "--model=listops", f"--data={rows}").err


def test_an_unfinished_run_does_not_deny_its_own_test_set(tree, trained, rows, tmp_path):
    unfinished = shutil.copytree(trained, tmp_path / "run")
    (unfinished / "results.json").unlink()
    done = tree("eval", f"--model={unfinished}", f"--data={rows}")
    assert (done.status, "is not the test set" in done.err) == (0, False)
    assert "has no test score" in done.err


@pytest.mark.parametrize("name", ["listops_workdir", "listops_exported"])
def test_format_1_still_opens(name):
    expected = json.loads((STORED / "listops_parse.json").read_text())["results"][0]
    found = load_model(STORED / name).parse(expected["text"])
    assert (found.label, json.loads(json.dumps(found.tree))) == (
        expected["label"],
        expected["tree"],
    )
    assert found.probability == pytest.approx(expected["probability"], abs=1e-5)


def test_answers_are_written_for_each_input(tree, tmp_path):
    (tmp_path / "in.tsv").write_text("2\t[MAX 1 2 ]\n5\t[MIN 3 4 ]\n")
    assert tree("parse", f"--file={tmp_path}/in.tsv", f"--out={tmp_path}/a.tsv").status == 0
    assert tree("eval", f"--data={tmp_path}/in.tsv", f"--out={tmp_path}/b.tsv").status == 0
    parsed, scored = (
        [line.split("\t")[:3] for line in (tmp_path / name).read_text().splitlines()]
        for name in ("a.tsv", "b.tsv")
    )
    assert parsed[::2] == [["label", "expression", "predicted"], ["5", "[MIN 3 4 ]", "3"]]
    assert scored[::2] == [["text", "truth", "predicted"], ["[MIN 3 4 ]", "5", "3"]]


def test_the_curriculum_has_few_shapes_and_switches_when_told():
    sizes = {"data.train_size": 2000, "data.val_size": 10, "data.extra_train_size": 0}
    config = configs.with_values(configs.load("listops/quick"), {**sizes, "steps": 100})
    draw = make_experiment(config, TrainingFlags(data="generated")).batch.draw

    def shapes(steps):
        batches = (draw(np.random.default_rng(step), step, slice(None)) for step in steps)
        return {(kind, part.tokens.shape[-1]) for batch in batches for kind, part in batch.items()}

    switch, later = int(100 * config.rehearsal.start), config.rehearsal
    assert shapes(range(1, switch + 1)) == {
        *(("sampled", n) for _, n in config.batches.windows),
        *(("rehearsed", n) for _, n in later.first_windows),
    }
    assert shapes(range(switch + 1, 101)) == {
        *(("sampled", n) for _, n in later.sampled_windows),
        *(("rehearsed", n) for _, n in later.windows),
    }


@pytest.mark.long
def test_bench_reports_each_row(tree):
    flags = "--config=listops/smoke", "--train_lengths=", "--parse_lengths=5", "--repeats=1"
    parse, train = tree("bench", *flags, "--rival_lengths=", "--json").json["results"]
    assert (parse["work"], train["work"], train["direct_seconds"]) == ("parse", "train", None)
    assert parse["seconds_per_token"] == pytest.approx(parse["seconds"] / 40)
    assert parse["direct_seconds"] > 0
    assert train["bytes_per_token"] > parse["bytes_per_token"] > 0


def test_the_shipped_model_answers_and_draws(tree, tmp_path):
    texts = "[MAX 1 [MIN 2 3 ] 9 ]", "[MAX 1 [MIN 2 3 9 ] ]", "[min 4 7]", "7"
    results = tree("parse", *texts, "--json", f"--svg={tmp_path / 'trees.svg'}").json["results"]
    assert [(result["text"], result["label"]) for result in results] == list(
        zip(texts, (9, 2, 4, 7), strict=True)
    )
    assert from_nested(results[2]["tree"])[0] == ["[MIN", "4", "7", "]"]
    assert len(ElementTree.parse(tmp_path / "trees.svg").findall(".//{*}path")) == 4
    assert tree("parse", texts[0]).out.startswith("Answer: 9 (probability")


def test_the_shipped_model_has_learned_the_grammar(tree):
    scores = tree("eval", "--lengths=300-500", "--count=100", "--json").json
    assert scores["by_length"]["300-500"]["count"] == 100
    assert scores["accuracy"] > 0.95
    assert scores["operator_spans"] > 0.99


@pytest.mark.long
def test_the_shipped_model_answers_wide_lists_and_lone_arguments(tree):
    flags = "--lengths=50-64", "--arguments=15", "--depth=3", "--count=100"
    scores = tree("eval", *flags, "--json").json
    assert scores["accuracy"] > 0.9
    assert max(map(int, scores["by_arguments"]["MED"])) == 15
    assert "\narguments     MIN     MAX     MED      SM\n" in tree("eval", *flags).out
    nested = [f"{'[MED [SM [MIN [MAX ' * 5}{digit}{' ]' * 20}" for digit in range(10)]
    assert load_model("listops").parse_all(nested).labels == list(range(10))


def test_the_deepest_input_within_the_limit(tree):
    done = tree("parse", "[SM " + "1 " * 4094 + "]", "--json")
    assert (done.status, done.out.count('"1"')) == (0, 4094)


@pytest.mark.parametrize(
    ("words", "phrase"),
    [
        (["parse"], "give an expression"),
        (["parse", ""], "input 1: the text is empty"),
        (["parse", "7", "[FOO 1 ]"], "input 2: character 1"),
        (["parse", "7", "--model=strings"], "use `l3`"),
        (["parse", "7", "--model=nothing"], "one of: cogs, english, listops"),
        (["eval", "--lengths=5-3", "--model=is never opened"], "shortest first"),
        (["eval", "--lengths=900"], "windows such as"),
        (["eval", "--lengths=9000-9100"], "from 1 to 4096"),
        (["eval", "--arguments=10"], "--lengths; give that too"),
        (["eval", "--lengths=50-90", "--arguments=9-3"], "--arguments must be the most"),
        (["eval", "--lengths=50-90", "--depth=1", "--model=is never opened"], "from 2 to 100"),
        (["eval", "--config.parser.width=3"], "fixed by training"),
        (["bench", "--config=strings/smoke"], "use `l3`"),
        (["bench", "--config.batches.windows=((9,2),)"], "(shortest, longest)"),
    ],
)
def test_refusals(tree, words, phrase):
    assert tree(*words).is_refusal(phrase)


def test_each_command_keeps_to_its_own_tasks(tree, l3):
    tasks = {name.split("/")[0] for name in tree("configs", "--json").json}
    on_text = {"grammar", "sst2", "sst5", "snli", "multinli", "terms", "text"}
    assert tasks == {"listops", "logic", *on_text}
    assert l3("eval", "--model=listops").is_refusal("use `latent-tree`")


def test_the_shipped_model_is_the_wide_preset():
    shipped = Registry().load_model("listops").config
    assert shipped == configs.with_values(configs.load("listops/wide"), {"seed": shipped.seed})


def test_help_imports_no_jax_and_the_core_imports_no_shell(python):
    def imported(*words):
        lines = python("-X", "importtime", *words).err.splitlines()
        return {line.split("|")[-1].strip() for line in lines}

    assert {"absl", "jax"} & imported("-m", "launch.tree", "--help") == {"absl"}
    assert {"jax", "launch", "l3_jax"} & imported("-c", "import tree_jax.tasks.listops") == {"jax"}
