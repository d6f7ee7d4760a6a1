"""Descriptions as an analyst might type them: every word is used, or the description is refused."""

import pytest

from l3_jax.edits.english.reader import read_rule
from l3_jax.edits.english.writer import write_rule
from l3_jax.edits.language.names import Columns

NAME, CODE, CARD = "Mira Ann Holt", "AB-12_x (old), 50%", "4111 2222 3333 4444"
STAMP = "2021-03-04T22:38:09-05:00"
ROW = ("Mira", "Holt", "3")
READ = [
    ("last name, first name", NAME, "Holt, Mira"),
    ("Last, First", "Voss, Anna Maria", "Voss, Anna"),
    ("surname in capitals, first initial", NAME, "HOLT, M"),
    ("first name and last name", NAME, "Mira Holt"),
    ("first name.last name", NAME, "Mira.Holt"),
    ("first initial + last name", NAME, "MHolt"),
    ("first and last name in capitals", NAME, "MIRA HOLT"),
    ("first and last initials", "Dr. Mira Holt", "MH"),
    ("the middle name", NAME, "Ann"),
    ("the middle name", "Mira Holt", None),
    ('prefix with "Ms" and a space', "Holt", "Ms Holt"),
    ("the first word without dashes, a space and the last word", "a-b c d", "ab d"),
    ("the number (rounded to 1 decimal)", "2.55", "2.6"),
    ("mask all but the last 4 digits with *", "12345678", "****5678"),
    ("mask all but the last 4 digits", "555-01-23", "****01-23"),
    ("Mask all digits except the last four with X", CARD, "XXXX XXXX XXXX 4444"),
    ("hide everything except the last 2 characters using #", "abcd", "##cd"),
    ("mask the digits with asterisks", "a12", "a**"),
    ("remove the first and last characters", "[ab]", "ab"),
    ("remove the first word and the last word", NAME, "Ann"),
    ("remove the last 2 digits", CODE, "AB-12_x (old), %"),
    ('remove the word "old"', CODE, "AB-12_x (), 50%"),
    ("remove dashes, spaces", CODE, "AB12_x(old),50%"),
    ("remove everything except digits", CODE, "1250"),
    ("remove the dashes and take the first 3 characters", CODE, "AB1"),
    ("keep only letters and numbers", CODE, "AB12xold50"),
    ("replace dashes and underscores with spaces", CODE, "AB 12 x (old), 50%"),
    ("replace dashes with a comma and a space", "a-b", "a, b"),
    ("take what's inside the parentheses", CODE, "old"),
    ("trim whitespace and make it proper case", "jane   DOE", "Jane Doe"),
    ('if it contains only digits then "y" else "n"', "a1", "n"),
    ('if it does not equal "x" then "y" else "n"', "x", "n"),
    ('if empty put "?", otherwise leave as is', "York", "York"),
    ("add 10%", "50", "55"),
    ("decrease by 20 percent", "50", "40"),
    ("times 50%", "50", "25"),
    ("show as a percentage with one decimal", "0.5", "50.0%"),
    ("truncate to 2 decimals", "-1.239", "-1.23"),
    ("add commas", "1234", "1,234"),
    ("dd/mm/yyyy", STAMP, "04/03/2021"),
    ('written like "Q1 2021"', "2020-08-01", "Q3 2020"),
    ('written like "14 mar 2021"', STAMP, "4 mar 2021"),
    ("remove the time", STAMP, "2021-03-04"),
    ("the date and time in ISO format", "4 Mar 2021 1:05 pm", "2021-03-04T13:05:00"),
    ("convert to UTC in ISO format", STAMP, "2021-03-05T03:38:09Z"),
    ('read as "%m/%d/%y %H:%M", in ISO format', "03/04/21 10:00", "2021-03-04"),
    ("last, first", ROW, "Holt, Mira"),
    ('"first" + " " + "last"', ROW, "Mira Holt"),
    ("concatenate first and last", ROW, "MiraHolt"),
    ("join first and last with a comma and a space", ROW, "Mira, Holt"),
    ('"#", then first, last and qty joined by "-"', ROW, "#Mira-Holt-3"),
]
REFUSED = {
    "say what stands between": [
        "first initial and last name",
        "first initial, last name",
        "first initial. last name",
        "first name: last name",
        "last name, first name in capitals",
        "first letter of the first and last word",
        "year and month",
        "the date and time",
    ],
    "from here": [
        "first name (last name)",
        "the last word, in brackets",
        "remove dashes and the last 2 characters",
        "remove dashes, then the first word, then the last word",
        'uppercase "b"',
        'find "Ann"',
        'trim "0"',
        "add two spaces at the end",
        "add 1 month",
        "round to 2 digits",
        "the week of the month",
        "extract the name",
        'if it contains "a", "b" then "y" else "n"',
        'if it contains only "a" then "y" else "n"',
    ],
    "whether the rest of the cell stays": [
        "uppercase the first letter",
        "make the first word uppercase",
        "remove the dash in the first word",
    ],
    'say "all in lower case"': ["first name, a dot, last name, lowercase"],
    "say where": ["initials, then dots", "add a dollar sign", "add dashes"],
    "say how many": ["the last digits", "remove the last characters"],
    "left to right": ["the number + 1 * 2"],
    "in turn": ['replace "-" with "_" and "_" with "-"'],
    "several pieces": ["the first word, then the last word, then remove the last letter"],
    "is read as one of": ["read as year/day/month, in ISO format", 'read as "dog", in ISO format'],
    "other parts of the date": ['the year, written like "14 March 2021"'],
    "before anything is added": ['plus 1 hour, rounded down to 2 hours, written like "15:30"'],
    'add "in UTC"': ['written like "2021-03-14T15:30:45Z"'],
    "no fraction": ['written like "15:30:45.123"'],
    'after "Week"': ['written like "Week 10 2021"'],
    'wording is: if the text contains "refund": "Refund"; otherwise: "Sale"': [
        "if it contains refund then Refund else Sale"
    ],
}
COLUMNS = Columns.in_order(("first", "last", "qty"))


@pytest.mark.parametrize(("description", "given", "output"), READ)
def test_it_makes_its_cell_and_so_does_the_english_that_repeats_it(description, given, output):
    row, columns = (given, COLUMNS) if given == ROW else ((given,), Columns.in_order([""]))
    rule = read_rule(description, columns)
    assert rule.apply(row) == output
    assert read_rule(write_rule(rule, columns), columns).apply(row) == output


@pytest.mark.parametrize(
    ("message", "description"), [(key, each) for key, listed in REFUSED.items() for each in listed]
)
def test_what_has_two_meanings_or_a_word_left_over_is_refused(message, description):
    with pytest.raises(ValueError, match=message):
        read_rule(description)


@pytest.mark.parametrize(
    ("description", "message"),
    [
        ("the last word of qty times qty", "arithmetic takes whole columns"),
        ("the number in first, rounded up + qty", "arithmetic takes whole columns"),
        ("first and last", "say what stands between"),
        ("join all columns", "say what stands between"),
    ],
)
def test_columns_are_never_run_together_unasked(description, message):
    with pytest.raises(ValueError, match=message):
        read_rule(description, COLUMNS)
