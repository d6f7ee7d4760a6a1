"""`--init_from`."""

import dataclasses
import json
import shutil
from pathlib import Path

import jax
import numpy as np
import pytest
from flax.traverse_util import flatten_dict

from l3_jax.strings.vocabulary import Vocabulary as Letters
from l3_jax.words import Vocabulary as Words
from launch import configs
from launch.storage.models import StoredModel
from launch.tasks.navigation import model as navigation
from launch.tasks.registry import Registry
from launch.tasks.shapes import model as shapes
from launch.tasks.strings import model as strings
from launch.tasks.text import model as text
from launch.tasks.trees.methods import make_classifier
from launch.training import warm_start
from launch.training.experiment import Experiment

STORED = Path(__file__).parents[2] / "stored/v1"
VOCABULARY = {
    **{"letters": ["a", "b"], "words": ["x", "y"], "labels": ["no", "yes"]},
    **{"trained_words": 2, "vector_size": 0, "features": (6, 261)},
}


def shapes_of(config, names):
    """Those of the weights of a model with this vocabulary."""
    words = tuple(names["words"])
    if config.task == "strings":
        vocabulary = Letters(tuple(names["letters"]), words, config.language)
        init = strings.make_method(config, vocabulary).init
    elif config.task == "shapes":
        method = shapes.make_method(config, Words(words))
        init = lambda key: method.init(key, jax.numpy.zeros(names["features"]), 1)  # noqa: E731
    elif config.task == "navigation":
        init = navigation.make_agent(config, 2 + len(words)).init
    else:
        init = make_classifier(config, text.make_frame(config, names)).init
    return jax.eval_shape(init, jax.random.key(0))


@pytest.mark.parametrize(
    ("preset", "facts"),
    [
        *(("strings/smoke", {}), ("strings/quick", {}), ("shapes/smoke", {})),
        *(("navigation/smoke", {}), ("text/smoke", {}), ("text/smoke", {"vector_size": 3})),
    ],
)
def test_named_rows_cover_every_axis_that_grows_with_the_vocabulary(preset, facts):
    config = configs.load(preset)
    task = Registry().task_of(config)
    small = VOCABULARY | facts
    large = small | {name: [*small[name], name] for name in ("letters", "words", "labels")}
    large["trained_words"] = 3
    before, after = (flatten_dict(shapes_of(config, names), sep="/") for names in (small, large))
    grown = {
        (path, axis, size)
        for path in after
        for axis, size in enumerate(after[path].shape)
        if size != before[path].shape[axis]
    }
    declared = {
        (path, axis, len(rows.names) * (5 if path in rows.repeated_in else 1))
        for rows in task.model.named_rows(large)
        for path, axis in rows.axes.items()
        if path in after
    }
    assert grown == declared != set()


def test_rows_follow_their_names_and_new_vectors_join_the_old_ones_basis():
    vectors = np.random.default_rng(0).normal(size=(7, 2)).astype(np.float32)
    turned = vectors @ np.float32([[0, 2], [-1, 0]]) + 3
    old = {"composer": {"head": {"bias": np.float32([1, 2])}}, "vectors": vectors[:6]}
    config = configs.load("text/smoke")
    known = {"words": list("abcde"), "labels": ["no", "yes"]}
    experiment = Experiment(
        lambda key: {"params": {"composer": {"head": {"bias": jax.numpy.full(3, 9.0)}}}},
        *(None, None, None, 1, {}, ""),
        vocabulary={"words": list("fabcde"), "labels": ["maybe", "yes", "no"]},
        given_params={"vectors": turned[[0, 6, 1, 2, 3, 4, 5]]},
    )
    model, task = (
        StoredModel("m", None, config, old, known, "", "", "", 0, {}),
        Registry().task_of(config),
    )
    given = warm_start.starting_from(model, experiment, task, config).given_params
    assert given["composer"]["head"]["bias"].tolist() == [9, 2, 1]
    np.testing.assert_allclose(given["vectors"], vectors[[0, 6, 1, 2, 3, 4, 5]], atol=1e-5)
    wider = dataclasses.replace(experiment, given_params={"vectors": np.zeros((7, 3))})
    with pytest.raises(Exception, match=r"vectors has the shape \(6, 2\), and \(7, 3\) is"):
        warm_start.starting_from(model, wider, task, config)


@pytest.mark.long
def test_a_new_run_knows_what_the_model_knew_and_resumes_without_it(l3, tmp_path):
    model = shutil.copytree(STORED / "exported", tmp_path / "model")
    task = {"examples": [["Ac", "Ad"], ["c", "d"]], "descriptions": ["c turns d"]}
    lines = [json.dumps(task | {"split": split}) for split in ("train", "val")]
    (tmp_path / "new.jsonl").write_text("\n".join(lines))
    flags = (
        *("train", f"--config={STORED}/exported/model.json", f"--data={tmp_path}/new.jsonl"),
        *(f"--workdir={tmp_path}/run", "--config.steps=0"),
    )
    misfit = l3(*flags, f"--init_from={model}", "--config.model.width=16")
    assert misfit.is_refusal("has the shape", "trained with --config.model.width=8")
    assert l3(*flags, "--init_from=shapes").is_refusal("a shapes model cannot start a strings run")

    done = l3(*flags, f"--init_from={model}")
    assert "letters: 4 kept, 3 new, 0 dropped" in done.err
    (tmp_path / "pairs.csv").write_text("ba,\n")
    rule = "--description=b becomes y"
    found = l3("infer", f"--model={tmp_path}/run", tmp_path / "pairs.csv", rule, "--json").json
    assert found["predictions"] == [{"input": "ba", "output": "ya"}]

    shutil.rmtree(model)
    assert "finished already" in l3(*flags).err
    assert l3(*flags, "--init_from=strings").is_refusal(f"started from {model}")
