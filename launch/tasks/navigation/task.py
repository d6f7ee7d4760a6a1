"""Treasure hunting, as the commands see it."""

from etils import epy

from launch.runtime.errors import UserError
from launch.storage.models import StoredModel
from launch.tasks.concepts import BenchFlags, InferFlags
from launch.tasks.navigation.config import SCHEMA
from launch.tasks.navigation.flags import EvalFlags
from launch.tasks.navigation.formatting import format_reward
from launch.training.task import Command, Output, Task

with epy.lazy_imports():
    from launch.tasks.navigation import bench, cards, evaluate, learners, training, weights


def _infer(stored: StoredModel, flags: InferFlags) -> Output:
    raise UserError(
        "a navigation model learns by acting, not from examples; "
        f"try `l3 eval --model={stored.name} --rollouts=rollouts.svg`"
    )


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
        "infer": Command(InferFlags, _infer),
        "bench": Command(BenchFlags, lambda *given: bench.measure(*given)),
    },
    format_scores=format_reward,
    # Mean rewards, from the logs of Andreas, Klein and Levine (2018).
    published={"l3": 2.32, "multitask": 0.51, "scratch": 0.02},
    published_unit="",
    cards=lambda request: cards.cards(request),
    bench_without_model=lambda: bench.measure_environment(),
)
