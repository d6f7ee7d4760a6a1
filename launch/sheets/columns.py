"""Which columns of a user's table are read, and which is filled in."""

from collections.abc import Sequence
from typing import NamedTuple

from launch.runtime.errors import UserError, suggest
from launch.sheets.headers import is_input_name
from launch.sheets.layouts import as_name, is_number
from launch.sheets.tables import Table
from launch.sheets.xlsx import formulas


class Request(NamedTuple):
    """What a user has said of a table in which a column is to be filled in."""

    inputs: Sequence[str] = ()  # columns, by name or number
    outputs: Sequence[str] = ()  # the first is filled in now, and the others are no inputs
    header: str = "guess"  # or yes, or no
    is_described: bool = False  # whether the rule is given, so that there need be no examples

    @property
    def names(self) -> list[str]:
        """The columns that are given by name."""
        names = (as_name(column) for column in (*self.inputs, *self.outputs) if column)
        return [name for name in names if not is_number(name)]


class Columns:
    """A table's columns, by their places from 0.

    Args:
      table: With its rows of data alone.
      request: Which may name columns.
      earlier: The places of those that an earlier run added, which are no data.
    """

    def __init__(self, table: Table, request: Request, earlier: Sequence[int]) -> None:
        self._table, self._request = table, request
        self._names = [as_name(heading) for heading in table.header]
        self._named_inputs = [self._place_of(column) for column in request.inputs] or [
            place for place, name in enumerate(self._names) if is_input_name(name)
        ]
        hidden = table.original.sheet.hidden_places if table.original.sheet else set()
        self._other_outputs = [self._place_of(column) for column in request.outputs[1:]]
        passed_over = {*earlier, *hidden, *self._other_outputs}
        self._usable = [place for place in range(self.new) if place not in passed_over]
        self._filled: dict[int, list[int]] = {place: [] for place in range(self.new)}
        for index, row in enumerate(table.rows):
            for place, cell in enumerate(row.cells):
                if cell:
                    self._filled[place].append(index)

    @property
    def new(self) -> int:
        """The place that stands for a column to be added."""
        return len(self._names)

    def named_output(self) -> int | None:
        """The column that a flag or the header names as the one to fill in."""
        if column := "".join(self._request.outputs[:1]):
            name, is_described = as_name(column), self._request.is_described
            is_new = is_described and name not in self._names and not is_number(name)
            return self.new if is_new else self._place_of(column)
        return self._place_of("output") if "output" in self._names else None

    def begun(self) -> list[int]:
        """Those that are partly filled in."""
        return [p for p in self._free() if 0 < len(self._filled[p]) < len(self._table.rows)]

    def empty_last(self) -> int | None:
        """The last column that has a name or a cell, if it has only the name."""
        used = [place for place in self._free() if self._names[place] or self._filled[place]]
        has_header = self._table.header_line is not None
        return used[-1] if used and has_header and not self._filled[used[-1]] else None

    def is_begun_from_top(self, place: int) -> bool:
        """People fill in from the top, and a gap in an input column may be anywhere."""
        return self._filled[place][-1] == len(self._filled[place]) - 1

    def unfinished_output(self) -> int:
        """The column whose examples are to be followed, where nothing names it."""
        begun = self.begun()
        from_top = list(filter(self.is_begun_from_top, begun))
        for candidates in (begun, from_top, [place for place in from_top if self._names[place]]):
            if len(candidates) == 1:
                return candidates[0]
        if begun:
            choices = ", ".join(repr(self._table.header[place]) for place in begun)
            raise UserError(
                f"{self._table.original.path}: several columns have empty cells ({choices}); "
                "name the one to fill in with --output"
            )
        used = [place for place in self._free() if self._filled[place]]
        if (empty := self.empty_last()) is not None:
            return empty
        return used[-1] if used and len(used) + len(self._named_inputs) > 1 else self.new

    def inputs(self, output: int, most: int) -> list[int]:
        """Those that are named or, if none is, all the others that have cells."""
        path = self._table.original.path
        if self._request.inputs and output in self._named_inputs:
            name = self._table.header[output]
            raise UserError(f"{path}: the column {name!r} is both input and output")
        if output in self._other_outputs:
            raise UserError(f"{path}: --output names {self._table.header[output]!r} twice")
        inputs = self._named_inputs
        if not inputs:
            derived = set().union(*map(self._derived_from, (output, *self._other_outputs)))
            inputs = [p for p in self._usable if self._filled[p] and p not in derived]
        inputs = [place for place in dict.fromkeys(inputs) if place != output]
        if not 0 < len(inputs) <= most:
            raise UserError(
                f"{path}: has {len(inputs)} input columns, and a rule reads 1 to {most}. "
                "Name each with --input"
            )
        return inputs

    def _free(self) -> list[int]:
        return [place for place in self._usable if place not in self._named_inputs]

    def _derived_from(self, output: int) -> set[int]:
        """Columns of formulas that read the output, and so would give a rule its own answer."""
        sheet, rows = self._table.original.sheet, self._table.rows
        if not sheet or output == self.new:
            return set()
        computed = [
            place
            for place, indices in self._filled.items()
            if indices and sheet.kind(rows[indices[-1]].line, place).is_formula
        ]
        if not computed:
            return set()
        lines = range(rows[0].line, rows[-1].line + 1)
        reading = formulas.dependents(sheet.package, sheet.tab, {output: lines})[sheet.tab]
        return {place for place in computed if place in reading[rows[self._filled[place][-1]].line]}

    def _place_of(self, column: str) -> int:
        name, names = as_name(column), self._names
        if names.count(name) == 1:
            return names.index(name)
        if is_number(name) and int(name) <= len(names):
            return int(name) - 1
        problem = "two columns are" if name in names else "no column is"
        advice = "Give its number." if name in names else suggest(column, self._table.header)
        raise UserError(f"{self._table.original.path}: {problem} named {column!r}. {advice}")
