"""A model's answers to many inputs."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from launch.data.files import JsonObject
from launch.tasks.trees.parses import Label, Node, Parse, parse_of
from launch.tasks.trees.predictor import BeamTree, Prediction, Predictor

DIGITS = 6  # of a probability in a table; float32 has no more
SIDES = ("", "second_")
_SHOWN = 5  # parses, by `repr`


@dataclasses.dataclass(frozen=True, eq=False)
class Answers:
    """What a model makes of a list of inputs. It is also a sequence of their `Parse`s.

    Attributes:
      parses: one for each input, in order.
      classes: the model's labels. One of the task `grammar` has none, and its vectors are empty.
      class_probabilities: `[inputs, classes]`.
      vectors: `[inputs, width]`, the roots that were classified; `[inputs, 2, width]` for pairs.
      beams: from a model `with_beam`: for each input and each of its texts, the trees, best first.
    """

    parses: list[Parse]
    classes: list[Label]
    class_probabilities: np.ndarray
    vectors: np.ndarray
    beams: list[list[list[BeamTree]]] | None = None

    @property
    def nodes(self) -> list[Sequence[Node]] | None:
        """From a model of single texts on an encoder: for each input, the answer at each node."""
        nodes = [parse.nodes for parse in self.parses]
        return nodes if any(nodes) else None

    @property
    def labels(self) -> list[Label | None]:
        """Each input's most likely label."""
        return [parse.label for parse in self.parses]

    @property
    def probabilities(self) -> np.ndarray:
        """`[inputs]`, the probability of that label."""
        return np.array([parse.probability for parse in self.parses], np.float32)

    @property
    def trees(self) -> list[Any]:
        """Each input's tree as nested pairs of tokens, or for a pair of texts its two trees."""
        return [
            (parse.tree, parse.second_tree) if parse.second_tokens else parse.tree
            for parse in self.parses
        ]

    def __repr__(self) -> str:
        shown = "".join(f"\n  {parse}," for parse in self.parses[:_SHOWN])
        more = f"\n  and {len(self) - _SHOWN} more" if len(self) > _SHOWN else ""
        return f"Answers({shown}{more}\n)"

    def __len__(self) -> int:
        return len(self.parses)

    def __getitem__(self, index: int) -> Parse:
        return self.parses[index]

    def __iter__(self) -> Iterator[Parse]:
        return iter(self.parses)


class Input(NamedTuple):
    """One thing that `parse` is asked about."""

    texts: Sequence[str]  # one or two, as they were given
    line: int | None  # in the file; None for an argument
    is_empty: bool = False  # it lacks a text, and gets no answer


def answers_of(
    predictor: Predictor,
    found: Sequence[Prediction],
    classes: Sequence[Label],
    inputs: Sequence[Sequence[Sequence[str]]],
) -> Answers:
    """`inputs` has the tokens of each input's texts."""
    parses = [parse_of(answer, classes, texts) for answer, texts in zip(found, inputs, strict=True)]
    chances = np.array([answer.chances for answer in found], np.float32)
    chances = chances.reshape(len(found), len(classes))
    vectors = np.array([answer.vector for answer in found], np.float32)
    beams = [answer.beams or [] for answer in found] if predictor.beam > 1 else None
    vectors = vectors.reshape(len(found), *predictor.vector_shape)
    return Answers(parses, list(classes), chances, vectors, beams)


def scored_row(given: Input, truth: Label, predicted: Label, probability: float) -> JsonObject:
    """A row of `eval --out`."""
    return {
        **({} if given.line is None else {"line": given.line}),
        **{f"{side}text": text for side, text in zip(SIDES, given.texts, strict=False)},
        "truth": truth,
        "predicted": predicted,
        "probability": round(probability, DIGITS),
        "correct": predicted == truth,
    }
