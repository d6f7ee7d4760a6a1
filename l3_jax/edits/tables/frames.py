"""Filling in columns of a pandas or polars data frame."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from etils import epy

from l3_jax.edits.inference import Inference, infer
from l3_jax.edits.learner import Learner
from l3_jax.edits.meta.learner import MetaLearner
from l3_jax.edits.tables.filling import ColumnToFill, Mark, joined_marks
from l3_jax.edits.tables.own_columns import OWN_COLUMNS, EarlierMarks
from l3_jax.edits.tables.typed_cells import as_texts, parser
from l3_jax.edits.tasks import MAX_COLUMNS

with epy.lazy_imports():  # the command needs no frames, and starts sooner
    import narwhals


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

    def _repr_html_(self) -> str:
        return "".join(found._repr_html_() for found in self.found.values())


def fill(
    learner: Learner | MetaLearner,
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
    table = _as_frame(frame)
    is_several = isinstance(output, list | tuple) and output not in table.columns
    outputs = list(dict.fromkeys(output)) if is_several else [output]
    names = table.columns
    earlier = EarlierMarks(list(map(str, names)), lambda at: as_texts(_values(table, names[at])))
    if inputs is None:
        passed_over = [*outputs, *(names[place] for place in earlier.places)]
        inputs = [name for name in names if name not in passed_over]
    _check_columns(table.columns, inputs, outputs, description)
    search = functools.partial(
        infer,
        learner,
        description=description,
        columns=list(map(str, inputs)),
        column_numbers=[table.columns.index(name) + 1 for name in inputs],
        lookups={title: _as_rows(_as_frame(each)) for title, each in (lookups or {}).items()},
        seed=seed,
    )
    given = [_values(table, name) for name in inputs]
    columns = {name: _filled_column(search, given, _values(table, name)) for name in outputs}
    marks = joined_marks([(str(name), column.marks) for name, column in columns.items()])
    places, kept = earlier.to_replace([names.index(name) for name in outputs if name in names])
    own_names = [names[place] for place in places] or _free_names([*names, *outputs])
    table = table.with_columns(
        *(_as_series(table, name, column.values) for name, column in columns.items()),
        *_mark_series(table, own_names, kept | marks),
    )
    found = {name: column.found for name, column in columns.items()}
    return Filled(table.to_native(), found[outputs[0]].description, found)


class _Column(NamedTuple):
    values: list[Any]
    marks: dict[int, Mark]  # by row
    found: Inference


def _filled_column(
    search: Callable[..., Inference], inputs: Sequence[Sequence[Any]], values: list[Any]
) -> _Column:
    column = ColumnToFill()
    for index, (output, *cells) in enumerate(zip(*map(as_texts, (values, *inputs)), strict=True)):
        column.add(index, cells, output)
    found = search(list(column.examples.values()), list(column.unfilled.values()))
    marks, shown = column.marks(found), [values[index] for index in column.examples]
    has_typed_input = any(not isinstance(value, str | None) for cells in inputs for value in cells)
    parse, values = parser(shown, found.outputs, has_typed_input), [*values]
    for index, text in zip(column.unfilled, found.outputs, strict=True):
        try:
            values[index] = parse(text) if text else None
        except ValueError:
            marks[index] = Mark(0.0, f"the rule gives {text!r}, which is of another type")
    return _Column(values, marks, found)


def _mark_series(table: Any, names: Sequence[str], marks: Mapping[int, Mark]) -> list[Any]:
    by_row = [marks.get(index, Mark(None, "")) for index in range(len(table))]
    new_series = functools.partial(narwhals.new_series, backend=table.implementation)
    return [
        new_series(names[0], [mark.confidence for mark in by_row], narwhals.Float64),
        new_series(names[1], [mark.note for mark in by_row], narwhals.String),
    ]


def _as_frame(frame: Any) -> Any:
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


def _free_names(taken: Sequence[Any]) -> Sequence[str]:
    names, number = OWN_COLUMNS, 1
    while set(names) & set(taken):
        number += 1
        names = (f"{OWN_COLUMNS[0]}_{number}", f"{OWN_COLUMNS[1]}_{number}")
    return names


def _values(table: Any, name: Any) -> list[Any]:
    """Python's own values, with None for each that is missing."""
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
    kinds = {type(value) for value in values if value is not None}
    if {int, float} <= kinds:
        values = [float(value) if isinstance(value, int) else value for value in values]
    if name in table.columns and any(value is not None for value in _values(table, name)):
        column = table.get_column(name)
        native = column.to_native()
        dtype = _wide_enough(column, values)
        if dtype is not None and table.implementation.is_pandas_like():
            series = type(native)(values, dtype=dtype, name=name)
            return narwhals.from_native(series, series_only=True)
        if dtype is not None:
            return narwhals.from_native(type(native)(name, values, dtype=dtype), series_only=True)
    return narwhals.new_series(name, values, backend=table.implementation)


def _wide_enough(column: Any, values: Sequence[Any]) -> Any:
    """The column's own type or a wider one, in its library's terms. None leaves it to that."""
    dtype, is_pandas = column.to_native().dtype, column.implementation.is_pandas_like()
    known = [value for value in values if value is not None]
    if column.dtype == narwhals.Enum or (is_pandas and column.dtype == narwhals.Categorical):
        categories = list(dict.fromkeys([*dtype.categories, *known]))
        return type(dtype)(categories, dtype.ordered) if is_pandas else type(dtype)(categories)
    if not column.dtype.is_integer():
        return dtype
    if not all(isinstance(value, int) for value in known):
        return None
    limits = np.iinfo(str(column.dtype).lower())
    if all(limits.min <= value <= limits.max for value in known):
        return dtype
    return "Int64" if is_pandas else None  # left to itself, pandas makes floats beside a gap
