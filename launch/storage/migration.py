"""What earlier releases stored, brought to today's form as it is read. The files stay as they are.

All of them are of format 1, which has only gained fields. This module alone knows what a missing
field stands for. `tests/stored/` has a sample of each kind of file.
"""

import bisect
import itertools
import math
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from launch.data.files import JsonObject
from launch.pretrained.spelling import Run, Speller
from launch.runtime.errors import UserError
from launch.settings.schema import flatten

_OF_TEXT = {
    "estimator.fresh_dropout": False,
    "estimator.running_statistics": False,
    "head.output_bound": 0.0,
    "vectors.missing_scale": 0.1,
    "data.longest_train_pair": 0,
    "penn_tokens": False,
}
# By task: how things worked before a field existed, where its first preset now does otherwise.
_BEFORE_THE_FIELD: dict[str, JsonObject] = {
    **dict.fromkeys(("sst2", "sst5", "snli", "multinli", "text"), _OF_TEXT),
    "grammar": {"penn_tokens": False},
    "shapes": {"episodes.augment": False, "search.by_count": False},
    "edits": {"judge.tasks": 0},  # such a model has no judge, and takes the shipped one
    "photos": {"search.everyday_words": False},
}
_GENERATED_SHAPES = ("generated", "paper", "tfds:l3_shapeworld")
_SCALE_OF_GENERATED_SHAPES = (2.02, 0.126)


def upgrade_config(fields: JsonObject) -> dict[str, Any]:
    """A config's fields under their dotted names, with those that an older one lacks."""
    return {**_BEFORE_THE_FIELD.get(str(fields.get("task")), {}), **flatten(fields)}


def upgrade_record(record: JsonObject) -> dict[str, Any]:
    """Fills in a run.json or a model.json."""
    upgraded = dict(record)
    if "test_data" not in record:
        upgraded["test_data"] = _test_data_in(record.get("command", ""))
    for name in {"vocabulary", "init_vocabulary"} & record.keys():
        vocabulary = upgraded[name] = dict(record[name])
        if "encoder" in vocabulary:
            vocabulary["encoder"] = {"spelling": _FirstSpeller.version, **vocabulary["encoder"]}
        if "backbone" in vocabulary:  # as in every model of shapes
            is_generated = record.get("data") in _GENERATED_SHAPES
            vocabulary.setdefault("scale", _SCALE_OF_GENERATED_SHAPES if is_generated else None)
    return upgraded


def upgrade_notes(notes: JsonObject) -> dict[str, Any]:
    """Of a checkpoint to resume from. The first release saved one only after its validation."""
    return {"validated": True, **notes}


def check_weights(path: Path, weights: Mapping[str, Any]) -> None:
    """For an export with no checksum, as the first release made: refuses what is not finite."""
    for name, array in weights.items():
        if not math.isfinite(array.sum()):
            raise UserError(f"{path}: damaged, since {name} is not finite. Export the model again")


def _test_data_in(command: str) -> str:
    words = "\0".join(shlex.split(command))
    sources = re.findall(r"\0--test_data[=\0]([^\0]+)", words)
    return sources[-1] if sources else ""


class _SecondSpeller(Speller):
    """Puts a space before a text."""

    version = 2
    before_a_text = " "


class _FirstSpeller(_SecondSpeller):
    """Also ignores the raw text's spaces, and only estimates which pieces are a word's."""

    version = 1
    keeps_raw_spaces = False

    def pieces_of_run(self, run: Run, space: str) -> tuple[list[int], list[range]]:
        """Stretches the pieces to the words' length, and sees where each word then lies."""
        pieces = self.tokenizer.encode(space + "".join(run)) or [self.last_mark]
        shown = (self.tokenizer.decode(piece).removeprefix("##") for piece in pieces)
        of_pieces, of_words = [max(1, len(text)) for text in shown], list(map(len, run))
        word_ends = [end * sum(of_pieces) for end in itertools.accumulate(of_words, initial=0)]
        piece_ends = [end * sum(of_words) for end in itertools.accumulate(of_pieces, initial=0)]
        return pieces, [
            range(bisect.bisect_right(piece_ends, start) - 1, bisect.bisect_left(piece_ends, end))
            for start, end in itertools.pairwise(word_ends)
        ]


def speller_of(version: int) -> type[Speller]:
    """How a model on an encoder split words into pieces in training, and so must go on doing."""
    for speller in Speller, _SecondSpeller, _FirstSpeller:
        if speller.version == version:
            return speller
    raise UserError(f"this model's spelling, {version}, is a later release's. Please upgrade")
