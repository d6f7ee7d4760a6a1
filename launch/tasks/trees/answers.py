"""A model's answers to many inputs, and the files that `parse` and `eval` write of them."""

import dataclasses
import functools
import io
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from launch.data import outputs
from launch.data.files import JsonObject
from launch.data.records import RecordFile
from launch.data.write_back import OwnColumns
from launch.runtime.errors import UserError
from launch.tasks.trees.parses import Label, Node, Parse, Result, brackets_of, nodes_of, parse_of
from launch.tasks.trees.predictor import BeamTree, Prediction, Predictor

_DIGITS = 6  # of a probability in a table; float32 has no more
SIDES = ("", "second_")
_OWN_COLUMNS = OwnColumns(
    ("predicted", "probability"), "probability", others=r"probability_.*|(second_)?tree(_\d+)?"
)


@dataclasses.dataclass(frozen=True, eq=False)
class Answers:
    """What a model makes of a list of inputs. It is also a sequence of their `Parse`s.

    Attributes:
      parses: one for each input, in order.
      classes: the model's labels. One of the task `grammar` has none, and its vectors are empty.
      class_probabilities: `[inputs, classes]`.
      vectors: `[inputs, width]`, the roots that were classified; `[inputs, 2, width]` for pairs.
      beams: from a model `with_beam`: for each input and each of its texts, the trees, best first.
      nodes: from a model of single texts on an encoder: for each input, the answer at each node.
    """

    parses: list[Parse]
    classes: list[Label]
    class_probabilities: np.ndarray
    vectors: np.ndarray
    beams: list[list[list[BeamTree]]] | None = None
    nodes: list[list[Node]] | None = None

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


class Parsed(NamedTuple):
    """A task's part of `parse`."""

    inputs: Sequence[Input]
    answers: Answers  # to those that are not empty
    file: RecordFile | None


def in_groups(given: Sequence[str], size: int) -> Iterator[tuple[str, list[str]]]:
    """Each input's place and texts, of a command's arguments. A tab may also part a pair."""
    texts = [part for text in given for part in (text.split("\t") if size > 1 else [text])]
    for number, start in enumerate(range(0, len(texts), size), 1):
        of_input = texts[start : start + size]
        if len(of_input) < size:
            raise UserError(
                f"input {number}: this model reads pairs: two arguments, "
                "or two texts with a tab between them"
            )
        if not all(map(str.strip, of_input)):
            raise UserError(f"input {number}: the text is empty")
        yield f"input {number}", of_input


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
    nodes = [nodes_of(answer, classes) for answer in found]
    return Answers(parses, list(classes), chances, vectors, beams, nodes if any(nodes) else None)


def results_of(parsed: Parsed, *, probabilities: bool, trees: bool) -> list[Result]:
    """One for each input, with the further fields that were asked for."""
    answers, results = parsed.answers, []
    nothing: list[Any] = [[] for _ in answers]
    all_chances = answers.class_probabilities.tolist()
    answered = zip(
        answers.parses, all_chances, answers.beams or nothing, answers.nodes or nothing, strict=True
    )
    for given in parsed.inputs:
        parse, chances, beams, nodes = (None, None, [], []) if given.is_empty else next(answered)
        more: dict[str, Any] = {}
        if probabilities:
            more["probabilities"] = chances and dict(zip(answers.classes, chances, strict=True))
        if trees:
            drawn = brackets_of(parse) if parse else [None for _ in given.texts]
            more |= {f"{side}brackets": tree for side, tree in zip(SIDES, drawn, strict=False)}
        results.append(Result(given.texts, given.line, parse, more, beams, nodes))
    return results


def _could_write(classes: Collection[str], column: str, cell: str) -> bool:
    """Whether a cell of a column that is named as ours is no remark, or label, of the user's."""
    cell = cell.removeprefix("'")  # which keeps a spreadsheet from running it
    if column.lower().startswith("predicted"):
        return cell in classes
    if column.lower().startswith("probability"):
        return bool(re.fullmatch(r"[-\d.,e% ]+", cell, re.IGNORECASE))
    return " " not in cell or (cell.startswith("(") and cell.endswith(")"))  # a tree


def write_table(
    out: Path, parsed: Parsed, results: Sequence[Result], *, probabilities: bool, trees: bool
) -> Sequence[int | None]:
    """Writes the user's table back, or else the arguments. Gives the line of each row."""
    sides = SIDES[: 2 if parsed.answers.vectors.ndim > 2 else 1]
    classes = set(map(str, parsed.answers.classes))
    ours = _OWN_COLUMNS._replace(could_write=functools.partial(_could_write, classes))
    own = ours if classes else None  # a lone tree may be the user's own
    columns = list(own.pair) if own else []
    if probabilities:
        columns += [f"probability_{label}" for label in parsed.answers.classes]
    if trees:
        columns += [f"{side}tree" for side in sides]

    def cells(parse: Parse, more: dict[str, Any]) -> list[Any]:
        drawn = [more[f"{side}brackets"] for side in sides] if trees else []
        if parse.probability is None:
            return drawn
        chances = [parse.probability, *more.get("probabilities", {}).values()]
        return [parse.label, *(round(chance, _DIGITS) for chance in chances), *drawn]

    if parsed.file:
        by_line = {
            line: cells(parse, more) for _, line, parse, more, *_ in results if parse and line
        }
        return parsed.file.write_back(out, columns, by_line, own)
    names = [*(f"{side}text" for side in sides), *columns]
    rows = ([*texts, *cells(parse, more)] for texts, _, parse, more, *_ in results if parse)
    outputs.write_rows(out, [dict(zip(names, row, strict=True)) for row in rows])
    return [result.line for result in results]


def write_vectors(out: Path, parsed: Parsed, lines: Sequence[int | None] | None) -> None:
    """A row for each of these lines of the file, or else for each input; NaN if it has no text."""
    found = parsed.answers.vectors
    if lines is None or not parsed.file:
        answered = [not given.is_empty for given in parsed.inputs]
    else:
        with_text = {given.line for given in parsed.inputs if not given.is_empty}
        answered = [line in with_text for line in lines]
    vectors = np.full((len(answered), *found.shape[1:]), np.nan, np.float32)
    vectors[np.array(answered, bool)] = found
    content = io.BytesIO()
    np.save(content, vectors, allow_pickle=False)
    outputs.write_output(out, content.getvalue())


def scored_row(given: Input, truth: Label, predicted: Label, probability: float) -> JsonObject:
    """A row of `eval --out`."""
    return {
        **({} if given.line is None else {"line": given.line}),
        **{f"{side}text": text for side, text in zip(SIDES, given.texts, strict=False)},
        "truth": truth,
        "predicted": predicted,
        "probability": round(probability, _DIGITS),
        "correct": predicted == truth,
    }
