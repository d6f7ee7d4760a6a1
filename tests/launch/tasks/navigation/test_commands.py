"""`l3` on navigation, as a user runs it."""

import gzip
import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from l3_jax.navigation.instructions import OFFSETS
from l3_jax.navigation.maps import CELLS, generate_maps
from launch import UserError, configs, load_model
from launch.tasks.navigation import data
from launch.tasks.registry import Registry

STORED = Path(__file__).parents[3] / "stored/v1"
SETTINGS = configs.load("navigation/smoke").data
GRIDS = generate_maps(np.random.default_rng(0), 12)


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


@pytest.fixture
def folder(tmp_path):
    """Ten maps for training and two for testing, whose instructions have a word of their own."""
    maps, instructions = [], []
    for number, grid in enumerate(GRIDS):
        split = "train" if number < 10 else "test"
        maps.append({"map": number, "split": split, "grid": grid.tolist()})
        for where, offset in OFFSETS.items():
            goal = np.argwhere(grid == CELLS.index("star"))[0] + offset
            if 0 <= goal.min() <= goal.max() < 10:
                text = f"{split} {where} the star"
                instructions += [{"map": number, "goal": goal.tolist(), "instruction": text}] * 2
    write_lines(tmp_path / "maps.jsonl", maps)
    write_lines(tmp_path / "my_instructions.jsonl", instructions)
    return tmp_path


def load(folder):
    return data.load_splits(str(folder), SETTINGS, ["train", "val", "test"], described=True)


def test_training_gets_neither_the_maps_nor_the_words_of_other_splits(folder):
    splits, notes = load(folder)
    assert notes == ["held out 1 maps for validation"]
    number = {np.rot90(grid, k).tobytes(): i for i, grid in enumerate(GRIDS) for k in range(4)}
    train, val, test = (
        {number[grid.tobytes()] for task in tasks for grid in task.grids}
        for tasks in splits.values()
    )
    assert test <= {10, 11}
    assert not train & (val | {10, 11})
    assert all(task.description == f"train {task.rule}" for task in splits["train"])


def test_maps_as_a_data_frame_packs_them(tmp_path):
    counts = "0", 0.0, "3", None
    maps = [
        {"map": number, "grid": GRIDS[0].tolist(), "split": None, "n_instructions": count}
        for number, count in enumerate(counts)
    ]
    text = "\n".join(map(json.dumps, maps))
    (tmp_path / "maps.jsonl.gz").write_bytes(gzip.compress(text.encode()))
    found = [(area.split, area.spare) for area in data.read_maps(tmp_path)]
    assert found == [("train", True), ("train", True), ("train", False), ("train", False)]


def test_a_folder_as_windows_saves_it_gives_the_same_tasks(folder):
    expected = data.fingerprint(load(folder)[0].values())
    for path in folder.iterdir():
        text = path.read_text().replace('"map"', '"Map"').replace("\n", "\r\n\r\n")
        path.write_bytes(text.strip().encode("utf-8-sig"))
    assert data.fingerprint(load(folder)[0].values()) == expected


@pytest.mark.parametrize(
    ("name", "record", "phrase"),
    [
        ("maps", {"map": 0, "grid": GRIDS[0].tolist()}, "line 13: an earlier map is named 0"),
        ("maps", {"map": "x", "grid": [[0, 1], [2]]}, "10 rows of 10 numbers"),
        ("maps", {"map": "x", "grid": [[0] * 10] * 10}, "one star, but has 0"),
        ("maps", {"map": "x", "splt": "test", "grid": GRIDS[0].tolist()}, "Did you mean split"),
        ("maps", {"map": 1.0, "grid": GRIDS[0].tolist()}, "an earlier map is named 1 too"),
        ("maps", {"map": None, "grid": GRIDS[0].tolist()}, "text or a whole number, not None"),
        ("maps", {"map": "x"}, "the field 'grid' is missing"),
        ("my_instructions", {"map": 99, "goal": [0, 0], "instruction": "a"}, "no map named 99"),
        ("my_instructions", {"map": 0, "goal": [0, 10], "instruction": "a"}, "from 0 to 9"),
        ("my_instructions", {"map": 0, "goal": [0, 0], "instruction": None}, "must be text"),
    ],
)
def test_a_wrong_line_is_named(folder, name, record, phrase):
    with (folder / f"{name}.jsonl").open("a") as file:
        json.dump(record, file)
    with pytest.raises(UserError, match=phrase):
        load(folder)


