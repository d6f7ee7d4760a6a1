"""`latent-tree parse` on ListOps."""

import dataclasses
import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from launch.errors import UserError
from launch.listops.files import read_lines, read_tokens
from launch.listops.model import Parse, open_model
from tree_jax import drawing, trees

Result = tuple[str, Parse]


def parse_texts(
    name: str, texts: Sequence[str], file: Path | None, overrides: Mapping[str, str]
) -> list[Result]:
    placed = [(f"expression {number}", text) for number, text in enumerate(texts, 1)]
    placed += read_lines(file) if file else []
    if not placed:
        raise UserError('give an expression in quotes, such as "[MAX 1 [MIN 2 3 ] 9 ]", or --file')
    inputs = [read_tokens(text, place) for place, text in placed]
    model = open_model(name, overrides)[0]
    if len(inputs) < model.batch_size:
        model = dataclasses.replace(model, batch_size=1)
    return list(zip((text for _, text in placed), model.parse_tokens(inputs), strict=True))


def as_text(results: Sequence[Result]) -> str:
    return "\n\n".join(
        f"{_caption(parse)}\n{drawing.as_text(parse.tokens, parse.order)}" for _, parse in results
    )


def as_svg(results: Sequence[Result]) -> str:
    return drawing.as_svg(
        [drawing.Figure(_caption(parse), parse.tokens, parse.order) for _, parse in results]
    )


def as_json(results: Sequence[Result]) -> str:
    """Trees are spliced in as text, since `json` recurses and a tree may be 4095 deep."""

    def one(text: str, parse: Parse) -> str:
        flat = {"text": text, "label": parse.label, "probability": parse.probability}
        tree = trees.fold(list(map(json.dumps, parse.tokens)), parse.order, "[{}, {}]".format)
        return f'{json.dumps(flat, ensure_ascii=False)[:-1]}, "tree": {tree}}}'

    return f'{{"results": [{", ".join(one(*result) for result in results)}]}}'


def _caption(parse: Parse) -> str:
    return f"Answer: {parse.label} (probability {parse.probability:.3f})"
