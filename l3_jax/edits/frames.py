"""Filling in columns of a pandas or polars data frame."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from l3_jax.edits.imitator import Imitator
from l3_jax.edits.inference import Inference, infer
from l3_jax.edits.learner import Learner
from l3_jax.edits.marks import Mark, joined_marks, marks_of
from l3_jax.edits.tasks import MAX_CELL_LENGTH, MAX_COLUMNS
from l3_jax.edits.typed_cells import as_texts, parser

_OWN_COLUMNS = ("confidence", "note")


class Filled(NamedTuple):
    """What `fill` gives.

    Attributes:
      table: a new frame of the same kind, with the cells filled in, `confidence` and `note`.
      description: the rule of the column, or of the first of several. None if no rule fits.
      found: all that `infer` found for each column, by its name.
    """

    table: Any
    description: str | None
    found: dict[Any, Inference]


def fill(
    learner: Learner | Imitator,
    frame: Any,
    output: Any,
    *,
    inputs: Sequence[Any] | None = None,
    description: str | None = None,
    lookups: Mapping[str, Any] | None = None,
    seed: int = 0,
) -> Filled:
    """Fills in the missing values of a column, by the rule of its other values.

    A rule reads a number with up to 15 significant digits, and a date as 2021-03-14. New values
    have the type of the column's others. In a column that has none, they are numbers or dates if
    all of them are, and some input is no text.

    Args:
      learner: a model of edits, from `launch.load_model`.
      frame: a pandas or polars data frame, which is not changed.
      output: a column's name, or a list of several. With a description it may be a new one.
      inputs: the columns that a rule may read. By default, all the others.
      description: a rule in English for one column, to follow in place of a search.
      lookups: frames in which a rule may look cells up, by the names that a description gives them.
      seed: for the draws.

    Returns:
      The new frame and the rule. A cell that the rule cannot fill stays missing, and its `note`
      says why. A note that starts with "check" marks a doubtful cell, or a value that the rule
      misses. For several columns, `confidence` is the least of theirs.

    Raises:
      ValueError: for a column that the frame lacks, and as `infer` does.
    """
    import narwhals  # only when it is needed, for a quick start

    table = _as_frame(frame)
    outputs = list(dict.fromkeys(output)) if isinstance(output, list | tuple) else [output]
    earlier = _OWN_COLUMNS if _has_own_columns(table) else ()
    if inputs is None:
        inputs = [name for name in table.columns if name not in (*outputs, *earlier)]
    _check_columns(table.columns, inputs, outputs, description)
    values = {name: _values(table, name) for name in (*inputs, *outputs)}
    rows = list(zip(*(as_texts(values[name]) for name in inputs), strict=True))
    usable = [index for index, row in enumerate(rows) if max(map(len, row)) <= MAX_CELL_LENGTH]
    has_typed_input = any(not isinstance(v, str | None) for name in inputs for v in values[name])
    found, marks, columns = {}, {}, {}
    for name in outputs:
        texts = as_texts(values[name])
        shown = [index for index in usable if texts[index]]
        asked = [index for index in usable if not texts[index]]
        found[name] = result = infer(
            learner,
            [(rows[index], texts[index]) for index in shown],
            [rows[index] for index in asked],
            description=description,
            columns=list(map(str, inputs)),
            column_numbers=[table.columns.index(column) + 1 for column in inputs],
            lookups={title: _as_rows(_as_frame(each)) for title, each in (lookups or {}).items()},
            seed=seed,
        )
        too_long = Mark(0.0, f"a cell has over {MAX_CELL_LENGTH} characters")
        marks[name] = {index: too_long for index, text in enumerate(texts) if not text}
        marks[name] |= marks_of(result, {index: texts[index] for index in shown}, asked)
        parse = parser([values[name][index] for index in shown], result.outputs, has_typed_input)
        columns[name] = list(values[name])
        for index, text in zip(asked, result.outputs, strict=True):
            try:
                columns[name][index] = parse(text) if text else None
            except ValueError:
                marks[name][index] = Mark(0.0, f"the rule gives {text!r}, which is of another type")

    joined = joined_marks([(str(name), own) for name, own in marks.items()])
    if earlier:  # a cell that an earlier call filled in looks like an example now, but is no surer
        before = enumerate(map(Mark, *(_values(table, name) for name in earlier)))
        joined = {index: mark for index, mark in before if mark.confidence} | joined
    by_row = [joined.get(index, Mark(None, "")) for index in range(len(table))]
    new = [_as_series(table, name, cells) for name, cells in columns.items()]
    names = earlier or _free_names([*table.columns, *outputs])
    backend = table.implementation
    confidences, notes = [mark.confidence for mark in by_row], [mark.note for mark in by_row]
    new.append(narwhals.new_series(names[0], confidences, narwhals.Float64, backend=backend))
    new.append(narwhals.new_series(names[1], notes, narwhals.String, backend=backend))
    return Filled(table.with_columns(*new).to_native(), found[outputs[0]].description, found)


def _as_frame(frame: Any) -> Any:
    import narwhals

    try:
        return narwhals.from_native(frame, eager_only=True)
    except TypeError:
        raise ValueError(f"expected a data frame, and not a {type(frame).__name__}") from None


def _check_columns(
    names: Sequence[Any], inputs: Sequence[Any], outputs: Sequence[Any], description: str | None
) -> None:
    if not outputs or (description is not None and len(outputs) > 1):
        raise ValueError("name one column to fill in or, with no description, several")
    if isinstance(inputs, str) or not 0 < len(inputs) <= MAX_COLUMNS:
        raise ValueError(f"a rule reads 1 to {MAX_COLUMNS} columns; give a list of them as inputs=")
    for name in (*inputs, *(outputs if description is None else ())):
        if name not in names:
            raise ValueError(f"the frame has no column {name!r}; it has {list(names)}")
    for name in set(inputs) & set(outputs):
        raise ValueError(f"the column {name!r} is both input and output")


def _has_own_columns(table: Any) -> bool:
    """Whether it ends in those of an earlier call. Users have columns of such names too."""
    if tuple(table.columns[-2:]) != _OWN_COLUMNS:
        return False
    confidences, notes = (_values(table, name) for name in _OWN_COLUMNS)
    are_shares = all(isinstance(n, float) and 0 <= n <= 1 for n in confidences if n is not None)
    return are_shares and None in confidences and all(isinstance(note, str) for note in notes)


def _free_names(taken: Sequence[Any]) -> Sequence[str]:
    names, number = _OWN_COLUMNS, 1
    while set(names) & set(taken):
        number += 1
        names = (f"{_OWN_COLUMNS[0]}_{number}", f"{_OWN_COLUMNS[1]}_{number}")
    return names


def _values(table: Any, name: Any) -> list[Any]:
    """Python's own values, with None for each that is missing."""
    import narwhals

    if name not in table.columns:
        return [None] * len(table)
    column = table.get_column(name)
    values = []
    for value, is_null in zip(column.to_list(), column.is_null().to_list(), strict=True):
        if is_null or (isinstance(value, float) and math.isnan(value)):
            value = None
        elif column.dtype == narwhals.Float32:  # whose 0.1 is 0.10000000149 as a float
            value = float(str(np.float32(value)))
        values.append(value.item() if isinstance(value, np.generic) else value)
    return values


def _as_rows(table: Any) -> list[Sequence[str]]:
    columns = (as_texts(_values(table, name)) for name in table.columns)
    return [list(map(str, table.columns)), *zip(*columns, strict=True)]


def _as_series(table: Any, name: Any, values: Sequence[Any]) -> Any:
    """Of the column's own type, unless it had no value, or the new ones need a wider one."""
    import narwhals

    kinds = {type(value) for value in values if value is not None}
    if {int, float} <= kinds:
        values = [float(value) if isinstance(value, int) else value for value in values]
    if name in table.columns and any(value is not None for value in _values(table, name)):
        column = table.get_column(name)
        is_too_narrow = column.dtype.is_integer() and float in kinds
        has_fixed_values = column.dtype in (narwhals.Categorical, narwhals.Enum)
        if not is_too_narrow and not has_fixed_values:
            native = column.to_native()
            if table.implementation.is_pandas_like():
                series = type(native)(values, dtype=native.dtype, name=name)
            else:
                series = type(native)(name, values, dtype=native.dtype)
            return narwhals.from_native(series, series_only=True)
    return narwhals.new_series(name, values, backend=table.implementation)
