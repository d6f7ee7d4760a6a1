"""`reproduce` on a task whose scores can be worked out: its one weight is (seed + width) / 100."""

import dataclasses
import sys
from pathlib import Path

import jax.numpy as jnp
import numpy as np

from launch import Experiment, UserError
from launch.cli import models, program, reproduce
from launch.tasks.registry import Registry
from launch.tasks.strings.task import TASK
from launch.training.published import Column, Row, Scale, Table
from launch.training.task import Command, Output

_WIDE = {"model.width": "40"}
_OUTCOMES = {"l3": ("1110", "1100"), "meta_joint": ("1001", "1001")}  # of even and odd seeds
FIRST = Table(
    "first",
    "A & B",
    columns=(Column("Val", "val"), Column("Test")),
    rows={
        "strings": (
            Row("meta_joint", (None, 7.5), values=_WIDE),
            Row("l3", (1, 2)),
            Row("l3", (), "told", flags={"oracle": "description"}, oracle=True),
        )
    },
    scales={"smoke": Scale("no time")},
    lead=("l3", "meta_joint"),
)
SECOND = FIRST._replace(name="second", rows={"strings": (Row("multitask"), Row("l3"))})
SECOND = SECOND._replace(scales={"smoke": Scale("no time", for_baselines={"log_every": "7"})})
FLAGS = "--preset=smoke", "--config.steps=2"


def experiment(config, flags):
    if flags.data != "generated" and not Path(flags.data).exists():
        raise UserError(f"{flags.data}: no such file")
    loss = jnp.nan if config.method == "multitask" else 0.0  # so that this row always fails
    weight = (config.seed + config.model.width) / 100
    return Experiment(
        init=lambda key: {"params": {"weight": jnp.float32(weight)}},
        batch=lambda rng: np.zeros(config.batch_size),
        update=lambda state, batch, key: (state, {"loss": batch.sum() + loss}),
        evaluate=lambda params, split: {
            "accuracy": float(params["weight"]) / (2 if split == "val" else 1),
            "outcomes": _OUTCOMES[config.method][config.seed % 2],
        },
        steps=config.steps,
        counts={"val": 1, "test": 1},
        fingerprint=flags.data if flags.data == "generated" else Path(flags.data).read_text(),
    )


def evaluate(stored, flags):
    print("evaluating", file=sys.stderr)
    return Output({"accuracy": float(stored.params["weight"]) + 0.5}, str)


def main(argv=None):
    task = dataclasses.replace(
        TASK,
        train=Command(TASK.train.flags, lambda: experiment),
        evaluate=Command(TASK.evaluate.flags, lambda: evaluate),
        tables=(FIRST, SECOND),
        model=None,
        cards=None,
    )
    subcommands = reproduce.SUBCOMMAND, *models.SUBCOMMANDS
    return program.run(Registry("l3", (task,)), None, subcommands, argv)


if __name__ == "__main__":
    sys.exit(main())
