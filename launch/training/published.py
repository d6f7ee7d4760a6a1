"""A paper's table as data: what each row trains, what each column scores, and what it printed."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple


class Column(NamedTuple):
    """One score of each run."""

    title: str
    split: str = "test"
    score: str = "accuracy"  # its field among the split's scores; dots lead into a group
    flags: Mapping[str, Any] = {}  # of `eval`, if training does not give this score


class Row(NamedTuple):
    """One method, perhaps with other settings than the preset's, or scored in another way."""

    method: str
    published: Sequence[float | None] = ()  # for each column, if the paper has the row
    variant: str = ""  # what sets it apart from the method's other rows
    values: Mapping[str, str] = {}  # of the config, as they would be typed
    flags: Mapping[str, Any] = {}  # of `eval`, if training does not give its scores
    oracle: bool = False  # it is given more at test time than the others

    @property
    def name(self) -> str:
        name = f"{self.method}, {self.variant}" if self.variant else self.method
        return f"{name} (oracle)" if self.oracle else name


class Scale(NamedTuple):
    """What a table does under one value of `--preset`."""

    cost: str = ""  # of one seed of all rows, on one CPU core
    data: str = ""  # if --data is not given; by default, the task's own default
    preset: str = ""  # the tasks' preset that stands in for the one of this name
    values: Mapping[str, str] = {}  # of the config, for every row
    flags: Mapping[str, Any] = {}  # of `eval`, wherever that is run
    for_baselines: Mapping[str, str] = {}  # of the config, such as more of their cheaper steps


class Table(NamedTuple):
    """What `reproduce NAME` makes. The last column is the headline."""

    name: str
    title: str
    columns: Sequence[Column]
    rows: Mapping[str, Sequence[Row]]  # by task
    scales: Mapping[str, Scale]  # by preset; any other preset of the tasks is taken as it is
    unit: str = "%"  # or "" for scores that are no shares
    source: str = "Paper"  # of the published figures
    curve: str = ""  # a field like `Column.score`, which holds a list to draw for each row
    curve_axis: str = ""
    lead: tuple[str, str] | None = None  # two rows' names: how far is the first above the second?

    def headlines(self, task: str) -> dict[str, float]:
        """Each method's published figure in the last column, from the method's first row."""
        figures: dict[str, float] = {}
        for row in self.rows.get(task, ()):
            if row.published and row.published[-1] is not None:
                figures.setdefault(row.method, row.published[-1])
        return figures
