"""`latent-tree eval` on ListOps."""

import logging
import re
from collections.abc import Sequence
from typing import Any

from launch.data.sources import GENERATED
from launch.runtime.errors import UserError
from launch.storage import models
from launch.tasks.listops import data
from launch.tasks.listops.flags import EvalFlags
from launch.tasks.listops.model import ListOpsModel, open_model
from launch.tasks.trees import predictor
from launch.tasks.trees.comparison import Evaluation
from tree_jax.analysis import Forest
from tree_jax.curriculum import Window
from tree_jax.tasks.listops import Example, measures
from tree_jax.tasks.listops.expressions import gold_order

_MOST_GENERATED = 100_000
_log = logging.getLogger(__name__)


def score_examples(
    model: ListOpsModel,
    examples: Sequence[Example],
    windows: Sequence[Window] = measures.LENGTH_WINDOWS,
) -> tuple[dict[str, Any], Forest]:
    inputs, labels = zip(*examples, strict=True)
    found = model.predict(inputs)
    forest = predictor.forest(found)
    scores = {
        **predictor.score(found, labels, ((gold_order(tokens),) for tokens in inputs)),
        "operator_spans": measures.operator_spans_found(examples, forest) if forest else None,
        **measures.accuracy_by_group(examples, [answer.label for answer in found], windows),
        "fingerprint": data.fingerprint(examples),
    }
    return scores, forest


def evaluate_model(stored: models.StoredModel, flags: EvalFlags) -> Evaluation:
    model = open_model(stored, flags.overrides)
    source, split, lengths, count = flags.data or GENERATED, flags.split, flags.lengths, flags.count
    if lengths is not None:
        if source != GENERATED or split != "test":
            raise UserError("--lengths generates test inputs, so it takes no --data or --split")
        if not 1 <= count <= _MOST_GENERATED:
            raise UserError(f"--count must be from 1 to {_MOST_GENERATED}")
        windows = _read_windows(lengths)
        examples = data.examples_of_lengths(model.config, windows, count)
        return Evaluation(stored, source, split, *score_examples(model, examples, windows))
    notes: list[str] = []
    split, examples = data.load_split(source, model.config, split)
    examples = data.short_enough(examples, split, model.config, source, notes)
    held_out = [scores.get("fingerprint") for scores in stored.scores.values()]
    if split in ("test", data.UNSPLIT) and data.fingerprint(examples) not in held_out:
        notes.append(
            "this is not the test set that the model's training left out, "
            "so it may have trained on some of these inputs"
        )
    for note in notes:
        _log.info("%s", note)
    return Evaluation(stored, source, split, *score_examples(model, examples))


def _read_windows(text: str) -> list[Window]:
    found = [re.fullmatch(r"\s*([0-9]{1,9})-([0-9]{1,9})\s*", part) for part in text.split(",")]
    if not all(found):
        raise UserError(f"--lengths must be windows such as 200-300,900-1000, not {text!r}")
    return list(dict.fromkeys((int(match[1]), int(match[2])) for match in found if match))
