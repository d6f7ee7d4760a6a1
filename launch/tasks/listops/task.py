"""ListOps as the commands see it, with the results in Havrylov, Kruszewski and Joulin (2019)."""

from etils import epy

from launch.data.sources import GENERATED, PAPER
from launch.tasks.listops.config import SCHEMA, BenchFlags, EvalFlags
from launch.tasks.trees.config import ORACLE
from launch.tasks.trees.flags import ParseFlags, TrainingFlags
from launch.training.published import Column, Row, Scale, Table
from launch.training.task import Command, Task

with epy.lazy_imports():
    from launch.tasks.listops import answers, bench, experiment, model

_SPANS = Column("Operator spans found", score="operator_spans")
_SHORT_RUN = {"rehearsal.start": "0.7", "schedule.decay_share": "0.2"}
_NO_BASELINE, _AVERAGE = {"estimator.baseline": "none"}, {"estimator.baseline": "moving_average"}
_NO_PPO = {"estimator.ppo": "false"}

ABLATION = Table(
    "ablation",
    "ListOps by baseline, with and without PPO, accuracy",
    columns=(_SPANS, Column("Test")),
    rows={
        "listops": (
            Row("cooperative", (None, 66.2), "no baseline", _NO_BASELINE | _NO_PPO),
            Row("cooperative", (None, 66.5), "no baseline, PPO", _NO_BASELINE),
            Row("cooperative", (None, 65.5), "moving average", _AVERAGE | _NO_PPO),
            Row("cooperative", (None, 67.5), "moving average, PPO", _AVERAGE),
            Row("cooperative", (None, 64.0), "self-critical", _NO_PPO),
            Row("cooperative", (None, 99.2), "self-critical, PPO"),
        )
    },
    scales={
        "smoke": Scale("2 minutes"),
        # One start each, since restarts would hide how often a variant fails.
        "quick": Scale("20 minutes", preset="gated", values={"steps": "4000", **_SHORT_RUN}),
        "paper": Scale("weeks", PAPER),
    },
)

_THREE_MINUTES = {"steps": "100000", "time_budget": "180", "data.longest_val": "50", **_SHORT_RUN}
COMPARISON = Table(
    "listops",
    "ListOps by model, accuracy",
    columns=(_SPANS, Column("Test")),
    rows={
        "listops": (
            Row("lstm", (None, 71.5)),
            Row("rl_spinn", (None, 60.7)),
            Row("gumbel", (None, 57.6)),
            Row("cooperative", (None, 99.2)),
            Row("gold", (None, 98.7), oracle=True),
        )
    },
    scales={
        "smoke": Scale("2 minutes"),
        "quick": Scale("25 minutes", preset="gated", values=_THREE_MINUTES),
        "paper": Scale("weeks", PAPER),
    },
)

LONG_INPUTS = Table(
    "long_inputs",
    "ListOps on longer inputs than in training, accuracy",
    columns=(
        Column("Test"),
        Column("200-300 tokens", flags={"data": GENERATED, "lengths": [(200, 300)]}),
        Column("900-1000 tokens", flags={"data": GENERATED, "lengths": [(900, 1000)]}),
    ),
    rows={"listops": (Row("cooperative", (99.2, 96.1, 92.0)),)},  # the last two from its plot
    scales={
        "smoke": Scale("1 minute", flags={"count": 4}),
        "quick": Scale("10 minutes"),
        "paper": Scale("days, or minutes after ablation or listops", PAPER),
    },
)

TASK = Task(
    program="latent-tree",
    schema=SCHEMA,
    train=Command(TrainingFlags, lambda: experiment.make_experiment),
    evaluate=Command(EvalFlags, lambda: answers.evaluate),
    answer=Command(ParseFlags, lambda: answers.parse),
    bench_config=Command(BenchFlags, lambda: bench.bench),
    model=model,
    tables=(COMPARISON, ABLATION, LONG_INPUTS),
    oracles=(ORACLE,),
    cards=lambda request: answers.cards(request),
)
