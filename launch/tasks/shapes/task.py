"""Few-shot ShapeWorld, as the commands see it."""

from etils import epy

from launch.tasks.concepts import BenchFlags
from launch.tasks.shapes.config import SCHEMA
from launch.tasks.shapes.flags import EvalFlags, InferFlags
from launch.tasks.shapes.tables import TABLE1
from launch.training.task import Command, Task

with epy.lazy_imports():
    from launch.tasks.shapes import bench, cards, describe, evaluate, learners, training, weights


TASK = Task(
    program="l3",
    schema=SCHEMA,
    experiment=lambda config, flags: training.make_experiment(
        config, flags.data, flags.earlier_vocabulary
    ),
    open_model=lambda stored: learners.open_model(stored, {}).learner,
    named_rows=lambda vocabulary: weights.named_rows(vocabulary),
    weight_shapes=lambda stored: weights.shapes_of(stored),
    commands={
        "eval": Command(EvalFlags, lambda *given: evaluate.evaluate_model(*given)),
        "infer": Command(InferFlags, lambda *given: describe.describe_images(*given)),
        "bench": Command(BenchFlags, lambda *given: bench.measure(*given)),
    },
    tables=(TABLE1,),
    cards=lambda request: cards.cards(request),
)