@pytest.mark.long
def test_train_export_and_draw_beside_a_baseline(l3, folder):
    train = "train", "--config=navigation/smoke", f"--data={folder}", "--json"
    final = l3(*train, f"--workdir={folder}/l3").json["scores"]["test"]
    assert l3(*train, f"--workdir={folder}/scratch", "--config.method=scratch").json["step"] == 0
    assert l3("export", f"--model={folder}/l3", f"--out={folder}/out").status == 0
    report = l3(
        *("eval", f"--model={folder}/out", f"--beside={folder}/scratch", f"--data={folder}"),
        *(f"--curves={folder}/curves.svg", f"--rollouts={folder}/rollouts.svg", "--json"),
        *(f"--out={folder}/rows.jsonl", "--config.eval_batch_size=2"),
    ).json
    assert report | final == report
    assert (report["count"], report["search_episodes"]) == (2, 8)
    (scratch,) = report["beside"]
    assert scratch["expert_reward"] == report["expert_reward"]
    assert scratch["tasks"][0]["description"] is None
    assert len(ElementTree.parse(folder / "curves.svg").findall(".//{*}polygon")) == 2
    assert len(ElementTree.parse(folder / "rollouts.svg").findall(".//{*}circle")) == 2
    rows = map(json.loads, (folder / "rows.jsonl").read_text().splitlines())
    assert all(
        row | task == row
        for row, task in zip(rows, report["tasks"] + scratch["tasks"], strict=True)
    )


@pytest.mark.long
def test_the_shipped_model_is_quick_and_nears_the_expert(l3, tmp_path):
    assert Registry().load_model("navigation").config == configs.load("navigation/quick")
    out = tmp_path / "rows.jsonl"
    few = "--config.data.val_tasks=4", "--config.fine_tuning.updates=2"
    report = l3("eval", "--model=navigation", "--split=val", *few, f"--out={out}", "--json").json
    rows = list(map(json.loads, out.read_text().splitlines()))
    assert sum(row["truth"] == row["predicted"] and row["correct"] for row in rows) >= 3
    assert report["search_episodes"] <= 300 < report["episodes"]
    assert report["reward"] > 0.9 * report["expert_reward"] > 2


@pytest.mark.parametrize("name", ["navigation_workdir", "navigation_exported"])
def test_format_1_still_opens(name):
    expected, model = (
        json.loads((STORED / "navigation_plan.json").read_text()),
        load_model(STORED / name),
    )
    agent, tokens = model.method.agent, model.vocabulary.encode([expected["description"]])[0]
    plan = agent.plan(
        model.params, agent.concept(model.params, tokens), np.array([expected["grid"]])
    )
    np.testing.assert_allclose(plan.logits[0, 4, 4], expected[name], atol=1e-4)


@pytest.mark.parametrize(
    ("words", "phrase"),
    [
        ("infer a.csv", "learns by acting"),
        ("eval --data=paper", "published only as pickles"),
        ("eval --data=gone", "gone: no such folder"),
        ("eval --curves=a.png", "an .svg file"),
        ("eval --beside=strings", "cannot stand beside"),
        ("eval --oracle=bayes", "does not apply"),
        ("eval --config.search.later_rounds=((0,1),)", "descriptions kept"),
    ],
)
def test_refusals(l3, words, phrase):
    command, *flags = words.split()
    assert l3(command, "--model=navigation", *flags).is_refusal(phrase)
