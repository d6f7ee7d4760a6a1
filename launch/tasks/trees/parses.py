"""What `latent-tree parse` prints and draws."""

import dataclasses
import json
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from launch.reports import markup
from launch.tasks.trees.predictor import BeamTree, Prediction
from launch.training.task import strict_json
from tree_jax import drawing, trees

Label = int | str


class Node(NamedTuple):
    """What a model makes of one phrase of its tree.

    Attributes:
      first: the phrase's first token, counted from 0.
      last: its last token.
      label: the likeliest one, if this node were the root.
      probability: that label's.
    """

    first: int
    last: int
    label: Label
    probability: float


@dataclasses.dataclass(frozen=True)
class Parse:
    """A model's answer to one input. A notebook draws it.

    Attributes:
      label: the likeliest one. None from a model that only parses.
      probability: that label's.
      tokens: the text's.
      order: the gaps between tokens, as merges close them. None from a model with no tree.
      second_tokens: those of a pair's second text.
      second_order: its tree.
      nodes: from a model of single texts on an encoder: the answer at each node, the root last.
      vector: the root that was classified, or a pair's two.
    """

    label: Label | None
    probability: float | None
    tokens: list[str]
    order: list[int] | None
    second_tokens: list[str] | None = None
    second_order: list[int] | None = None
    nodes: Sequence[Node] = dataclasses.field(default=(), repr=False)
    vector: np.ndarray | None = dataclasses.field(default=None, repr=False, compare=False)

    @property
    def tree(self) -> Any:
        """Nested pairs of tokens."""
        return None if self.order is None else trees.to_nested(self.tokens, self.order)

    @property
    def second_tree(self) -> Any:
        """That of a pair's second text."""
        if self.second_tokens is None or self.second_order is None:
            return None
        return trees.to_nested(self.second_tokens, self.second_order)

    @property
    def spans(self) -> list[tuple[int, int]] | None:
        """For the phrase that each merge makes, its first token and its last plus one."""
        return _spans_of(self.order)

    @property
    def second_spans(self) -> list[tuple[int, int]] | None:
        """Those of a pair's second text."""
        return _spans_of(self.second_order)

    @property
    def brackets(self) -> str | None:
        """The tree on one line, as `nltk.Tree.fromstring` reads it."""
        return None if self.order is None else brackets_of(self)[0]

    @property
    def second_brackets(self) -> str | None:
        """That of a pair's second text."""
        return None if self.second_order is None else brackets_of(self)[1]

    @property
    def notes(self) -> Mapping[trees.Span, str]:
        """What a drawing writes at each node, if anything."""
        return {(first, last): f"{label} {chance:.2f}" for first, last, label, chance in self.nodes}

    def _repr_svg_(self) -> str | None:
        return None if self.order is None else drawing.as_svg(figures(self))


def _spans_of(order: list[int] | None) -> list[tuple[int, int]] | None:
    if order is None:
        return None
    return [(first, last + 1) for first, last in trees.merged_spans(order, len(order) + 1)]


class Result(NamedTuple):
    """What `parse` shows of one input."""

    texts: Sequence[str]  # one or two, as they were given
    line: int | None  # in the file; None for an argument
    parse: Parse | None  # None for a row with no text
    more: dict[str, Any]  # the fields that flags add
    beams: Sequence[Sequence[BeamTree]] = ()  # one for each text, if there was a search


def _nodes_of(found: Prediction, classes: Sequence[Label]) -> list[Node]:
    """The leaves, and then each merge's parent, so that the root is last."""
    if found.nodes is None or found.orders is None:
        return []
    (order,) = found.orders
    spans = [(token, token) for token in range(len(order) + 1)]
    spans += trees.merged_spans(order, len(order) + 1)
    return [
        Node(*span, classes[int(chances.argmax())], float(chances.max()))
        for span, chances in zip(spans, found.nodes, strict=True)
    ]


def parse_of(found: Prediction, classes: Sequence[Label], texts: Sequence[Sequence[str]]) -> Parse:
    """A prediction with its label and its tokens spelt out."""
    orders: Sequence[list[int] | None] = found.orders or [None for _ in texts]
    label, probability = (classes[found.label], found.probability) if classes else (None, None)
    tokens, order = (list(texts[1]), orders[1]) if texts[1:] else (None, None)
    nodes = _nodes_of(found, classes)
    return Parse(label, probability, list(texts[0]), orders[0], tokens, order, nodes, found.vector)


