"""examples/sequences.py, a domain made of the public API alone."""

import ast
import json
import re
import runpy
from pathlib import Path

import jax
import numpy as np
import pytest
from ml_collections import ConfigDict

import l3_jax
import launch

PATH = Path(__file__).parent.parent / "examples" / "sequences.py"
EXAMPLE = runpy.run_path(str(PATH))


def run(*words):
    return launch.run_task("sequences", EXAMPLE["PRESETS"], EXAMPLE["make_experiment"], words)


def test_it_imports_only_what_is_exported():
    imports = [n for n in ast.walk(ast.parse(PATH.read_text("utf-8"))) if type(n) is ast.ImportFrom]
    ours = [node for node in imports if node.module.startswith(("l3_jax", "launch"))]
    exported = {"l3_jax": l3_jax.__all__, "launch": launch.__all__}
    assert [node.module for node in ours] == list(exported)
    assert all(alias.name in exported[node.module] for node in ours for alias in node.names)


def test_sequences_follow_their_rule():
    rule = "if even add 3 else double"
    episodes = EXAMPLE["draw_episodes"](np.random.default_rng(0), [rule], 5)
    digits = np.concatenate([episodes.examples, episodes.queries], 1)
    before = digits[..., :-1]
    assert (digits[..., 1:] == np.where(before % 2, 2 * before, before + 3) % 10).all()
    assert EXAMPLE["decode"](episodes.description[0]) == rule


@pytest.mark.long
def test_it_learns_prints_descriptions_and_evaluates_again(tmp_path, capsys):
    sizes = "--config.steps=300", "--config.width=24", "--config.hypotheses=8"
    assert run("train", "--config=sequences/quick", f"--workdir={tmp_path}", *sizes) == 0
    assert "test: found 'if " in capsys.readouterr().err
    assert run("eval", f"--model={tmp_path}", "--json") == 0
    assert json.loads(capsys.readouterr().out)["accuracy"] > 0.1  # guessing gets about 0.001


@pytest.mark.parametrize(
    ("method", "layers"),
    [
        ("meta", {"steps", "summary", "follower"}),
        ("meta_joint", {"steps", "summary", "follower", "words", "writer"}),
        ("multitask", {"task_vectors", "follower"}),
    ],
)
def test_each_baseline_has_its_layers_and_takes_a_step(method, layers):
    config = ConfigDict(EXAMPLE["PRESETS"]["quick"] | {"method": method, "batch_size": 2})
    experiment, key = EXAMPLE["make_experiment"](config, "generated"), jax.random.key(0)
    state = jax.eval_shape(experiment.init, key)
    batch = experiment.batch(np.random.default_rng(0))
    _, losses = jax.eval_shape(experiment.update, state, batch, key)
    assert set(state["params"]) == layers
    assert ("description_loss" in losses) == (method == "meta_joint")


@pytest.mark.long
def test_the_example_in_its_page_runs():
    page = (PATH.parent.parent / "docs" / "new-domain.md").read_text("utf-8")
    (code,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec(code, {})


def test_an_unknown_method_is_refused(tmp_path, capsys):
    assert (
        run("train", "--config=sequences/quick", f"--workdir={tmp_path}", "--config.method=x") == 2
    )
    assert "one of l3, meta" in capsys.readouterr().err
