"""Spreadsheet edits, as the commands see them."""

from collections.abc import Mapping
from typing import Any

from etils import epy

from launch.tasks.concepts import BenchFlags
from launch.tasks.edits.config import SCHEMA
from launch.tasks.edits.flags import EvalFlags, InferFlags
from launch.training.task import Command, NamedRows, Task

with epy.lazy_imports():
    from launch.tasks.edits import bench, cards, evaluate, fill_table, learners, training


def _named_rows(known: Mapping[str, Any]) -> list[NamedRows]:
    signs = [" ".join(sign) for sign in known.get("signs", ())]
    return [
        NamedRows("features", known["features"], {"read/kernel": 0}),
        NamedRows("facts", known.get("facts", ()), {"judge/read/kernel": 0}),
        NamedRows("signs", signs, {"judge/in_spite/kernel": 1, "judge/in_spite/bias": 0}),
    ]


TASK = Task(
    program="l3",
    schema=SCHEMA,
    experiment=lambda config, flags: training.make_experiment(config, flags),
    open_model=lambda stored: learners.open_model(stored, {}).learner,
    named_rows=_named_rows,
    commands={
        "eval": Command(EvalFlags, lambda *given: evaluate.evaluate_model(*given)),
        "infer": Command(InferFlags, lambda *given: fill_table.fill_table(*given)),
        "bench": Command(BenchFlags, lambda *given: bench.measure(*given)),
    },
    cards=lambda request: cards.cards(request),
)
