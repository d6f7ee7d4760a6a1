"""Sentiment, inference and users' own labelled text, as the commands see them."""

from collections.abc import Mapping
from typing import Any

from etils import epy

from launch.data.sources import PAPER
from launch.tasks.text.config import NAMES, schema_of
from launch.tasks.text.tables import INFERENCE, SENTIMENT
from launch.tasks.trees import flags as trees
from launch.tasks.trees.config import ORACLE
from launch.training.task import Command, NamedRows, Task

with epy.lazy_imports():
    from launch.tasks.text import answers, model, training, weights


def _named_rows(vocabulary: Mapping[str, Any]) -> list[NamedRows]:
    """One function for all these tasks, so that a model of one can start a run of another."""
    return weights.named_rows(vocabulary)


TASKS = tuple(
    Task(
        program="latent-tree",
        schema=schema_of(name),
        experiment=lambda config, flags: training.make_experiment(
            config, flags.data, flags.test_data, flags.earlier_vocabulary, flags.own_vocabulary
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
        tables=[table for table in (SENTIMENT, INFERENCE) if name in table.rows],
        oracles=(ORACLE,),
        cards=lambda request: answers.cards(request),
        mistakes=lambda request: answers.mistakes(request),
    )
    for name in NAMES
)
