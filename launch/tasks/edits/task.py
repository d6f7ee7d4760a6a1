"""Spreadsheet edits, as the commands see them."""

from etils import epy

from launch.settings.flags import DataFlags
from launch.tasks.concepts.flags import BenchFlags
from launch.tasks.edits.config import SCHEMA, EvalFlags, InferFlags
from launch.training.task import Command, Task

with epy.lazy_imports():
    from launch.tasks.edits import answers, experiment, fill_table, model

TASK = Task(
    program="l3",
    schema=SCHEMA,
    train=Command(DataFlags, lambda: experiment.make_experiment),
    evaluate=Command(EvalFlags, lambda: answers.evaluate),
    answer=Command(InferFlags, lambda: fill_table.fill_table),
    bench_model=Command(BenchFlags, lambda: answers.bench),
    model=model,
    cards=lambda request: answers.cards(request),
)
