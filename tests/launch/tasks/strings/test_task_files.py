import json

import pytest

from l3_jax.strings import Task
from launch import UserError, configs
from launch.tasks.strings import data
from launch.tasks.strings.task_files import read_tasks

PAIRS = [["γάτα", "γάτας"], ["null", ""]]
TASK = Task((("γάτα", "γάτας"), ("null", "")))
SETTINGS = configs.load("strings/smoke").data


def write(tmp_path, *records):
    path = tmp_path / "tasks.jsonl"
    path.write_text("\n".join(r if isinstance(r, str) else json.dumps(r) for r in records), "utf-8")
    return path


def test_json_lines_as_people_save_them(tmp_path):
    path = write(
        tmp_path,
        "\ufeff" + json.dumps({"examples": PAIRS, "descriptions": ["add ς", " "], "id": 7}) + "\r",
        "",
        {
            "Examples": [["γα\u0301τα", "γάτας"], PAIRS[1]],
            "split": "Validation",
            "descriptions": None,
        },
    )
    assert read_tasks(path) == {"train": [Task(TASK.pairs, ("add ς",))], "val": [TASK]}


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ('{"examples": [["a", "b"]', "not valid JSON"),
        ("[" * 100_000, "nested too deeply"),
        ([1], "expected one object"),
        ({"examples": PAIRS[:1]}, "at least two"),
        ({"examples": [["a", "b"], ["a", 7]]}, "example 2 must be a pair of strings"),
        ({"examples": [*PAIRS, ["a" * 65, "b"]]}, "limit is 64"),
        ({"examples": [*PAIRS, ["", "b"]]}, "input is empty"),
        ({"examples": [*PAIRS, ["\ud800", "b"]]}, "surrogate"),
        ({"examples": PAIRS, "descriptions": "add s"}, "list of strings"),
        ({"examples": PAIRS, "descriptions": ["a " * 65]}, "limit of 64 words"),
        ({"examples": PAIRS, "description": ["add s"]}, "Did you mean descriptions"),
        ({"examples": PAIRS, "split": "tset"}, "unknown split"),
    ],
    ids=lambda value: str(value)[:30].encode(errors="replace").decode(),
)
def test_a_broken_line_is_named(tmp_path, record, message):
    with pytest.raises(UserError, match=f"tasks.jsonl, line 2: .*{message}"):
        read_tasks(write(tmp_path, {"examples": PAIRS}, record))


def test_a_tenth_is_held_out_when_there_is_no_val_split(tmp_path):
    path = write(tmp_path, *({"examples": [*PAIRS, [str(n), ""]]} for n in range(30)))
    splits, notes = data.training_splits(str(path), SETTINGS)
    assert (len(splits["train"]), len(splits["val"]), len({*splits["train"], *splits["val"]})) == (
        27,
        3,
        30,
    )
    assert "held out 3" in notes[0]


def test_unseen_tasks_share_no_rule_and_no_word():
    seen = data.load_splits("generated", SETTINGS)["train"]
    unseen = data.unseen_tasks("train", SETTINGS, "generated")
    assert not {task.rule for task in seen} & {task.rule for task in unseen}
    seen_words, words = (
        {word for task in tasks for word, _ in task.pairs} for tasks in (seen, unseen)
    )
    assert words
    assert not seen_words & words


def test_the_papers_corpus(corpus):
    splits = read_tasks(corpus)
    assert {name: len(tasks) for name, tasks in splits.items()} == {
        "train": 3000,
        "val": 500,
        "test": 500,
    }
    assert (
        sum(task.pairs[-1][0] == task.pairs[-1][1] for task in splits["val"]) == 92
    )  # the paper's 18%
