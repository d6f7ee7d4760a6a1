import random

import pytest

from l3_jax.strings import generate_tasks
from l3_jax.strings.faithfulness import unwritten_letters


@pytest.mark.parametrize(
    ("description", "wrong", "right", "letters"),
    [
        ("add e d to the end", "walkd", "walked", "ed"),
        ("Add ing to the end", "wallk", "walking", "ing"),
        ("put r e at the start", "realk", "rewalk", "re"),
        ("replace a with x y z", "wyzlk", "wxyzlk", "xyz"),
        ("after each vowel add x y", "waylk", "waxylk", "xy"),
        ("replace a l with l l", None, "wllk", "al"),
        ("put x y in place of the first two letters", "ylk", "xylk", "xy"),
    ],
)
def test_letters_that_were_left_out_are_named(description, wrong, right, letters):
    assert unwritten_letters(description, [("walk", right), ("gym", "gym")]) == []
    if wrong:
        assert unwritten_letters(description, [("walk", right), ("walk", wrong)]) == [letters]


def test_no_true_edit_is_suspected():
    for task in generate_tasks("train", 60):
        assert unwritten_letters(random.Random(0).choice(task.descriptions), task.pairs) == []
