"""`l3 infer` on shapes."""

from l3_jax.shapes import infer
from launch.data.images import read_image
from launch.runtime.errors import blaming_input
from launch.storage.models import StoredModel
from launch.tasks.concepts import traces
from launch.tasks.shapes import familiarity
from launch.tasks.shapes.config import InferFlags
from launch.tasks.shapes.model import open_model
from launch.training.task import Output, Report


def describe_images(stored: StoredModel, flags: InferFlags) -> Output:
    """Says what some pictures have in common, and whether each query matches."""
    stored = stored.with_overrides(flags.overrides)
    learner, config = traces.remembering(open_model(stored)), stored.config
    examples, queries, description = flags.files, flags.query, flags.description
    # Other models may have learned from oblong pictures, which training shrinks whole.
    crop_bars = familiarity.knows_generated_scenes(stored)
    images = {path: read_image(path, crop_bars=crop_bars) for path in (*examples, *queries)}
    by_name = {str(path): image for path, image in images.items()}
    warnings = familiarity.warn_of_pictures(stored, by_name)
    shown, asked = ([images[path] for path in paths] for paths in (examples, queries))
    with blaming_input():
        found = infer(learner, shown, asked, description=description, seed=config.seed)
    missed = [
        str(path)
        for path, chance in zip(examples, found.example_probabilities, strict=True)
        if chance <= 0.5
    ]
    report = {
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
        "warnings": warnings,
    }
    return Output(report, _format_report, status=int(flags.strict and bool(missed or warnings)))


def _format_report(report: Report) -> str:
    text = report["description"]
    lines = ["This model uses no descriptions." if text is None else f"Description: {text}"]
    if report["unknown_words"]:
        lines.append(f"The model does not know: {', '.join(report['unknown_words'])}")
    if report["examples"]:
        lines.append(f"It fits {report['fitted']} of {report['examples']} examples.")
        lines += [f"  missed: {path}" for path in report["missed"]]
    if report["predictions"]:
        lines.append("")
    for query in report["predictions"]:
        verdict = "matches" if query["match"] else "does not match"
        lines.append(f"  {query['input']}: {verdict} (probability {query['probability']:.3f})")
    if report["alternatives"]:
        lines += ["", "Next best:", *(f"  {row['description']}" for row in report["alternatives"])]
    return "\n".join(lines)
