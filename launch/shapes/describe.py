"""`l3 infer` on shapes."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from l3_jax.shapes import infer
from launch import models
from launch.errors import UserError
from launch.shapes.images import read_image
from launch.shapes.learners import open_model

_DARK = 32  # of 255


def describe_images(
    stored: models.StoredModel,
    examples: Sequence[Path],
    queries: Sequence[Path],
    description: str | None,
    overrides: Mapping[str, str],
) -> dict[str, Any]:
    learner, config, _ = open_model(stored, overrides)
    images = {path: read_image(path) for path in (*examples, *queries)}
    shown, asked = ([images[path] for path in paths] for paths in (examples, queries))
    try:
        found = infer(learner, shown, asked, description=description, seed=config.seed)
    except ValueError as error:
        raise UserError(str(error)) from None
    for path, image in images.items():
        if config.features.kind == "glimpses" and np.median(image.max(-1)) > _DARK:
            logging.getLogger(__name__).info(
                "%s: the background is not black, and this model knows only shapes on black", path
            )
    missed = [
        str(path)
        for path, chance in zip(examples, found.example_probabilities, strict=True)
        if chance <= 0.5
    ]
    return {
        "description": found.description,
        "searched": description is None and found.description is not None,
        "examples": len(examples),
        "fitted": len(examples) - len(missed),
        "missed": missed,
        "predictions": [
            {"input": str(path), "match": chance > 0.5, "probability": chance}
            for path, chance in zip(queries, found.probabilities, strict=True)
        ],
        "alternatives": [{"description": text} for text in found.alternatives],
        "unknown_words": found.unknown_words,
    }


def format_report(report: Mapping[str, Any]) -> str:
    text = report["description"]
    lines = ["This model uses no descriptions." if text is None else f"Description: {text}"]
    if report["unknown_words"]:
        lines.append(f"The model does not know: {', '.join(report['unknown_words'])}")
    if report["examples"]:
        lines.append(f"It fits {report['fitted']} of {report['examples']} examples.")
        lines += [f"  missed: {path}" for path in report["missed"]]
    if report["predictions"]:
        lines.append("")
    for own in report["predictions"]:
        verdict = "matches" if own["match"] else "does not match"
        lines.append(f"  {own['input']}: {verdict} (probability {own['probability']:.3f})")
    if report["alternatives"]:
        lines += ["", "Next best:", *(f"  {own['description']}" for own in report["alternatives"])]
    return "\n".join(lines)
