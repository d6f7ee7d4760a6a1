"""examples/sequences.py, a domain made of the public API alone."""

import ast
import functools
import re
import runpy
from pathlib import Path

import numpy as np
import pytest

import l3_jax
import launch
from tests.conftest import run_here

PATH = Path(__file__).parent.parent / "examples" / "sequences.py"
EXAMPLE = runpy.run_path(str(PATH))


def run(*words):
    return launch.run_task("sequences", EXAMPLE["PRESETS"], EXAMPLE["DOMAIN"], words)


def test_it_imports_only_what_is_exported():
    imports = [n for n in ast.walk(ast.parse(PATH.read_text("utf-8"))) if type(n) is ast.ImportFrom]
    ours = [node for node in imports if node.module.startswith(("l3_jax", "launch"))]
    exported = {"l3_jax": l3_jax.__all__, "launch": launch.__all__}
    assert [node.module for node in ours] == list(exported)
    assert all(alias.name in exported[node.module] for node in ours for alias in node.names)


def test_tasks_follow_their_rule_which_is_in_one_split_alone():
    splits = EXAMPLE["make_tasks"](None, "generated")
    rules = [{task.descriptions for task in tasks} for tasks in splits.values()]
    assert sum(map(len, rules)) == len(set.union(*rules)) == 2 * 12 * 11
    tasks = (task for tasks in splits.values() for task in tasks)
    task = next(task for task in tasks if task.descriptions == ("if even add 3 else double",))
    before, after = np.array(
        [[text.split() for text in pair] for pair in task.pairs], int
    ).swapaxes(0, 1)
    assert (after == np.where(before % 2, 2 * before, before + 3) % 10).all()


@pytest.mark.long
def test_it_has_every_command_and_loads_from_python(tmp_path, capsys):
    command = functools.partial(run_here, lambda words: run(*words), capsys)
    train = "train", "--config=sequences/quick", f"--workdir={tmp_path}/run", "--json"
    scores = command(*train, "--config.steps=400", "--config.eval_every=400").json["scores"]["test"]
    assert scores["interval"][0] > 0.2  # guessing gets 0.0001
    assert command("export", f"--model={tmp_path}/run", f"--out={tmp_path}/model").status == 0

    evaluate = "eval", f"--model={tmp_path}/model", "--json"
    assert command(*evaluate).json["outcomes"] == scores["outcomes"]
    assert command(*evaluate, "--hypotheses=1").json["accuracy"] < scores["accuracy"]
    assert command(*evaluate, "--oracle=description").json["hypotheses"] is None
    assert command(*evaluate, "--config.width=3").is_refusal("fixed by training")

    rule, table = "if even add 3 else double", tmp_path / "table.csv"
    table.write_text("input,output\n0 1 2 3,3 2 5 6\n4 5 6 7,7 0 9 4\n8 9 0 0,1 8 3 3\n3 2 1 0,\n")
    found = command("infer", f"--model={tmp_path}/model", table, "--json").json
    assert found["description"].startswith("if ") and found["alternatives"]
    model = launch.load_model(tmp_path / "model", EXAMPLE["DOMAIN"])
    again = model.infer([], ["3 2 1 0"], description=found["description"])
    assert again.outputs == [found["predictions"][0]["output"]]
    assert model.infer([], ["1 1 1 1"], description=f"{rule} twice").unknown_words == ["twice"]
    table.write_text("input,output\n0 1 2 3,3 2 5 6\n1 2 x 4,\n")
    assert command("infer", f"--model={tmp_path}/model", table).is_refusal("line 3", "1 2 x 4")

    assert command("report", tmp_path / "run", f"--out={tmp_path}/page.html").status == 0
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "Descriptions, best first" in page and "on 256" in page


@pytest.mark.long
@pytest.mark.parametrize(
    ("method", "layers"),
    [
        ("meta", {"steps", "summary", "follower"}),
        ("meta_joint", {"steps", "summary", "follower", "words", "writer"}),
        ("multitask", {"task_vectors", "follower"}),
    ],
)
def test_each_baseline_trains_its_own_layers(tmp_path, capsys, method, layers):
    settings = f"--config.method={method}", "--config.steps=2", "--config.multitask.fit_steps=2"
    assert run("train", "--config=sequences/quick", f"--workdir={tmp_path}", *settings) == 0
    assert set(launch.load_model(tmp_path).params) == layers
    assert run("eval", f"--model={tmp_path}", "--oracle=description") == 2
    assert "needs an l3 model" in capsys.readouterr().err


@pytest.mark.long
def test_the_example_in_its_page_runs():
    page = (PATH.parent.parent / "docs/guides/new-domain.md").read_text("utf-8")
    (code,) = [
        code for code in re.findall(r"```python\n(.*?)```", page, re.DOTALL) if "assert" in code
    ]
    exec(code, {})


@pytest.mark.long
def test_a_proposer_from_outside_gives_plain_text():
    describe = runpy.run_path(str(PATH.with_name("outside_proposer.py")))["describe"]
    prompts = []

    def language_model(prompt):
        prompts.append(prompt)
        return "1. Double every vowel\n\n2. Replace every e with x.\n- remove the last letter"

    found = describe([("lemon", "lxmon"), ("tree", "trxx")], ["pebble"], language_model)
    assert "lemon -> lxmon" in prompts[0]
    assert (found.description, found.outputs) == ("Replace every e with x", ["pxbblx"])
    assert len(found.alternatives) == 2  # so the model drew none of its own


def test_an_unknown_method_is_refused(tmp_path, capsys):
    assert (
        run("train", "--config=sequences/quick", f"--workdir={tmp_path}", "--config.method=x") == 2
    )
    assert "one of l3, meta" in capsys.readouterr().err
