"""Treasure hunting, as the commands see it."""

from etils import epy

from launch.tasks.concepts import BenchFlags
from launch.tasks.navigation.config import SCHEMA
from launch.tasks.navigation.flags import EvalFlags, InferFlags
from launch.tasks.navigation.formatting import format_reward
from launch.tasks.navigation.tables import FIGURE8, UNSEEN_RULES
from launch.training.task import Command, Task

with epy.lazy_imports():
    from launch.tasks.navigation import bench, cards, evaluate, follow, learners, training, weights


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
        "eval": Command(EvalFlags, lambda *given: evaluate.evaluate_models(*given)),
        "infer": Command(InferFlags, lambda *given: follow.follow_instruction(*given)),
        "bench": Command(BenchFlags, lambda *given: bench.measure(*given)),
    },
    format_scores=format_reward,
    tables=(FIGURE8, UNSEEN_RULES),
    cards=lambda request: cards.cards(request),
    bench_without_model=lambda: bench.measure_environment(),
)
