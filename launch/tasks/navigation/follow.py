"""`l3 infer` on navigation."""

import logging

import numpy as np

from l3_jax.navigation import follow, pictures
from l3_jax.navigation.maps import CELLS, LANDMARKS
from l3_jax.words import split_words
from launch.data.outputs import write_output
from launch.runtime.errors import UserError, blaming_input
from launch.storage.models import StoredModel
from launch.tasks.navigation.config import InferFlags
from launch.tasks.navigation.map_file import format_map, read_map
from launch.tasks.navigation.model import open_model
from launch.training.task import Output, Report

_log = logging.getLogger(__name__)


def follow_instruction(stored: StoredModel, flags: InferFlags) -> Output:
    """Walks one map as an instruction says, and draws the path."""
    if len(flags.files) != 1 or flags.description is None:
        raise UserError(
            "a navigation model learns by acting, not from examples. Give it one map and an "
            'instruction, as in MAP --description="reach the cell above the star"'
        )
    grid, description = read_map(flags.files[0]), flags.description
    stored = stored.with_overrides(flags.overrides)
    learner, config = open_model(stored), stored.config
    with blaming_input():
        walk = follow(learner, grid, description, start=flags.start, seed=config.seed)
    if doubt := _doubt(grid, description):
        _log.warning("warning: %s, so the path may mean nothing", doubt)
    if walk.unknown_words:
        _log.info("the model reads only these words: %s", " ".join(learner.vocabulary.words))
    if flags.svg:
        write_output(flags.svg, pictures.draw_walk(description, grid, walk.path, bool(walk.dug)))
    report = {"description": description, "grid": grid.tolist(), **walk._asdict()}
    return Output(report, _format_report)


def _doubt(grid: np.ndarray, description: str) -> str:
    """How the request differs from all of training's, in which one landmark is named, and there."""
    named = [name for name in LANDMARKS if name in split_words(description)]
    if len(named) != 1:
        return f"the model learned instructions that name one of: {', '.join(LANDMARKS)}"
    count = np.sum(grid == CELLS.index(named[0]))
    return "" if count == 1 else f"the map has {count} of the {named[0]}, and not one"


def _format_report(report: Report) -> str:
    lines = [f"Description: {report['description']}"]
    if report["unknown_words"]:
        lines.append(f"The model does not know: {', '.join(report['unknown_words'])}")
    start, moves = "row {}, column {}".format(*report["path"][0]), len(report["path"]) - 1
    ending = "digs at row {}, column {}".format(*report["dug"]) if report["dug"] else "never digs"
    lines.append(f"From {start}, it makes {moves} move{'' if moves == 1 else 's'} and {ending}.")
    return "\n".join([*lines, "", format_map(report["grid"], report["path"], report["actions"])])
