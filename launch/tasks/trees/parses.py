"""What `latent-tree parse` prints and draws."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from launch.reports import markup
from launch.tasks.trees.predictor import Prediction
from tree_jax import drawing, trees


class Parse(NamedTuple):
    """An order is None from a model with no tree. The last two fields are for pairs of texts."""

    label: Any
    probability: float
    tokens: list[str]
    order: list[int] | None
    second_tokens: list[str] | None = None
    second_order: list[int] | None = None

    @property
    def tree(self) -> Any:
        """Nested pairs of tokens."""
        return None if self.order is None else trees.to_nested(self.tokens, self.order)

    @property
    def second_tree(self) -> Any:
        if self.second_tokens is None or self.second_order is None:
            return None
        return trees.to_nested(self.second_tokens, self.second_order)


Result = tuple[Sequence[str], Parse]  # with the one or two texts as they were given


def parse_of(found: Prediction, label: Any, texts: Sequence[Sequence[str]]) -> Parse:
    orders: Sequence[list[int] | None] = found.orders or [None for _ in texts]
    parse = Parse(label, found.probability, list(texts[0]), orders[0])
    return (
        parse._replace(second_tokens=list(texts[1]), second_order=orders[1]) if texts[1:] else parse
    )


def as_text(results: Sequence[Result]) -> str:
    def one(parse: Parse) -> str:
        drawn = [
            " ".join(tokens) if order is None else drawing.as_text(tokens, order)
            for tokens, order in _sides(parse)
        ]
        return _caption(parse) + "\n" + "\n\n".join(drawn)

    return "\n\n".join(one(parse) for _, parse in results)


def as_svg(results: Sequence[Result]) -> str:
    return drawing.as_svg([figure for _, parse in results for figure in figures(parse)])


def figures(parse: Parse) -> list[drawing.Figure]:
    return [
        drawing.Figure("" if side else _caption(parse), tokens, order or ())
        for side, (tokens, order) in enumerate(_sides(parse))
    ]


def as_json(results: Sequence[Result]) -> str:
    """Trees are spliced in as text, since `json` recurses and a tree may be 4095 deep."""

    def dump(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False)

    def one(texts: Sequence[str], parse: Parse) -> str:
        fields = [f'"label": {dump(parse.label)}, "probability": {dump(parse.probability)}']
        for side, text, (tokens, order) in zip(("", "second_"), texts, _sides(parse), strict=False):
            leaves = list(map(dump, tokens))
            tree = "null" if order is None else trees.fold(leaves, order, "[{}, {}]".format)
            fields = [f'"{side}text": {dump(text)}', *fields, f'"{side}tree": {tree}']
        return f"{{{', '.join(fields)}}}"

    return f'{{"results": [{", ".join(one(*result) for result in results)}]}}'


def card(parse: Parse, truth: object) -> str:
    """The trees and the verdict, as HTML for a report."""
    drawn = drawing.as_svg([figure._replace(caption="") for figure in figures(parse)])
    return markup.card(parse.label == truth, drawn, markup.verdict(parse.label, truth))


def _sides(parse: Parse) -> list[tuple[list[str], list[int] | None]]:
    second = [(parse.second_tokens, parse.second_order)] if parse.second_tokens else []
    return [(parse.tokens, parse.order), *second]


def _caption(parse: Parse) -> str:
    return f"Answer: {parse.label} (probability {parse.probability:.3f})"
