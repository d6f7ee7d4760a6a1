"""Photographs, as the commands see them."""

from etils import epy

from launch.tasks.photos.config import SCHEMA, DataFlags, EvalFlags, FolderFlags, InferFlags
from launch.training.task import Command, Task

with epy.lazy_imports():
    from launch.tasks.photos import answers, describe, experiment, model

TASK = Task(
    program="l3",
    schema=SCHEMA,
    experiment=lambda *given: experiment.make_experiment(*given),
    model=model,
    commands={
        "eval": Command(EvalFlags, lambda *given: answers.evaluate(*given)),
        "infer": Command(InferFlags, lambda *given: describe.describe_photos(*given)),
        "bench": Command(FolderFlags, lambda *given: answers.bench(*given)),
    },
    data_flags=DataFlags,
    default_data="",
    cards=lambda request: answers.cards(request),
)
