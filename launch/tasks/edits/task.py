"""Spreadsheet edits, as the commands see them."""

from etils import epy

from launch.tasks.concepts.flags import BenchFlags
from launch.tasks.edits.config import SCHEMA, EvalFlags, InferFlags
from launch.training.task import Command, Task

with epy.lazy_imports():
    from launch.tasks.edits import answers, experiment, fill_table, model

TASK = Task(
    program="l3",
    schema=SCHEMA,
    experiment=lambda *given: experiment.make_experiment(*given),
    model=model,
    commands={
        "eval": Command(EvalFlags, lambda *given: answers.evaluate(*given)),
        "infer": Command(InferFlags, lambda *given: fill_table.fill_table(*given)),
        "bench": Command(BenchFlags, lambda *given: answers.bench(*given)),
    },
    cards=lambda request: answers.cards(request),
)
