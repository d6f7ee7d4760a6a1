"""Maps, instructions, views and pictures."""

from xml.etree import ElementTree

import numpy as np

from l3_jax.navigation import generate_tasks, pictures
from l3_jax.navigation.instructions import Instruction, extract_templates
from l3_jax.navigation.learner import Trace
from l3_jax.navigation.maps import CELLS, check_map
from l3_jax.navigation.policies import views

STAR = np.zeros((10, 10), int)
STAR[4, 6] = CELLS.index("star")


def test_goals_lie_on_dry_land_where_the_rule_says():
    offsets = {"on": [0, 0], "above": [-1, 0], "below": [1, 0], "left": [0, -1], "right": [0, 1]}
    tasks = generate_tasks("train", 300, maps=20, maps_per_task=3)
    assert len({task.rule for task in tasks}) == 30
    for task in tasks:
        where, *_, landmark = task.rule.split()
        assert task.description.endswith(f" the {landmark}")
        for grid, goal in zip(task.grids, task.goals, strict=True):
            check_map(grid)
            assert (goal - np.argwhere(grid == CELLS.index(landmark))[0]).tolist() == offsets[where]
            assert goal.min() >= 0
            assert CELLS[grid[*goal]] != "puddle"


def test_splits_share_no_map():
    train, test = (
        {grid.tobytes() for task in generate_tasks(split, 20, maps=5) for grid in task.grids}
        for split in ("train", "test")
    )
    assert (len(train), len(train & test)) == (20, 0)  # each at four turns


def test_templates_need_one_landmark_near_the_goal_and_a_second_use():
    said = [
        *(("Above the star.", (3, 6)), ("above  the star", (3, 6)), ("over the star", (3, 6))),
        *[("left of star", (4, 5))] * 2,
        *[("two above the star", (2, 6))] * 2,
        *[("between star and rock", (4, 7))] * 2,
    ]
    found = extract_templates([Instruction(text, STAR, goal) for text, goal in said], 2)
    assert {where: texts for where, texts in found.items() if texts} == {
        "above": ["above the LANDMARK"],
        "left of": ["left of LANDMARK"],
    }


def test_views_are_centred_on_the_agent():
    stars = np.asarray(views(STAR)).reshape(10, 10, 2, 5, 5, -1)[..., CELLS.index("star")]
    # Near, the agent is at (2, 2). Far, it is at (9, 9) of 20 x 20, in blocks of 4.
    assert np.argwhere(stars[5, 4]).tolist() == [[0, 1, 4], [1, 2, 2]]
    assert np.argwhere(stars[9, 0]).tolist() == [[1, 1, 3]]


def test_words_in_pictures_stay_text():
    name = "<script>&\x00"
    trace = Trace(STAR, np.array([3, 6]), np.array([[3, 5], [3, 6]]), True, 3.0)
    svg = pictures.draw_traces([(name, trace)])
    assert "<script>&\ufffd" in [node.text for node in ElementTree.fromstring(svg).iter()]


def test_unseen_rules_are_new_pairs_of_words_that_training_has():
    for seed in range(3):
        train, val, test = (
            {
                tuple(task.rule.split(" the "))
                for task in generate_tasks(split, 300, seed, maps=10, unseen_rules=True)
            }
            for split in ("train", "val", "test")
        )
        assert (len(train), len(val), len(test), len(train | val | test)) == (18, 6, 6, 30)
        for side in 0, 1:
            assert {rule[side] for rule in train} == {rule[side] for rule in test}
