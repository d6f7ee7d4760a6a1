"""No flag that is given twice is dropped in silence."""

import pytest

from launch import UserError
from launch.cli import concepts, training
from launch.cli.parsing import parse
from launch.tasks.registry import Registry

TRAIN = "train --config=strings/smoke --workdir=w"


def parsed(line):
    return parse(Registry("l3"), "", (*training.SUBCOMMANDS, *concepts.SUBCOMMANDS), line.split())


@pytest.fixture(autouse=True)
def flag_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "base").write_text("--config.seed=1\n--data=a\n")
    (tmp_path / "twice").write_text("--data=a\n--data=b\n")


@pytest.mark.parametrize(
    ("line", "name"),
    [
        (f"{TRAIN} --data=a --data b", "data"),
        (f"{TRAIN} --config.seed=1 --config.seed 2 --config.seed=1", "config.seed"),
        (f"{TRAIN} --flagfile=twice", "data"),
        (f"{TRAIN} --data=b --flagfile=base", "data"),
        (f"{TRAIN} --flagfile=base --data=b --data=c", "data"),
        ("infer --model=strings --description=a --description=b", "description"),
        ("infer --model=strings --hypotheses=1 --config.search.hypotheses=2", "config.search.hyp"),
    ],
)
def test_two_values_are_refused(line, name):
    with pytest.raises(UserError, match=f"--{name}.* takes one value, and was given '.' and '.'"):
        parsed(line)


def test_one_value_twice_and_flags_that_take_several_pass():
    assert parsed(f"{TRAIN} --workdir w --json --json").json
    given = parsed("infer --model=shapes --query=a --query=b -- --model=c").call.given_for_task
    assert list(map(str, given["query"])) == ["a", "b"]


def test_a_typed_flag_replaces_a_flag_files_also_in_the_recorded_command(l3):
    call = parsed(f"{TRAIN} --flagfile=base --config.seed=2").call
    assert call.overrides == {"seed": "2"}
    assert call.command_line == f"l3 {TRAIN} --data=a --config.seed=2"
    assert "replaces the flag file's a" in l3(*TRAIN.split(), "--flagfile=base", "--data=b").err


def test_a_sweep_does_not_drop_a_setting(l3):
    words = "sweep", *TRAIN.split()[1:], "--config.seed=1", "--over=seed=2,3"
    assert l3(*words).is_refusal("both set seed")
