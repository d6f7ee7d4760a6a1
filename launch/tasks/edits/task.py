"""Spreadsheet edits, as the commands see them."""

from etils import epy

from launch.tasks.concepts import BenchFlags
from launch.tasks.edits.config import SCHEMA
from launch.tasks.edits.flags import EvalFlags, InferFlags
from launch.training.task import Command, NamedRows, Task

with epy.lazy_imports():
    from launch.tasks.edits import bench, cards, evaluate, fill_table, learners, training


TASK = Task(
    program="l3",
    schema=SCHEMA,
    experiment=lambda config, flags: training.make_experiment(
        config, flags.data, flags.earlier_vocabulary
    ),
    open_model=lambda stored: learners.open_model(stored, {}).learner,
    named_rows=lambda known: [NamedRows("features", known["features"], {"read/kernel": 0})],
    commands={
        "eval": Command(EvalFlags, lambda *given: evaluate.evaluate_model(*given)),
        "infer": Command(InferFlags, lambda *given: fill_table.fill_table(*given)),
        "bench": Command(BenchFlags, lambda *given: bench.measure(*given)),
    },
    cards=lambda request: cards.cards(request),
)
