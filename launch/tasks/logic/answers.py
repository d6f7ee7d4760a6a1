"""A logic model's scores, answers and trees, for `eval`, `parse` and a report."""

import functools
from collections.abc import Iterator

from launch.data.sources import GENERATED
from launch.storage.models import StoredModel
from launch.tasks.logic import data
from launch.tasks.logic.model import LANGUAGE, open_model
from launch.tasks.trees import formal
from launch.tasks.trees.comparison import Evaluation
from launch.tasks.trees.flags import EvalFlags
from launch.training.task import CardRequest

parse = functools.partial(formal.parse, LANGUAGE)


def evaluate(stored: StoredModel, flags: EvalFlags) -> Evaluation:
    """Scores a split, also by the number of operators."""
    stored, source = stored.with_overrides(flags.overrides), flags.data or GENERATED
    model = open_model(stored).with_beam(flags.beam)
    return model.evaluate(stored, source, *data.load_split(source, stored.config, flags.split))


def cards(request: CardRequest) -> Iterator[str]:
    """Each draws both formulas' trees."""
    _, every = data.load_split(request.source, request.stored.config, request.split)
    return open_model(request.stored).cards(request.chosen(every))
