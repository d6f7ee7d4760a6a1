"""A ListOps model's answers and trees, for `parse` and for a report."""

from collections.abc import Iterator
from pathlib import Path

from launch.data import folders
from launch.data.records import RecordFile
from launch.runtime.errors import UserError
from launch.storage.models import StoredModel
from launch.tasks.listops import data
from launch.tasks.listops.files import read_file, read_files, read_tokens
from launch.tasks.listops.model import open_model
from launch.tasks.trees.answers import Input, Parsed
from launch.tasks.trees.flags import ParseFlags
from launch.tasks.trees.parses import card
from launch.training.task import CardRequest


def parse_inputs(stored: StoredModel, flags: ParseFlags) -> Parsed:
    if not flags.text and not flags.file:
        raise UserError('give an expression in quotes, such as "[MAX 1 [MIN 2 3 ] 9 ]", or --file')
    inputs = [Input([text], None) for text in flags.text]
    tokens = [read_tokens(text, f"expression {n}") for n, text in enumerate(flags.text, 1)]
    file = _read(flags.file, flags.sheet) if flags.file else None
    for place, fields, line in file.records if file else ():
        inputs.append(Input([text := fields["expression"]], line, is_empty=not text))
        if text:
            tokens.append(read_tokens(text, place))
    if not tokens:
        raise UserError(f"{flags.file}: no row has an expression")
    model = open_model(stored, flags.overrides).with_beam(flags.beam)
    return Parsed(inputs, model.parse_tokens(tokens), file)


def _read(path: Path, sheet: str) -> RecordFile:
    if not folders.holds_splits(path):
        return read_file(path, sheet=sheet)
    if file := read_files(path, ["test"]).get("test"):
        return file
    raise UserError(f"{path} has no test split; give --file one of its files")


def cards(request: CardRequest) -> Iterator[str]:
    model = open_model(request.stored, {})
    split, every = data.load_split(request.source, model.config, request.split)
    every = data.short_enough(every, split, model.config, request.source, [])
    inputs, labels = zip(*(every[index] for index in request.chosen(len(every))), strict=True)
    return map(card, model.parse_tokens(inputs), labels)
