"""Few-shot ShapeWorld as the commands see it, with Table 1 of Andreas et al. (2018)."""

from etils import epy

from launch.settings.flags import DataFlags
from launch.tasks.concepts.flags import BenchFlags
from launch.tasks.shapes.config import SCHEMA, EvalFlags, InferFlags
from launch.training.published import Column, Row, Scale, Table
from launch.training.task import Command, Task

with epy.lazy_imports():
    from launch.tasks.shapes import answers, describe, experiment, model

TABLE1 = Table(
    "table1",
    "Few-shot image classification, accuracy",
    columns=(
        Column("Val, old", "val", "old.accuracy"),
        Column("Val, new", "val", "new.accuracy"),
        Column("Val", "val"),
        Column("Test"),
    ),
    rows={
        "shapes": (
            Row("multitask", (64, 49, 57, 59)),
            Row("meta", (63, 62, 62, 64)),
            Row("meta_joint", (63, 69, 66, 64)),
            Row("l3", (70, 72, 71, 70)),
            Row("l3", (70, 72, 71, 70), "10 hypotheses", flags={"hypotheses": "10"}),
            Row(
                "l3", (77, 80, 79, 78), "true caption", flags={"oracle": "description"}, oracle=True
            ),
        )
    },
    scales={
        "smoke": Scale("1 minute"),
        "quick": Scale("12 minutes"),
        "paper_cpu": Scale(
            "10 minutes, after 90 to 125 for VGG-16's features, which are kept",
            for_baselines={"steps": "2800"},  # so that they take as long as L³ with its search
        ),
        "paper": Scale("35 minutes, after 90 for VGG-16's features, which are kept"),
    },
    lead=("l3", "meta"),
)

TASK = Task(
    program="l3",
    schema=SCHEMA,
    train=Command(DataFlags, lambda: experiment.make_experiment),
    evaluate=Command(EvalFlags, lambda: answers.evaluate),
    answer=Command(InferFlags, lambda: describe.describe_images),
    bench_model=Command(BenchFlags, lambda: answers.bench),
    model=model,
    tables=(TABLE1,),
    cards=lambda request: answers.cards(request),
)
