"""Grammar, as the commands see it."""

from etils import epy

from launch.settings.flags import DataFlags
from launch.tasks.grammar.config import OF_THE_PARSER, SCHEMA
from launch.tasks.grammar.flags import GrammarEvalFlags
from launch.tasks.text.config import NAMES
from launch.tasks.text.flags import TextParseFlags
from launch.training.task import Command, Loan, Task

with epy.lazy_imports():
    from launch.tasks.grammar import answers, experiment, model


TASK = Task(
    program="latent-tree",
    schema=SCHEMA,
    train=Command(DataFlags, lambda: experiment.make_experiment),
    evaluate=Command(GrammarEvalFlags, lambda: answers.evaluate),
    answer=Command(TextParseFlags, lambda: answers.parse),
    default_data="",
    model=model,
    loan=Loan(NAMES, OF_THE_PARSER),
)