def as_text(results: Sequence[Result]) -> str:
    """Each answer above its trees, which are drawn unless brackets were asked for."""

    def one(result: Result) -> str:
        if not result.parse:
            return f"Line {result.line}: no text"
        lines = [_caption(result.parse)]
        lines += [
            f"  {p:.3f}  {label}" for label, p in result.more.get("probabilities", {}).items()
        ]
        drawn = [
            " ".join(tokens) if order is None else drawing.as_text(tokens, order)
            for tokens, order in _sides(result.parse)
        ]
        if result.parse.notes:
            parse = result.parse
            drawn = [drawing.as_outline(parse.tokens, parse.order or (), parse.notes)]
        if "brackets" in result.more:
            drawn = brackets_of(result.parse)
        if result.beams:
            draw = drawing.as_brackets if "brackets" in result.more else drawing.as_text
            drawn = [
                f"{_beam_caption(rank, found)}\n{draw(tokens, found.order)}"
                for (tokens, _), beam in zip(_sides(result.parse), result.beams, strict=True)
                for rank, found in enumerate(beam, 1)
            ]
        return "\n".join([*filter(None, lines), "\n\n".join(drawn)])

    return "\n\n".join(map(one, results))


def as_svg(results: Iterable[Result]) -> str:
    """All the trees, in one picture."""
    drawn = (figures(result.parse) for result in results if result.parse)
    return drawing.as_svg([figure for of_input in drawn for figure in of_input])


def brackets_of(parse: Parse) -> list[str]:
    """Each text's tree on one line, as a treebank has it."""
    return [drawing.as_brackets(tokens, order or ()) for tokens, order in _sides(parse)]


def figures(parse: Parse) -> list[drawing.Figure]:
    """One for each text. The first has the answer as its caption."""
    return [
        drawing.Figure("" if side else _caption(parse), tokens, order or (), parse.notes)
        for side, (tokens, order) in enumerate(_sides(parse))
    ]


def as_json(results: Sequence[Result]) -> str:
    """Trees are spliced in as text, since `json` recurses and a tree may be 4095 deep."""

    def dump(value: Any) -> str:
        return (
            json.dumps(value, ensure_ascii=False) if isinstance(value, str) else strict_json(value)
        )

    def spliced(fields: Mapping[str, str]) -> str:
        return "{" + ", ".join(f'"{name}": {value}' for name, value in fields.items()) + "}"

    def tree(tokens: Sequence[str], order: list[int] | None) -> str:
        leaves = list(map(dump, tokens))
        return "null" if order is None else trees.fold(leaves, order, "[{}, {}]".format)

    def beam_tree(tokens: Sequence[str], found: BeamTree) -> str:
        numbers = {"probability": math.exp(found.log_probability)}
        numbers |= {"log_probability": found.log_probability, "share": found.share}
        fields = {name: dump(number) for name, number in numbers.items()}
        return spliced({"tree": tree(tokens, found.order), **fields})

    def one(result: Result) -> str:
        texts, line, parse, more, beams = result
        fields = {"label": "null", "probability": "null"}
        if parse:
            fields = {"label": dump(parse.label), "probability": dump(parse.probability)}
        sides = _sides(parse) if parse else [([], None) for _ in texts]
        for side, text, (tokens, order) in zip(("", "second_"), texts, sides, strict=False):
            fields = {f"{side}text": dump(text), **fields, f"{side}tree": tree(tokens, order)}
        for side, (tokens, _), beam in zip(("", "second_"), sides, beams, strict=False):
            fields[f"{side}beam"] = f"[{', '.join(beam_tree(tokens, found) for found in beam)}]"
        if parse and parse.nodes:
            fields["nodes"] = dump([node._asdict() for node in parse.nodes])
        if line is not None:
            fields["line"] = str(line)
        fields |= {name: dump(value) for name, value in more.items()}
        return spliced(fields)

    return spliced({"results": f"[{', '.join(map(one, results))}]"})


def card(parse: Parse, truth: object) -> str:
    """The trees and the verdict, as HTML for a report."""
    drawn = drawing.as_svg([figure._replace(caption="") for figure in figures(parse)])
    return markup.card(parse.label == truth, drawn, markup.verdict(parse.label, truth))


def _sides(parse: Parse) -> list[tuple[list[str], list[int] | None]]:
    second = [(parse.second_tokens, parse.second_order)] if parse.second_tokens else []
    return [(parse.tokens, parse.order), *second]


def _caption(parse: Parse) -> str:
    if parse.label is None:
        return ""
    return f"Answer: {parse.label} (probability {parse.probability:.3f})"


def _beam_caption(rank: int, found: BeamTree) -> str:
    least = math.exp(found.log_probability)
    return f"Tree {rank}: {found.share:.1%} of the beam (probability at least {least:.3g})"
