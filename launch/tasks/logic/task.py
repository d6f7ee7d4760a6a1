"""Logical inference, as the commands see it."""

from etils import epy

from launch.tasks.logic.config import SCHEMA
from launch.tasks.trees import flags as trees
from launch.tasks.trees.config import ORACLE
from launch.training.task import Command, Task

with epy.lazy_imports():
    from launch.tasks.logic import answers, experiment, model


TASK = Task(
    program="latent-tree",
    schema=SCHEMA,
    experiment=lambda *given: experiment.make_experiment(*given),
    data_flags=trees.TrainingFlags,
    model=model,
    commands={
        "eval": Command(trees.EvalFlags, lambda *given: answers.evaluate(*given)),
        "parse": Command(trees.ParseFlags, lambda *given: answers.parse_inputs(*given)),
    },
    oracles=(ORACLE,),
    cards=lambda request: answers.cards(request),
)
