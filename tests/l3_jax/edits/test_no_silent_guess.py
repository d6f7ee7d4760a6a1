"""A cell that is not understood whole, or has two readings, gives its right value or none."""

import random

import pytest

from l3_jax.edits import infer
from l3_jax.edits.language.steps.dates import Moment
from l3_jax.edits.tables.filling import ColumnToFill, Mark, joined_marks
from l3_jax.edits.tables.own_columns import is_our_mark
from launch import load_model


@pytest.fixture(scope="module")
def model():
    return load_model("edits")


def follow(model, description, *rows, **options):
    columns = list("pqr"[: len(rows[0])])
    return infer(model, [], rows, description=description, columns=columns, **options)


@pytest.mark.parametrize("description", ["p times q", "the sum of p and q", "p times 2"])
@pytest.mark.parametrize(
    "cell", ["#DIV/0!", "#¡DIV/0!", "Err:502", "1 1/2", "1½", "1.2k", "$5 m", "0:45", "7h 30m"]
)
def test_a_cell_that_is_not_just_a_number_leaves_its_row_empty(model, description, cell):
    found = follow(model, description, [cell, "3"])
    assert found.outputs == [""] and found.notes[0]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [("４．５０", "9.00"), ("($4.50)", "-9.00"), ("4.50 EUR", "9.00"), ("4.5E+01", "90")],
)
def test_signs_and_currencies_are_part_of_a_number(model, cell, expected):
    assert follow(model, "p times q", [cell, "2"]).outputs == [expected]


def test_a_comparison_that_cannot_read_its_cell_takes_no_later_branch(model):
    words = 'if p is more than 9: "many"; otherwise: "few"'
    assert follow(model, words, ["#DIV/0!"], ["12k"], ["3"]).outputs == ["", "", "few"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["4,50", "1,125", "1.500"], ["9.00", "2.250", "3000"]),
        (["4.50", "1,125", "1.500"], ["9.00", "2250", "3.000"]),
        (["4,50", "1,125", "4.50"], ["", "", "9.00"]),
    ],
)
def test_a_column_has_one_decimal_mark(model, cells, expected):
    assert follow(model, "p times q", *([cell, "2"] for cell in cells)).outputs == expected


def test_a_table_to_look_in_may_have_decimal_commas(model):
    prices = [["item", "price"], ["a", "4,50"], ["b", "19,99"], ["c", "0,35"], ["d", "1,125"]]
    examples = [(["a", "3"], "13.50"), (["b", "2"], "39.98"), (["c", "11"], "3.85")]
    found = infer(model, examples, [["d", "4"]], lookups={"prices": prices})
    assert float(found.outputs[0]) == 4.5


@pytest.mark.parametrize(
    ("start", "end", "hours"),
    [
        ("2024-07-04 09:00 EDT", "2024-07-04 12:00 PDT", "6"),
        ("2024-01-04 09:00 CST", "2024-01-04 12:00 CST", "3"),
        ("2024-01-04 09:00 CST", "2024-01-04 12:00 EST", ""),
        ("2024-07-04 09:00 Pacific", "2024-07-04 12:00", ""),
        ("2024-03-31 00:00 Europe/Paris", "2024-03-31 12:00 Europe/Paris", "11"),
        ("09:00-10:00", "12:00", ""),
    ],
)
def test_the_hours_between_two_times_heed_their_zones(model, start, end, hours):
    assert follow(model, "the hours from p to q", [start, end]).outputs == [hours]


@pytest.mark.parametrize(
    ("moment", "zone", "in_utc"),
    [
        ("2024-07-01 12:00:00Z", "America/New_York", "2024-07-01 12:00:00"),
        ("2024-07-01 12:00", "Etc/GMT+5", "2024-07-01 17:00:00"),
        ("2024-01-01 12:00", "CET", "2024-01-01 11:00:00"),
        ("2024-07-01 12:00", "Berlin", "2024-07-01 10:00:00"),
        ("2024-07-01 12:00", "CET", ""),
        ("2024-01-01 12:00", "CST", ""),
        ("2024-01-01 12:00", "West", ""),
        ("2024-01-01 12:00", "San Juan", ""),
        ("2024-03-10 02:30", "America/New_York", ""),
        ("2024-11-03 01:30", "America/New_York", ""),
    ],
)
def test_a_zone_gives_its_one_answer_or_none(model, moment, zone, in_utc):
    words = 'p moved from the zone in q to "UTC"'
    assert follow(model, words, [moment, zone]).outputs == [in_utc]


@pytest.mark.parametrize(
    ("conversion", "cell", "expected"),
    [
        ("to bytes", "1 kB", ""),
        ("to bytes", "1 KiB", "1024"),
        ("to bytes, with 1000 bytes to a kilobyte", "1 kB", "1000"),
        ("to bytes, with 1024 bytes to a kilobyte", "8 Mb", ""),
        ("to years", "1y 6m", ""),
        ("to seconds", "P1M", ""),
        ("to seconds", "PT1M", "60"),
        ("to hours", "90m", "1.5"),
        ("to kilocalories", "250 Calories", ""),
        ("from calories to kilocalories", "250 cal", "0.25"),
        ("to litres", "5 ML", ""),
        ("from days to hours", "3 months", ""),
    ],
)
def test_a_unit_with_two_meanings_needs_the_description(model, conversion, cell, expected):
    assert follow(model, f"the text, converted {conversion}", [cell]).outputs == [expected]


