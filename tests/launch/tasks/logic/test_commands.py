"""`latent-tree` on logic, as a user runs it."""

import csv
from xml.etree import ElementTree

import jax
import numpy as np
import pytest

from launch import configs, load_model
from launch.tasks.logic.experiment import make_experiment
from launch.tasks.registry import Registry
from launch.tasks.trees.flags import TrainingFlags
from tree_jax import from_nested

CONJUNCTION = "( a ( and b ) )"


@pytest.mark.long
def test_the_shipped_model_relates_two_formulas_and_draws_both_trees(tree, tmp_path):
    texts = CONJUNCTION, "a", "(not (a (or b)))\t((not a) (and (not b)))"
    done = tree("parse", *texts, "--model=logic", "--json", f"--svg={tmp_path}/trees.svg")
    first, second = done.json["results"]
    assert (first["label"], first["second_tree"], second["label"]) == ("<", "a", "=")
    assert from_nested(first["tree"])[0] == CONJUNCTION.split()
    assert len(ElementTree.parse(tmp_path / "trees.svg").findall(".//{*}path")) == 4
    assert load_model("logic").parse("a", "( not a )").label == "^"
    with pytest.raises(ValueError, match=r"inputs\[1\]: this model reads 2 text"):
        load_model("logic").parse_all([("a", "b"), "ab"])


@pytest.mark.parametrize(
    ("formula", "kind"),
    [("( a ( or ( not a ) ) )", "true"), ("( ( a ( and b ) ) ( and ( not b ) ) )", "false")],
)
def test_a_formula_that_always_or_never_holds_gets_no_answer(tree, tmp_path, formula, kind):
    assert tree("parse", "--model=logic", formula, "b").is_refusal("left", f"always {kind}")
    (tmp_path / "in.csv").write_text(f"a,b\nb,{formula}\n")
    done = tree("parse", "--model=logic", f"--file={tmp_path}/in.csv")
    assert done.is_refusal("line 2: right formula", f"always {kind}")
    with pytest.raises(ValueError, match=f"always {kind}"):
        load_model("logic").parse("b", formula)


@pytest.mark.long
def test_a_file_with_no_relations_is_written_back_with_them(tree, tmp_path):
    (tmp_path / "in.csv").write_text(f"a,{CONJUNCTION}\na,b\n")
    flags = f"--file={tmp_path}/in.csv", f"--out={tmp_path}/out.csv"
    assert tree("parse", "--model=logic", *flags).status == 0
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        assert [row["predicted"] for row in csv.DictReader(file)] == [">", "#"]


@pytest.mark.long
def test_the_shipped_model_is_the_quick_preset_and_has_learned_the_grammar(tree):
    assert Registry().load_model("logic").config == configs.load("logic/quick")
    scores = tree("eval", "--model=logic", "--config.data.test_size=50", "--json").json
    assert list(scores["by_operators"]) == ["7", "8", "9", "10", "11", "12+"]
    assert (scores["accuracy"] > 0.92, scores["subformulas"] > 0.95) == (True, True)


@pytest.mark.long
@pytest.mark.parametrize("method", ["cooperative", "gold"])
def test_a_run_exports_scores_and_reports(tree, tmp_path, method):
    flags = "--config=logic/smoke", f"--workdir={tmp_path}/run", f"--config.method={method}"
    final = tree("train", *flags, "--json").json["scores"]["test"]
    assert tree("export", f"--model={tmp_path}/run", f"--out={tmp_path}/model").status == 0
    scores = tree("eval", f"--model={tmp_path}/model", "--json").json
    assert (scores | final, final["count"]) == (scores, 6)
    assert (scores["subformulas"] == 1) == (method == "gold")
    assert tree("report", f"{tmp_path}/run", f"--out={tmp_path}/page.html").status == 0


@pytest.mark.long
def test_hosts_draw_parts_of_one_batch_and_the_symmetries_can_be_turned_off():
    def draw(symmetries, share=slice(None)):
        config = configs.with_values(configs.load("logic/smoke"), {"data.symmetries": symmetries})
        return make_experiment(config, TrainingFlags(data="generated")).batch.draw(
            np.random.default_rng(0), 1, share
        )

    whole = draw(True)
    joined = jax.tree.map(
        lambda *parts: np.concatenate(parts), draw(True, slice(0, 2)), draw(True, slice(2, 8))
    )
    jax.tree.map(np.testing.assert_array_equal, joined, whole)
    assert (whole["sampled"].tokens != draw(False)["sampled"].tokens).any()


@pytest.mark.parametrize(
    ("words", "phrase"),
    [
        ([], "give two formulas"),
        (["a"], "this model reads pairs"),
        (["a", "a and b"], "input 1: right formula: character 3"),
        (["a", "b", "--beam=0"], "--beam must be from 1 to 100"),
    ],
)
def test_refusals(tree, words, phrase):
    assert tree("parse", "--model=logic", *words).is_refusal(phrase)
