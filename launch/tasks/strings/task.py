"""String editing, as the commands see it."""

from etils import epy

from launch.tasks.strings.config import SCHEMA
from launch.tasks.strings.flags import BenchFlags, EvalFlags, InferFlags
from launch.tasks.strings.tables import TABLE2, TABLE3
from launch.training.task import Command, Task

with epy.lazy_imports():
    from launch.tasks.strings import bench, cards, evaluate, fill_table, learners, training, weights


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
        "infer": Command(InferFlags, lambda *given: fill_table.fill_table(*given)),
        "bench": Command(BenchFlags, lambda *given: bench.measure(*given)),
    },
    tables=(TABLE2, TABLE3),
    cards=lambda request: cards.cards(request),
)
