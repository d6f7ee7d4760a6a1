"""Sentiment, inference and users' own labelled text, as the commands see them."""

from collections.abc import Mapping
from typing import Any

from etils import epy

from launch.data.sources import PAPER
from launch.tasks.text.config import NAMES, schema_of
from launch.tasks.trees import flags as trees
from launch.tasks.trees.config import ORACLE
from launch.training.task import Command, NamedRows, Task

with epy.lazy_imports():
    from launch.tasks.text import answers, model, training, weights

# Havrylov, Kruszewski and Joulin (2019), with the rivals' that they quote.
_PUBLISHED = {
    "sst2": {"cooperative": 90.2, "gold": 88.0, "rl_spinn": 86.5, "gumbel": 90.7},
    "sst5": {"cooperative": 51.5, "gold": 51.0, "gumbel": 53.7},
    "snli": {"cooperative": 85.1, "lstm": 80.6, "rl_spinn": 80.5, "soft_cyk": 81.6, "gumbel": 85.6},
    "multinli": {"cooperative": 70.7, "lstm": 69.1, "rl_spinn": 67.4, "gumbel": 69.5},
}


def _named_rows(vocabulary: Mapping[str, Any]) -> list[NamedRows]:
    """One function for all these tasks, so that a model of one can start a run of another."""
    return weights.named_rows(vocabulary)


TASKS = tuple(
    Task(
        program="latent-tree",
        schema=schema_of(name),
        experiment=lambda config, flags: training.make_experiment(
            config, flags.data, flags.test_data, flags.earlier_vocabulary
        ),
        data_flags=trees.TrainingFlags,
        default_data=PAPER,
        open_model=lambda stored: model.open_model(stored, {}),
        named_rows=_named_rows,
        weight_shapes=lambda stored: weights.shapes_of(stored),
        commands={
            "eval": Command(trees.EvalFlags, lambda *given: answers.evaluate_model(*given)),
            "parse": Command(trees.ParseFlags, lambda *given: answers.parse_inputs(*given)),
        },
        published=_PUBLISHED.get(name, {}),
        oracles=(ORACLE,),
        cards=lambda request: answers.cards(request),
        mistakes=lambda request: answers.mistakes(request),
    )
    for name in NAMES
)
