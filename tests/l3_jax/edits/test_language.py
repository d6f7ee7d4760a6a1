"""How a cell's numbers, dates and names are read, and which pieces the search lists for them."""

import datetime
from decimal import Decimal

import pytest
from openpyxl.utils.datetime import from_excel

from l3_jax.edits.english.reader import read_rule
from l3_jax.edits.language.date_reading import ORDERS, Date, read_date, valid_orders
from l3_jax.edits.language.number_reading import read_number
from l3_jax.edits.language.rules import Example
from l3_jax.edits.search.graph import build_graph
from l3_jax.edits.training.proposer_data import best_edges


def made(description, cell):
    return read_rule(description).apply((cell,))


SIGNED = {
    "-7": ["-7", "–7", "—7", "−7", "－7", "7-", "7−", "7 -", "- 7", "(7)", "(7%)", "at –7 °C"],
    "-45.10": [
        *["-$45.10", "$-45.10", "–€ 45.10", "-US$45.10", "-USD 45.10", "USD-45.10", "$ - 45.10"],
        *["45.10-", "45.10 €-", "45.10- refund", "due 45.10-", "($ 45.10)", "(45.10) EUR"],
    ],
    "0.99": ["$.99", ".99", "9.9e-1", "99E−02"],
    "-0.99": ["-.99", "-$.99", "($.99)"],
    "1000": ["1e3", "1E+03", "0.1e4", "about 1e3 m"],
    "7": ["AB-7", "AB–7", "AB--7", "AB-7-", "PHP-7", "Room - 7", "NYC (7)", "7-year", "7,-"],
}


@pytest.mark.parametrize(
    ("cell", "value"), [(cell, value) for value, cells in SIGNED.items() for cell in cells]
)
def test_a_number_keeps_its_sign_and_exponent_and_gains_none(cell, value):
    for description in ("the number, times 2", "the last number, times 2"):
        assert Decimal(made(description, cell)) == 2 * Decimal(value)


@pytest.mark.parametrize("cell", ["3–7", "3 - 7", "3- 7", "3%-7%", "3€–7€", "$3-$7", "(3) 7"])
def test_a_range_has_no_sign(cell):
    assert made('the first number, plus 1, then " ", then the last number, plus 1', cell) == "4 8"


@pytest.mark.parametrize("cell", ["1e3f", "1.5e-3m", "1e999999", "2×10^5", "10³", "1990–", "-5-"])
def test_a_number_whose_value_is_unclear_is_not_read(cell):
    assert read_number(cell) is None


def test_a_code_or_a_date_has_no_exponent_or_sign():
    assert [read_number(cell) for cell in ("AB1e3", "AB-1e3", "2021-03-04")] == [1, 1, 2021]


@pytest.mark.parametrize(
    ("word", "month"),
    [
        *[("Mrz", 3), ("Mär", 3), ("MARZ", 3), ("сен", 9), ("март", 3), ("aout", 8), ("fev", 2)],
        *[("KASIM", 11), ("NİSAN", 4), ("subat", 2), ("ΜΑΡΤΙΟΥ", 3), ("ΜΑΪΟΣ", 5), ("luty", 2)],
    ],
)
def test_a_month_is_known_in_any_case_and_without_its_accents(word, month):
    assert read_date(f"5 {word} 2021", "") == Date(2021, month, 5)


@pytest.mark.parametrize("order", ["", *ORDERS])
def test_no_figure_is_taken_for_a_month_that_is_an_unknown_word(order):
    cells = ["5 Mxz 2021", "Mxz 5, 2021", "5-Mxz-21", "5 Mxz", "5 jui 2021", "5 III 2021"]
    cells += ["Q3 2021", "2021-W12", "5 مارس 2021", "5 Mxz 21 10:30", "5 Mxz 11 10", "2021-25"]
    assert [cell for cell in cells if read_date(cell, order)] == []


def test_words_that_cannot_be_the_month_do_no_harm():
    cells = ["Fri 5/3", "Due: 5/3", "born 5 3 2021", "x_20210305", "21年3月5日", "3月5日"]
    cells.append("5 de 3 de 2021")
    assert {read_date(cell, "day/month/year")[1:] for cell in cells} == {(3, 5)}


