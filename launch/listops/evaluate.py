"""`latent-tree eval` on ListOps."""

import logging
import re
from collections.abc import Mapping, Sequence
from typing import Any

from launch.errors import UserError
from launch.listops import data
from launch.listops.model import ListOpsModel, open_model
from launch.scores import accuracy_scores, format_accuracy
from tree_jax.curriculum import Window
from tree_jax.tasks.listops import Example, measures

_MOST_GENERATED = 100_000


def score_examples(
    model: ListOpsModel,
    examples: Sequence[Example],
    windows: Sequence[Window] = measures.LENGTH_WINDOWS,
) -> dict[str, Any]:
    parses = model.parse_tokens([tokens for tokens, _ in examples])
    answers = [parse.label for parse in parses]
    correct = sum(answer == label for answer, (_, label) in zip(answers, examples, strict=True))
    return {
        **accuracy_scores(correct, len(examples)),
        **measures.tree_agreement(examples, [parse.order for parse in parses]),
        **measures.accuracy_by_group(examples, answers, windows),
        "fingerprint": data.fingerprint(examples),
    }


def evaluate_model(
    name: str,
    source: str,
    split: str,
    lengths: str | None,
    count: int,
    overrides: Mapping[str, str],
) -> dict[str, Any]:
    model, config, stored = open_model(name, overrides)
    if lengths is None:
        split, examples = data.load_split(source, config, split)
        scores = score_examples(model, examples)
        held_out = [own.get("fingerprint") for own in stored.scores.values()]
        if split in ("test", data.UNSPLIT) and scores["fingerprint"] not in held_out:
            logging.getLogger(__name__).info(
                "this is not the test set that the model's training left out, "
                "so it may have trained on some of these inputs"
            )
    else:
        if source != data.GENERATED or split != "test":
            raise UserError("--lengths generates test inputs, so it takes no --data or --split")
        if not 1 <= count <= _MOST_GENERATED:
            raise UserError(f"--count must be from 1 to {_MOST_GENERATED}")
        windows = _read_windows(lengths)
        scores = score_examples(model, data.examples_of_lengths(config, windows, count), windows)
    return {**scores, "data": source, "split": split, "method": config.method, "step": stored.step}


def format_scores(scores: dict[str, Any]) -> str:
    lines = [f"{scores['split']}: {format_accuracy(scores)}"]
    lines.append(f"F1 against gold trees: {scores['f1']:.1%}")
    if scores["operator_spans"] is not None:
        lines.append(f"inner operator spans found: {scores['operator_spans']:.1%}")
    for title in "length", "operator":
        lines += ["", f"{title:10} accuracy   count"]
        lines += [
            f"{name:10} {group['accuracy']:8.1%} {group['count']:7}"
            for name, group in scores[f"by_{title}"].items()
        ]
    return "\n".join(lines)


def _read_windows(text: str) -> list[Window]:
    found = [re.fullmatch(r"\s*([0-9]{1,9})-([0-9]{1,9})\s*", part) for part in text.split(",")]
    if not all(found):
        raise UserError(f"--lengths must be windows such as 200-300,900-1000, not {text!r}")
    return list(dict.fromkeys((int(match[1]), int(match[2])) for match in found if match))