@pytest.mark.parametrize("kilo", [1000, 1024])
def test_examples_settle_what_a_kilobyte_is(model, kilo):
    examples = [("3 KB", str(3 * kilo)), ("2 MB", str(2 * kilo**2)), ("7 GB", str(7 * kilo**3))]
    assert infer(model, examples, ["5 MB"]).outputs == [str(5 * kilo**2)]


def test_other_names_of_countries_are_known_and_a_missing_one_is_not_namibia(model):
    cells = ["Turkey"], ["Ivory Coast"], ["U.K."], ["N.A."]
    found = follow(model, "the text, as the two-letter country code", *cells)
    assert found.outputs == ["TR", "CI", "GB", ""]


@pytest.mark.parametrize(("first_key", "is_marked"), [("aB", True), ("AB", False)])
def test_a_key_in_another_case_is_marked_unless_an_example_has_one(model, first_key, is_marked):
    owners = [["id", "owner"], ["aB", "Ann"], ["Qr", "Bob"], ["Zz", "Cy"], ["kL", "Dee"]]
    words = 'id looked up in "ids" from "id" to "owner"'
    options = {"description": words, "columns": ["id"], "lookups": {"ids": owners}}
    found = infer(model, [(first_key, "Ann")], ["Kl", "Zz"], **options)
    assert (found.outputs, found.doubtful) == (["Dee", "Cy"], [is_marked, False])


@pytest.mark.parametrize(
    ("examples", "sure", "unsure"),
    [
        (
            {"19-04-71": "1971-04-19", "27-11-58": "1958-11-27", "14-02-86": "1986-02-14"},
            "21-06-66",
            "30-09-37",
        ),
        (
            {"2024-03-12": "2024-W11", "2024-07-25": "2024-W30", "2023-10-02": "2023-W40"},
            "2022-05-17",
            "2021-01-02",
        ),
        (
            {"see 4410982 now": "4410982", "3 re 7702315": "7702315", "5583001 on 12": "5583001"},
            "see 9004312 now",
            "ring 55501234 now",
        ),
        ({"$40 /day": "40", "$125 /day": "125", "$9 /day": "9"}, "$75 /day", "$75 /wk"),
        ({"Muğla": "MUĞLA", "Ordu": "ORDU", "Adana": "ADANA"}, "Bursa", "Sivas"),
        (
            {"广东省深圳市": "广东省", "浙江省杭州市西湖区": "浙江省", "北京市朝阳区北": "北京市"},
            "江苏省南京市",
            "黑龙江省大庆市",
        ),
    ],
    ids=["century", "year of a week", "length of a code", "unit", "Turkish i", "end of a word"],
)
def test_a_reading_that_no_example_shows_is_marked(model, examples, sure, unsure):
    assert infer(model, list(examples.items()), [sure, unsure]).doubtful == [False, True]


def test_an_example_with_an_i_settles_its_capital(model):
    examples = [("Erdoğan", "ERDOĞAN"), ("Smith", "SMITH"), ("Jones", "JONES")]
    assert infer(model, examples, ["Davis"]).doubtful == [False]


def test_the_year_beside_a_week_is_the_weeks_own():
    assert Moment("{YYYY}-W{W}").apply("2021-01-02") == "2020-W53"


def test_a_rule_of_products_is_safe_for_larger_numbers(model):
    rng = random.Random(0)
    for _ in range(8):
        rows = [(rng.randint(2, 12), rng.randint(10, 3000)) for _ in range(3)]
        examples = [([str(n), f"{cents / 100:g}"], f"{n * cents / 100:g}") for n, cents in rows]
        words = infer(model, examples).description
        assert follow(model, words, ["13", "1249.95"]).outputs == ["16249.35"], words


def test_one_example_with_a_blank_is_no_branch(model):
    examples = [(["3", ""], "13.50"), (["2", "19.99"], "39.98"), (["10", "0.35"], "3.50")]
    found = infer(model, [*examples, (["6", "1.15"], "6.90")], [["7", ""]])
    assert found.outputs == [""]


def test_the_price_is_not_taken_for_the_first_number(model):
    with pytest.raises(ValueError, match="cannot read"):
        follow(model, "the price", ["Widget 12 costs $5"])


def test_our_notes_are_known_again_but_not_with_a_remark(model):
    names = {"Ann Lee": "LEE", "Bo Diaz": "DIAZ", "Cy Wu": "WU", "Di Ng": "NG", "Ed Holt": "HOTL"}
    rows = ["", "42", "Софья Ли", "#N/A", "Flo de Po"]
    found = infer(model, list(names.items()), rows)
    column = ColumnToFill()
    for number, (name, output) in enumerate([*names.items(), *((row, "") for row in rows)], 5):
        column.add(number, [name], output)
    marks = column.marks(found)
    marks[20] = Mark(0.0, follow(model, "the third word of q", ["a", "b"]).notes[0])
    marks[21] = joined_marks([("x", {0: marks[10]}), ("y", {0: marks[20]})])[0]
    noted = [mark for mark in marks.values() if mark.note]
    assert len(noted) >= 6
    for confidence, note in noted:
        assert is_our_mark(Mark(confidence, note), ["HOTL"], ["x", "y"]), note
        assert not is_our_mark(Mark(confidence, f"{note} - ask Bob"), ["HOTL"], ["x", "y"])
