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
    train=Command(trees.TrainingFlags, lambda: experiment.make_experiment),
    evaluate=Command(trees.EvalFlags, lambda: answers.evaluate),
    answer=Command(trees.ParseFlags, lambda: answers.parse),
    model=model,
    oracles=(ORACLE,),
    cards=lambda request: answers.cards(request),
)
