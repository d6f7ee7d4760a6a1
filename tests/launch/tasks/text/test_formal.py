"""`text/formal`, on the manual's example."""

import csv

import numpy as np
import pytest

from examples import arithmetic
from launch import UserError, configs
from launch.tasks.text import data
from launch.tasks.text.experiment import make_experiment
from launch.tasks.trees.flags import TrainingFlags
from tree_jax import to_nested

CONFIG = configs.with_values(configs.load("text/formal"), {"data.tree_column": "Tree"})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("arithmetic")
    arithmetic.write_splits(folder, train_rows=500, held_out_rows=10)
    return folder


def test_the_examples_labels_are_pythons_own(folder):
    for name in "train", "test":
        with (folder / f"{name}.csv").open() as file:
            assert all(eval(row["text"]) % 7 == int(row["label"]) for row in csv.DictReader(file))


def test_tokens_stay_as_they_are_and_a_column_gives_gold_trees(tmp_path):
    (tmp_path / "a.csv").write_text("text,label,tree\n( X<=-1 ),y,(X -LRB- (X X<=-1 -RRB-))\n")
    _, (example,) = data.load_split(str(tmp_path / "a.csv"), CONFIG, "test")
    assert to_nested(*example.texts, *example.trees) == ("(", ("X<=-1", ")"))
    (tmp_path / "a.csv").write_text("text,label,tree\n1 + 2,y,(X 1 2)\n")
    with pytest.raises(UserError, match="line 2: the tree's leaves are not the text's tokens"):
        data.load_split(str(tmp_path / "a.csv"), CONFIG, "test")


@pytest.mark.long
def test_the_grammar_is_sought_on_short_inputs_and_none_is_left_out(folder):
    experiment = make_experiment(
        configs.with_values(CONFIG, {"steps": 100}), TrainingFlags(data=str(folder))
    )

    def shapes(steps):
        batches = (
            experiment.batch.draw(np.random.default_rng(step), step, slice(None)) for step in steps
        )
        return {(kind, part.tokens.shape[-1]) for batch in batches for kind, part in batch.items()}

    longest = max(map(data.length_of, data.load_split(str(folder), CONFIG, "train")[1]))
    assert shapes(range(1, 20)) == {("sampled", 12), ("sampled", 20), ("rehearsed", 7)}
    assert shapes(range(80, 100)) == {
        ("sampled", longest),
        *(("rehearsed", n) for n in (7, 12, 20)),
    }


@pytest.mark.long
def test_a_formal_model_reads_lines_of_brackets_and_names_unknown_tokens(tree, folder, tmp_path):
    flags = f"--data={folder}", "--config.split_on_spaces=true", f"--workdir={tmp_path}/run"
    assert tree("train", "--config=text/smoke", *flags).status == 0
    (tmp_path / "lines.txt").write_text("( 1 + 2 )\n( 1+2 )\n")
    done = tree("parse", f"--model={tmp_path}/run", f"--file={tmp_path}/lines.txt", "--json")
    assert [result["text"] for result in done.json["results"]] == ["( 1 + 2 )", "( 1+2 )"]
    assert "never saw 1 of these tokens, such as '1+2'" in done.err
