"""Photographs, as the commands see them."""

from etils import epy

from launch.tasks.photos.config import SCHEMA, DataFlags, EvalFlags, FolderFlags, InferFlags
from launch.training.task import Command, Task

with epy.lazy_imports():
    from launch.tasks.photos import answers, describe, experiment, model

TASK = Task(
    program="l3",
    schema=SCHEMA,
    train=Command(DataFlags, lambda: experiment.make_experiment),
    evaluate=Command(EvalFlags, lambda: answers.evaluate),
    answer=Command(InferFlags, lambda: describe.describe_photos),
    bench_model=Command(FolderFlags, lambda: answers.bench),
    model=model,
    default_data="",
    cards=lambda request: answers.cards(request),
)
