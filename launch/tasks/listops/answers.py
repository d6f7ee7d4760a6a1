"""A ListOps model's answers and trees, for `parse` and for a report."""

from collections.abc import Iterator

from launch.runtime.errors import UserError
from launch.storage.models import StoredModel
from launch.tasks.listops import data
from launch.tasks.listops.files import read_lines, read_tokens
from launch.tasks.listops.model import open_model
from launch.tasks.trees.flags import ParseFlags
from launch.tasks.trees.parses import Result, card
from launch.training.task import CardRequest


def parse_inputs(stored: StoredModel, flags: ParseFlags) -> list[Result]:
    placed = [(f"expression {number}", text) for number, text in enumerate(flags.text, 1)]
    placed += read_lines(flags.file) if flags.file else []
    if not placed:
        raise UserError('give an expression in quotes, such as "[MAX 1 [MIN 2 3 ] 9 ]", or --file')
    inputs = [read_tokens(text, place) for place, text in placed]
    parses = open_model(stored, flags.overrides).parse_tokens(inputs)
    return [([text], parse) for (_, text), parse in zip(placed, parses, strict=True)]


def cards(request: CardRequest) -> Iterator[str]:
    model = open_model(request.stored, {})
    split, every = data.load_split(request.source, model.config, request.split)
    every = data.short_enough(every, split, model.config, request.source, [])
    inputs, labels = zip(*(every[index] for index in request.chosen(len(every))), strict=True)
    return map(card, model.parse_tokens(inputs), labels)
