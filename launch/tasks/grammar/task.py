"""Grammar, as the commands see it."""

from etils import epy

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
    experiment=lambda *given: experiment.make_experiment(*given),
    default_data="",
    model=model,
    commands={
        "eval": Command(GrammarEvalFlags, lambda *given: answers.evaluate(*given)),
        "parse": Command(TextParseFlags, lambda *given: answers.parse_inputs(*given)),
    },
    loan=Loan(NAMES, OF_THE_PARSER),
)
