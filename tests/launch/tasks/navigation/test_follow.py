"""`l3 infer` on navigation."""

import dataclasses
import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pytest

from l3_jax.navigation import World, best_actions, follow
from launch import UserError, load_model
from launch.tasks.navigation.map_file import read_map

MAP = Path(__file__).parents[4] / "examples/map.txt"
ROWS = [line.split() for line in MAP.read_text().splitlines()]
GRID = read_map(MAP)
MOVES = {"up": (-1, 0), "left": (0, -1), "down": (1, 0), "right": (0, 1)}


def test_the_shipped_model_walks_round_the_water_and_names_unknown_words(l3, tmp_path):
    flags = "--description=Reach the cell above the <shiny> star.", "--start=0,0"
    found = l3("infer", "--model=navigation", MAP, *flags, f"--svg={tmp_path}/a.svg", "--json").json
    assert (found["dug"], found["unknown_words"]) == ([1, 7], ["<shiny>"])
    assert found["path"][0] == [0, 0] and all(ROWS[r][c] != "~" for r, c in found["path"])
    steps = np.diff(found["path"], axis=0).tolist()
    assert [list(MOVES[action]) for action in found["actions"][:-1]] == steps
    assert "<shiny>" in "".join(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())
    shown = l3("infer", "--model=navigation", MAP, *flags).out
    assert "does not know: <shiny>" in shown and "digs at row 1, column 7" in shown
    assert shown.splitlines()[-9].split()[1 + 7] == "X"


def test_a_landmark_that_is_not_on_the_map_is_pointed_out(l3, tmp_path):
    (path := tmp_path / "map.txt").write_text(MAP.read_text().replace("star", "."))
    done = l3("infer", "--model=navigation", path, "--description=reach the cell above the star")
    assert done.status == 0 and "the map has 0 of the star" in done.err


def test_with_no_way_across_it_gives_up_as_the_expert_does_or_never_digs():
    lake = np.ones((10, 10), int)
    lake[0, 0], lake[9, 9] = 0, 2
    model = load_model("navigation")
    assert follow(model, lake, "reach the cell above the star").actions == ["dig"]
    assert best_actions(World(lake, np.array([8, 9])))[0, 0, 0, -1]
    policy = {**model.params["policy"], "biases": np.array([0, 0, 0, 0, -1e3]).reshape(5, 1, 1)}
    restless = dataclasses.replace(model, params={**model.params, "policy": policy})
    walk = follow(restless, lake, "reach the cell above the star")
    assert (walk.path[0], walk.dug, len(walk.path)) == ((0, 0), None, len(walk.actions) + 1)
    for description, start, phrase in ("zork", None, "none of these"), ("star", (0, 10), "start"):
        with pytest.raises(ValueError, match=phrase):
            follow(model, lake, description, start=start)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffsep=;\r\n" + "\r\n".join(";".join(row).upper() for row in ROWS) + "\r\n;;;\r\n",
        "\n".join(",".join(f'"{cell}.0"' for cell in row) for row in GRID),
        json.dumps(GRID.tolist(), indent=2),
        json.dumps({"map": 3, "grid": GRID.tolist()}),
    ],
)
def test_maps_as_people_save_them(tmp_path, text):
    (tmp_path / "map").write_bytes(text.encode())
    assert read_map(tmp_path / "map").tolist() == GRID.tolist()
    assert (GRID[2, 7], GRID[0, 3], GRID[0, 0]) == (2, 1, 0)


def test_a_map_in_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in GRID.tolist():
        book.active.append(row)
    book.save(tmp_path / "map.xlsx")
    assert read_map(tmp_path / "map.xlsx").tolist() == GRID.tolist()


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        (MAP.read_text().replace("star", "starr"), "line 3: 'starr' .* Did you mean star"),
        (MAP.read_text().replace("star", ""), "line 3: a row has 10 cells, not 9"),
        ("0 1 2 3 4 5 6 7 8 9\n" + MAP.read_text(), "10 rows, not 11"),
        (MAP.read_text().replace(".", "~"), "no grass"),
        ('{"grid": []}\n{"grid": []}', "several maps"),
        ('{"map": 1}', "expected a list of rows"),
    ],
)
def test_a_bad_map_is_refused_with_its_cause(tmp_path, text, phrase):
    (tmp_path / "map").write_text(text)
    with pytest.raises(UserError, match=phrase):
        read_map(tmp_path / "map")
