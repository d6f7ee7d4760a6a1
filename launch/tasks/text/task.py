"""The text tasks as the commands see them, with the results in Havrylov et al. (2019)."""

from etils import epy

from launch.data.sources import PAPER
from launch.tasks.text.config import NAMES, schema_of
from launch.tasks.text.flags import TextParseFlags, TreebankFlags
from launch.tasks.trees.config import ORACLE
from launch.tasks.trees.flags import TrainingFlags
from launch.training.published import Column, Row, Scale, Table
from launch.training.task import Command, Task

with epy.lazy_imports():
    from launch.tasks.text import answers, experiment, model

_CONTROLS = Row("mean"), Row("balanced")  # ours: they show what the learned trees add

SENTIMENT = Table(
    "sentiment",
    "The Stanford Sentiment Treebank, accuracy",
    columns=(Column("Test"),),
    rows={
        "sst2": (
            *_CONTROLS,
            Row("lstm"),
            Row("rl_spinn", (86.5,)),
            Row("gumbel", (90.7,)),
            Row("cooperative", (90.2,)),
            Row("gold", (88.0,), oracle=True),
        ),
        "sst5": (
            *_CONTROLS,
            Row("lstm"),
            Row("gumbel", (53.7,)),
            Row("cooperative", (51.5,)),
            Row("gold", (51.0,), oracle=True),
        ),
    },
    scales={
        "smoke": Scale("10 minutes"),
        "quick": Scale("2 hours"),
        "encoder": Scale("2 hours"),
        "paper": Scale("weeks, and it needs GloVe's vectors"),
    },
)

_SHORT = {"data.longest_train": "24"}  # a chart's memory is cubic in the length
INFERENCE = Table(
    "inference",
    "Natural language inference, accuracy",
    columns=(Column("Test"),),
    rows={
        "snli": (
            *_CONTROLS,
            Row("lstm", (80.6,)),
            Row("rl_spinn", (80.5,)),
            Row("soft_cyk", (81.6,), "trained on up to 24 tokens", _SHORT),
            Row("gumbel", (85.6,)),
            Row("cooperative", (85.1,)),
        ),
        "multinli": (
            *_CONTROLS,
            Row("lstm", (69.1,)),
            Row("rl_spinn", (67.4,)),
            Row("gumbel", (69.5,)),
            Row("cooperative", (70.7,)),
        ),
    },
    scales={
        "smoke": Scale("an hour, most of it to read the whole corpora and score soft_cyk"),
        "quick": Scale("a day, most of it for soft_cyk and gumbel"),
        "together": Scale("the same, after 12 hours for the features of the whole corpora"),
        "paper": Scale("months, and it needs GloVe's vectors"),
    },
)

TASKS = tuple(
    Task(
        program="latent-tree",
        schema=schema_of(name),
        train=Command(TrainingFlags, lambda: experiment.make_experiment),
        evaluate=Command(TreebankFlags, lambda: answers.evaluate),
        answer=Command(TextParseFlags, lambda: answers.parse),
        default_data=PAPER,
        model=model,
        tables=[table for table in (SENTIMENT, INFERENCE) if name in table.rows],
        oracles=(ORACLE,),
        cards=lambda request: answers.cards(request),
        mistakes=lambda request: answers.mistakes(request),
    )
    for name in NAMES
)
