"""String editing as the commands see it, with Tables 2 and 3 of Andreas et al. (2018)."""

from etils import epy

from launch.data.sources import PAPER
from launch.settings.flags import DataFlags
from launch.tasks.concepts.flags import FillFlags
from launch.tasks.strings.config import SCHEMA, BenchFlags, EvalFlags
from launch.training.published import Column, Row, Scale, Table
from launch.training.task import Command, Task

with epy.lazy_imports():
    from launch.tasks.strings import answers, experiment, fill_table, model

# Under `paper_cpu`, a baseline's cheaper steps fill the seconds that L³'s take on one Zen 5 core.
_AS_LONG_AS_L3 = {"steps": "100000", "time_budget": "2250"}

TABLE2 = Table(
    "table2",
    "String editing, exact match",
    columns=(Column("Val", "val"), Column("Test")),
    rows={
        "strings": (
            Row("identity", (18, 18)),
            Row("multitask", (54, 50)),
            Row("meta", (66, 62)),
            Row("meta_joint", (63, 59)),
            Row("l3", (80, 76)),
        )
    },
    scales={
        "smoke": Scale("1 minute"),
        "quick": Scale("30 minutes", PAPER),
        "paper_cpu": Scale("4 hours", PAPER, for_baselines=_AS_LONG_AS_L3),
        "paper": Scale("over a week", PAPER),
    },
    lead=("l3", "meta"),
)

_REGEX = {"language": "regex"}
_ONE, _TOLD = {"hypotheses": "1"}, {"oracle": "description"}
TABLE3 = Table(
    "table3",
    "String editing by language and by kind of search, exact match",
    columns=(Column("Val", "val"),),
    rows={
        "strings": (
            Row("meta", (66,)),
            Row("l3", (66,), "English, 1 hypothesis", flags=_ONE),
            Row("l3", (80,), "English"),
            Row("l3", (75,), "English, true description", flags=_TOLD, oracle=True),
            Row("l3", (60,), "regex, 1 hypothesis", _REGEX, _ONE),
            Row("l3", (76,), "regex", _REGEX),
            Row("l3", (88,), "regex, true expression", _REGEX, _TOLD, oracle=True),
            Row("l3", (90,), "regex, run by an engine", _REGEX, {"oracle": "engine"}, oracle=True),
        )
    },
    scales={
        "smoke": Scale("1 minute"),
        "quick": Scale("30 minutes, or 10 after table2", PAPER),
        "paper_cpu": Scale("140 minutes, or 50 after table2", PAPER, for_baselines=_AS_LONG_AS_L3),
        "paper": Scale("about a week, or 3 days after table2", PAPER),
    },
)

TASK = Task(
    program="l3",
    schema=SCHEMA,
    train=Command(DataFlags, lambda: experiment.make_experiment),
    evaluate=Command(EvalFlags, lambda: answers.evaluate),
    answer=Command(FillFlags, lambda: fill_table.fill_table),
    bench_model=Command(BenchFlags, lambda: answers.bench),
    model=model,
    tables=(TABLE2, TABLE3),
    cards=lambda request: answers.cards(request),
)
