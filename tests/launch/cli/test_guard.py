"""No command writes over an input."""

from pathlib import Path

import pytest

from launch.cli import concepts, models, training, trees
from launch.cli.calls import options_of
from launch.cli.guard import check_outputs
from launch.runtime.errors import UserError
from launch.tasks.registry import BUILT_IN

DECLARED = {"model": {}, "data": {}, "out": {"writes": ()}, "svg": {"writes": ()}}


@pytest.mark.parametrize("link", [None, Path.symlink_to, Path.hardlink_to])
def test_an_input_is_refused_by_any_name(tree, tmp_path, link):
    (source := tmp_path / "e.txt").write_text("[MAX 1 2 ]")
    out = tmp_path / ".." / tmp_path.name / "e.txt"
    if link:
        link(out := tmp_path / "e.svg", source)
    assert tree("parse", f"--file={source}", f"--svg={out}").is_refusal("overwrite the input")
    assert source.read_text() == "[MAX 1 2 ]"


def test_folders_are_guarded_but_results_may_lie_beside_a_model(tmp_path):
    for name in "run/run.json", "run/metrics.jsonl", "run/scored.csv", "data/train.csv":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    given = {"model": [f"{tmp_path}/run"], "data": f"{tmp_path}/data"}
    for name in "run/scored.csv", "data/new.csv":
        check_outputs(DECLARED, {**given, "out": tmp_path / name}, [])
    for name in "run/metrics.jsonl", "data/train.csv":
        with pytest.raises(UserError, match="would overwrite"):
            check_outputs(DECLARED, {**given, "out": tmp_path / name}, [])
    with pytest.raises(UserError, match="--out and --svg need different files"):
        check_outputs(DECLARED, {"out": tmp_path / "a", "svg": tmp_path / "a"}, [])


def test_every_flag_that_says_it_writes_a_file_is_guarded():
    shared = (*concepts.SUBCOMMANDS, *models.SUBCOMMANDS, *training.SUBCOMMANDS, *trees.SUBCOMMANDS)
    kinds = [subcommand.flags for subcommand in shared]
    for subcommand in (models.EVAL, *shared):
        kinds += filter(None, map(subcommand.flags_of, BUILT_IN))
    writers = [
        options
        for kind in kinds
        for options in options_of(kind).values()
        if options.get("type") is Path and {"write", "draw"} & set(options["help"].split())
    ]
    assert len(writers) >= 6
    assert [options["help"] for options in writers if "writes" not in options] == []
