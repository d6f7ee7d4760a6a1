"""`fill`, on both kinds of data frame."""

import datetime

import numpy as np
import pandas
import polars
import pytest

from l3_jax.edits import fill
from launch import load_model

ORDERS = {
    "qty": [3, 2, 10, 7, None],
    "price": [4.5, 19.99, 0.35, 2.1, 1.0],
    "total": [13.5, 39.98, 3.5, None, None],
}
both_kinds = pytest.mark.parametrize("kind", [pandas.DataFrame, polars.DataFrame])


@pytest.fixture(scope="module")
def model():
    return load_model("edits")


def listed(column):
    return [None if pandas.isna(value) else value for value in column.to_list()]


@both_kinds
def test_numbers_go_in_and_come_out(model, kind):
    frame = kind(ORDERS)
    table, description, _ = fill(model, frame, output="total")
    assert description.startswith('column "qty" times column "price"') and type(table) is kind
    assert listed(table["total"]) == [13.5, 39.98, 3.5, 14.7, None]
    assert table["total"].dtype == frame["total"].dtype and listed(frame["total"])[3] is None
    assert listed(table["confidence"])[2::2] == [None, 0]
    assert table["note"][4] == 'column "qty" is blank'
    again = fill(model, table, "total").table
    assert list(again.columns) == list(table.columns)
    assert listed(again["confidence"]) == listed(table["confidence"])


@both_kinds
def test_dates_truth_values_and_several_columns(model, kind):
    starts = [datetime.datetime(2024, month, 25) for month in (1, 2, 5, 12)]
    ends = [datetime.datetime(2024, *day) for day in ((2, 8), (3, 1), (6, 24))]
    columns = {"start": starts, "days": [14, 5, 30, 40], "end": [*ends, None]}
    frame = kind({**columns, "long": [False, False, True, None]})
    filled = fill(model, frame, ["end", "long"])
    assert filled.table["end"][3] == datetime.datetime(2025, 2, 3)
    assert filled.table["end"].dtype == frame["end"].dtype
    assert listed(filled.table["long"]) == [False, False, True, True]
    assert list(filled.found) == ["end", "long"]


@both_kinds
def test_a_description_adds_a_column_and_may_look_up(model, kind):
    frame = kind({"sku": ["b", "A", "c"], "qty": [2, 3, 1], "note": ["x", "y", "z"]})
    prices = kind({"sku": ["a", "b"], "price": [1.5, 4.0]})
    words = 'column "qty" times column "sku" looked up in "prices" from "sku" to "price"'
    table = fill(model, frame, "cost", description=words, lookups={"prices": prices}).table
    assert listed(table["cost"]) == [8, 4.5, None] and listed(table["note"]) == ["x", "y", "z"]
    assert "no such entry" in table["note_2"][2]


def test_pandas_keeps_its_index_and_its_narrow_types(model):
    frame = pandas.DataFrame(ORDERS, index=[*"zzxwv"]).astype({"qty": "Int8", "price": np.float32})
    table = fill(model, frame, "total").table
    assert table.index.equals(frame.index) and table["total"].iloc[3] == 14.7
    assert table[["qty", "price"]].equals(frame[["qty", "price"]])
    halves = pandas.DataFrame(
        {"n": [2, 40, 18, 7], "half": pandas.array([1, 20, 9, None], "Int64")}
    )
    assert fill(model, halves, "half", description="n divided by 2").table["half"][3] == 3.5


def test_a_long_cell_leaves_only_its_row_empty(model):
    frame = pandas.DataFrame({"name": ["ann", "x" * 501], "big": [None, None]})
    table = fill(model, frame, "big", description="in capitals").table
    assert listed(table["big"]) == ["ANN", None] and "the limit is 500" in table["note"][1]


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (ORDERS, {}, "expected a data frame"),
        (pandas.DataFrame(ORDERS), {"output": "sum"}, "no column 'sum'"),
        (pandas.DataFrame(ORDERS), {"inputs": ["total"]}, "both input and output"),
        (pandas.DataFrame(ORDERS), {"output": ["qty", "total"], "description": "x"}, "one column"),
    ],
)
def test_mistakes_are_named(model, frame, options, message):
    with pytest.raises(ValueError, match=message):
        fill(model, frame, **{"output": "total", **options})


@both_kinds
def test_the_users_own_confidence_and_note_stay(model, kind):
    own = {"confidence": [None, 0.95], "note": ["", "owes 40"]}
    frame = kind({"name": ["ann", "bo"], "big": ["ANN", None], **own})
    table = fill(model, frame, "big", description="name in capitals").table
    assert {name: listed(table[name]) for name in own} == own
    assert listed(table["confidence_2"]) == [None, 1]


def test_long_numbers_and_short_durations_keep_their_values(model):
    frame = pandas.DataFrame({"id": [1234567890123456, None]})
    assert fill(model, frame, "end", description="the last 4 digits").table["end"][0] == 3456
    frame = pandas.DataFrame({"took": [datetime.timedelta(seconds=0.4)]})
    assert fill(model, frame, "ms", description="in milliseconds").table["ms"][0] == 400


@pytest.mark.parametrize(
    ("kind", "dtype"),
    [
        (pandas, "category"),
        (polars, polars.Categorical),
        (polars, polars.Enum(["A"])),
    ],
)
def test_categories_stay_categories(model, kind, dtype):
    frame = kind.DataFrame({"small": ["a", "b"], "big": kind.Series(["A", None], dtype=dtype)})
    column = fill(model, frame, "big", description="in capitals").table["big"]
    assert listed(column) == ["A", "B"] and type(column.dtype) is type(frame["big"].dtype)


@pytest.mark.parametrize(("kind", "dtype"), [(pandas, "Int8"), (polars, polars.Int8)])
def test_whole_numbers_that_overflow_get_a_wider_type(model, kind, dtype):
    frame = kind.DataFrame({"n": [2, 100], "twice": kind.Series([4, None], dtype=dtype)})
    column = fill(model, frame, "twice", description="n times 2").table["twice"]
    assert (listed(column), str(column.dtype)) == ([4, 200], "Int64")


def test_a_tuple_that_names_a_column_is_one_name(model):
    frame = pandas.DataFrame({"small": ["a", "b"], ("in", "capitals"): ["A", None]})
    table = fill(model, frame, ("in", "capitals"), description="in capitals").table
    assert listed(table["in", "capitals"]) == ["A", "B"]