def test_only_a_whole_date_that_the_calendar_has_is_valid():
    for cell in ("2021-25-12", "2021-02-31", "29 Feb 2021", "March 2021", "n/a"):
        assert not valid_orders(cell)
    assert valid_orders("12/25/2021") == {"month/day/year"}


def test_serial_dates_are_those_of_a_spreadsheet():
    rule = read_rule('the date, read as a serial number, written as "YYYY-MM-DD HH:mm"')
    for serial in (1, 1.5, 31, 59, 59.75, 60, 61, 44197.25):
        assert rule.apply((str(serial),)) == f"{from_excel(serial):%Y-%m-%d %H:%M}"
    assert rule.apply(("0.5",)) is None
    assert made('the time, read as a serial number, written like "15:30"', "0.5") == "12:00"


@pytest.mark.parametrize(
    ("cell", "output"),
    [
        ("2022-01-19T12:30:00-05:00", "2022-01-19 17:30"),
        ("2022-01-01T01:10:00.25+05:45", "2021-12-31 19:25"),
        ("2022-01-19T22:30-03", "2022-01-20 01:30"),
        ("20220119T123000-0500", "2022-01-19 17:30"),
        ("2022-01-19T12:30:00Z", "2022-01-19 12:30"),
        ("Wed, 19 Jan 2022 12:30 -0800", "2022-01-19 20:30"),
        ("Wed Jan 19 12:30:00 +0100 2022", "2022-01-19 11:30"),
        ("19 Jan 2022 1:30 PM GMT+2", "2022-01-19 11:30"),
        ("2022-01-19 12:30", None),
        ("2022-01-19 12:30 EST", None),
        ("2022-01-19 09:00-11:00", None),
        ("2022-01-19 12:30 UTC+25", None),
        ("2022-01-19T12:30:00+05:20", None),
    ],
)
def test_a_time_goes_to_utc_by_its_own_offset(cell, output):
    assert made('the date, in UTC, written as "YYYY-MM-DD HH:mm"', cell) == output


@pytest.mark.parametrize("hours", [0, 9])
def test_the_cheapest_rule_for_one_offset_is_right_at_another(hours):
    zone = datetime.timezone(datetime.timedelta(hours=hours))
    cells = ["2019-03-14T09:20:07+02:00", "2020-07-21T15:45:10+02:00", "2022-01-19T22:30:00-05:00"]
    moments = [datetime.datetime.fromisoformat(cell).astimezone(zone) for cell in cells]
    *shown, (row, output) = [
        Example((cell,), f"{when:%Y-%m-%dT%H:%M:%S}")
        for cell, when in zip(cells, moments, strict=True)
    ]
    graph = build_graph(shown, [row])
    whole = [edge for edge in graph.edges if edge.values[0] == shown[0].output]
    assert min(whole, key=lambda edge: edge.costs[0]).elsewhere == (output,)


@pytest.mark.parametrize(
    ("cell", "output"),
    [
        ("Okafor, Mira", "Mira|Okafor"),
        ("Voss,Anna Maria", "Anna|Voss"),
        ("De La Cruz, Dr. Eva", "Eva|De La Cruz"),
        ("King Jr., Martin Luther", "Martin|King"),
        ("King, Martin Luther, Jr.", "Martin|King"),
        ("Martin Luther King, Jr.", "Martin|King"),
        ("Ann Lee, RN", "Ann|Lee"),
        ("Ann Lee, London", None),
    ],
)
def test_a_surname_may_come_first(cell, output):
    assert made('the first name, then "|", then the last name', cell) == output


def test_one_rule_serves_names_in_both_orders():
    shown = [Example(("Okafor, Mira",), "Okafor"), Example(("Tom Bell",), "Bell")]
    graph = build_graph(shown, [("Voss, Anna Maria",), ("Eva Lind Berg",)])
    assert any(best_edges(graph, ["Voss", "Berg"]))


def test_a_long_constant_is_one_piece():
    text = "Thank you for all that you have ordered from us in the last ten years, dear "
    graph = build_graph([Example(("Ann",), text + "Ann"), Example(("Bo",), text + "Bo")], [])
    assert [text] in [edge.pieces for edge in graph.edges]
