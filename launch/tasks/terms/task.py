"""Terms, as the commands see them."""

from etils import epy

from launch.data.sources import PAPER
from launch.settings.flags import DataFlags
from launch.tasks.terms.config import SCHEMA, EvalFlags, ParseFlags
from launch.training.task import Command, Task

with epy.lazy_imports():
    from launch.tasks.terms import answers, experiment, model

TASK = Task(
    program="latent-tree",
    schema=SCHEMA,
    train=Command(DataFlags, lambda: experiment.make_experiment),
    evaluate=Command(EvalFlags, lambda: answers.evaluate),
    answer=Command(ParseFlags, lambda: answers.parse),
    default_data=PAPER,
    model=model,
    cards=lambda request: answers.cards(request),
)
