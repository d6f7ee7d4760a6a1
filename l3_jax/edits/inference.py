"""Working out one rule from a user's examples, saying it in English, and applying that English."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from l3_jax import display
from l3_jax.edits.confidence.evidence import Evidence
from l3_jax.edits.confidence.verdicts import Verdict, follow, weigh
from l3_jax.edits.english.reader import read_rule, read_written
from l3_jax.edits.english.writer import write_rule
from l3_jax.edits.language.decimal_marks import with_decimal_marks
from l3_jax.edits.language.names import Columns
from l3_jax.edits.language.pieces import Piece, Row
from l3_jax.edits.language.rules import Example, Rule
from l3_jax.edits.learner import Learner, explain, likely_typos
from l3_jax.edits.meta.learner import MetaLearner
from l3_jax.edits.tasks import Input, as_example, as_lookup_table, as_rows

_ALTERNATIVES = 3
_LEAST_ALTERNATIVE = 0.01  # in weight
NO_RULE = "no rule fits the examples"


class Alternative(NamedTuple):
    """Another rule that was drawn, and how many examples it reproduces."""

    description: str
    fitted: int


class Inference(NamedTuple):
    """What `infer` found. The lists that follow `outputs` also have an entry for each input."""

    description: str | None  # None if no rule fits, and from `meta`, which uses no language
    outputs: list[str]  # empty where the rule does not apply
    confidences: list[float]  # from 0 to 1
    doubtful: list[bool]  # whether an output should be checked
    notes: list[str]  # why an output is empty or doubtful, or ""
    next_row: int | None  # the index of the input that is most worth filling in next
    fitted: int  # how many examples the description reproduces
    example_outputs: list[str]  # what it makes of each example's input
    typos: list[int]  # the indices of the examples that it misses, and that look mistyped
    alternatives: list[Alternative]
    computes: str = ""  # "number" or "date", if each output is one that the rule works out
    has_conditions: bool = False  # whether the rule has several branches
    examples: Sequence[Example] = ()  # each input's cells and its output, as they were read
    inputs: Sequence[Row] = ()

    def _repr_html_(self) -> str:
        rows, wanted = ([example[part] for example in self.examples] for part in (0, 1))
        header, answers = ("Input", "Output", "Predicted"), ("Predicted", "Confidence", "Note")
        predictions = self.inputs, self.outputs, self.confidences, self.notes
        return display.result(
            self.description,
            display.table("Examples", header, rows, wanted, self.example_outputs),
            display.table("Predictions", ("Input", *answers), *predictions),
            display.alternatives_table(self.alternatives, len(self.examples)),
        )


def infer(
    learner: Learner | MetaLearner,
    examples: Sequence[tuple[Input, str]],
    inputs: Sequence[Input] = (),
    *,
    description: str | None = None,
    columns: Sequence[str] | None = None,
    column_numbers: Sequence[int] | None = None,
    lookups: Mapping[str, Sequence[Sequence[str]]] | None = None,
    seed: int = 0,
) -> Inference:
    """Searches for a rule that fits the examples, or reads the one given, and applies it.

    The outputs always come from reading the English, so `description=found.description` gives the
    same outputs again.

    Args:
      learner: a model of edits, from `launch.load_model`.
      examples: pairs of an input and its output. An input is a string or, for several columns, a
        list of strings. With a description there need be none.
      inputs: the rows to fill in. The search looks at some of them, to judge its rules.
      description: a rule in English, to follow in place of a search.
      columns: names for the input columns, which a description then uses in place of numbers.
      column_numbers: where the input columns stand in a wider table, from 1, which is what a
        description means by "column 3". By default they are 1, 2, 3 and so on.
      lookups: tables in which a rule may look cells up, by the names that a description gives
        them. Each is a list of rows of strings, of which the first is the header.
      seed: for the draws.

    Raises:
      ValueError: before any compilation, for a data frame in place of a list, input past a limit,
        rows of different widths, or a description that cannot be read. The message names the
        words, and the nearest wording.
    """
    for name, given in ("examples", examples), ("inputs", inputs):
        # A data frame, like a mapping, would give the names of its columns.
        if isinstance(given, str | Mapping) or hasattr(given, "columns"):
            raise ValueError(
                f"{name} is a list, with an entry for each row, and not a {type(given).__name__}"
            )
    shown = [as_example(given, output) for given, output in examples]
    rows = as_rows(inputs)
    names = _columns([*(example.row for example in shown), *rows], columns, column_numbers)
    tables = [as_lookup_table(name, table) for name, table in (lookups or {}).items()]
    names = dataclasses.replace(names, tables=tables)
    if description is None and not shown:
        raise ValueError("there is no example to learn from")
    if isinstance(learner, MetaLearner):
        if description is not None:
            raise ValueError("a meta model follows no description; only an l3 model does")
        made, verdicts = (
            learner.imitate(shown, [example.row for example in shown]),
            learner.imitate(shown, rows),
        )
        return _result(None, rows, verdicts, shown, [verdict.output for verdict in made])
    if description is not None:
        rule = read_rule(description, names)
        shown, rows = _with_decimal_marks(rule, shown, rows)
        verdicts = follow(rule, shown, rows, names)
        found = _result(write_rule(rule, names), rows, verdicts, shown, _made(rule, shown))
        return found._replace(computes=_computed_kind(rule), has_conditions=rule.has_conditions)

    fit = explain(learner, shown, rows, seed, tables)
    if fit is None:
        empty = [Verdict("", 0.0, NO_RULE, applies=False)] * len(rows)
        return _result(None, rows, empty, shown, [""] * len(shown))
    description = write_rule(fit.rule, names)
    rule = read_written(description, names)
    shown, rows = _with_decimal_marks(rule, shown, rows)
    evidence = Evidence(rule, list(dict.fromkeys(shown)))
    verdicts, next_row = weigh(fit, evidence, learner.judge, rows, names)
    mistyped = set(likely_typos(learner.judge, evidence))
    typos = [index for index, example in enumerate(shown) if example in mistyped]
    alternatives = [
        Alternative(write_rule(rival.rule, names), _fitted(_made(rival.rule, shown), shown))
        for rival in fit.rivals[1 : 1 + _ALTERNATIVES]
        if rival.weight >= _LEAST_ALTERNATIVE
    ]
    return _result(description, rows, verdicts, shown, _made(rule, shown))._replace(
        next_row=next_row,
        typos=typos,
        alternatives=alternatives,
        computes=_computed_kind(rule),
        has_conditions=rule.has_conditions,
    )


def _columns(
    rows: Sequence[Row], names: Sequence[str] | None, numbers: Sequence[int] | None
) -> Columns:
    widths = set(map(len, rows)) | {len(given) for given in (names, numbers) if given is not None}
    if len(widths) > 1:
        raise ValueError(f"every input needs the same number of columns, not {sorted(widths)}")
    names = list(names) if names else [""] * max(widths, default=1)
    return Columns(names, list(numbers)) if numbers else Columns.in_order(names)


def _with_decimal_marks(
    rule: Rule, examples: list[Example], rows: list[Row]
) -> tuple[list[Example], list[Row]]:
    """Each column is read with one decimal mark, unless the examples were not made so."""
    valued = with_decimal_marks([*(example.row for example in examples), *rows])
    shown = [Example(row, output) for row, (_, output) in zip(valued, examples, strict=False)]
    if _fitted(_made(rule, shown), shown) < _fitted(_made(rule, examples), examples):
        return examples, rows
    return shown, valued[len(examples) :]


def _computed_kind(rule: Rule) -> str:
    def of_branch(pieces: Sequence[Piece]) -> str:
        if len(pieces) != 1 or isinstance(pieces[0], str) or not pieces[0].steps:
            return ""
        return pieces[0].steps[-1].computes()

    kinds = {of_branch(branch.pieces) for branch in rule.branches} - {""}
    return kinds.pop() if len(kinds) == 1 else ""


def _made(rule: Rule, examples: Sequence[Example]) -> list[str]:
    return [rule.apply(example.row) or "" for example in examples]


def _fitted(made: Sequence[str], examples: Sequence[Example]) -> int:
    return sum(text == example.output for text, example in zip(made, examples, strict=True))


def _result(
    description: str | None,
    inputs: Sequence[Row],
    verdicts: Sequence[Verdict],
    examples: Sequence[Example],
    made: list[str],
) -> Inference:
    return Inference(
        description=description,
        outputs=[verdict.output for verdict in verdicts],
        confidences=[verdict.confidence for verdict in verdicts],
        doubtful=[verdict.doubtful for verdict in verdicts],
        notes=[verdict.note for verdict in verdicts],
        next_row=None,
        fitted=_fitted(made, examples),
        example_outputs=made,
        typos=[],
        alternatives=[],
        examples=examples,
        inputs=inputs,
    )
