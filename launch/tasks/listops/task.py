"""ListOps, as the commands see it."""

from etils import epy

from launch.tasks.listops.config import SCHEMA
from launch.tasks.listops.flags import BenchFlags, EvalFlags
from launch.tasks.listops.tables import ABLATION, COMPARISON, LONG_INPUTS
from launch.tasks.trees import flags as trees
from launch.tasks.trees.config import ORACLE
from launch.training.task import Command, Task

with epy.lazy_imports():
    from launch.tasks.listops import answers, bench, evaluate, model, training, weights


TASK = Task(
    program="latent-tree",
    schema=SCHEMA,
    experiment=lambda config, flags: training.make_experiment(config, flags.data, flags.test_data),
    data_flags=trees.TrainingFlags,
    open_model=lambda stored: model.open_model(stored, {}),
    weight_shapes=lambda stored: weights.shapes_of(stored),
    commands={
        "eval": Command(EvalFlags, lambda *given: evaluate.evaluate_model(*given)),
        "parse": Command(trees.ParseFlags, lambda *given: answers.parse_inputs(*given)),
        "bench": Command(BenchFlags, lambda config, flags: bench.run_bench(config, flags)),
    },
    tables=(COMPARISON, ABLATION, LONG_INPUTS),
    oracles=(ORACLE,),
    cards=lambda request: answers.cards(request),
)
