"""Treasure hunting as the commands see it, with Figure 8 of Andreas et al. (2018)."""

from etils import epy

from launch.settings.flags import DataFlags
from launch.tasks.concepts.flags import BenchFlags
from launch.tasks.navigation.config import SCHEMA, EvalFlags, InferFlags
from launch.training.published import Column, Row, Scale, Table
from launch.training.task import Command, Task

with epy.lazy_imports():
    from launch.tasks.navigation import answers, experiment, follow, model

FIGURE8 = Table(
    "figure8",
    "Treasure hunting, mean reward",
    columns=(
        Column("After the search", score="search_reward"),
        Column("After fine-tuning", score="reward"),
    ),
    rows={
        "navigation": (
            Row("scratch", (None, 0.02)),
            Row("multitask", (-0.1, 0.51)),
            Row("l3", (0.82, 2.32)),
        )
    },
    scales={"smoke": Scale("1 minute"), "quick": Scale("6 minutes"), "paper": Scale("12 minutes")},
    unit="",
    source="Authors' logs",
    curve="curve.means",
    curve_axis="updates after the search (-1: during it)",
)

_UNSEEN = {"data.unseen_rules": "true"}
UNSEEN_RULES = FIGURE8._replace(
    name="unseen_rules",
    title="Treasure hunting by rules that training never saw, mean reward",
    rows={
        "navigation": (
            Row("multitask", values=_UNSEEN),
            Row("multitask", (), "whole vectors", _UNSEEN, {"recombine": "false"}),
            Row("l3", values=_UNSEEN),
        )
    },
)

TASK = Task(
    program="l3",
    schema=SCHEMA,
    train=Command(DataFlags, lambda: experiment.make_experiment),
    evaluate=Command(EvalFlags, lambda: answers.evaluate),
    answer=Command(InferFlags, lambda: follow.follow_instruction),
    bench_model=Command(BenchFlags, lambda: answers.bench),
    model=model,
    format_scores=lambda scores: answers.format_reward(scores),
    tables=(FIGURE8, UNSEEN_RULES),
    cards=lambda request: answers.cards(request),
    bench_without_model=lambda: answers.bench_environment(),
)
