"""The reader and the interpreter together, against cells that were worked out separately."""

import re
from pathlib import Path

import pytest

from l3_jax.edits.english.reader import PHRASEBOOK, read_rule
from l3_jax.edits.english.writer import write_rule
from l3_jax.edits.language.names import Columns
from l3_jax.edits.tasks import as_lookup_table

MANUAL = (Path(__file__).parents[3] / "docs/l3/edits.md").read_text("utf-8")
DOCUMENTED = re.findall(r"^\| `(.+)` \| `(.+)` \| `(.+)` \|$", MANUAL, re.MULTILINE)
NAME = "Ann Marie Lee"
WORDINGS = [
    ('last word uppercase + "-" + last two digits', "Ann Lee 1987", "LEE-87"),
    ("Take the last word, make it uppercase, then add a dash.", NAME, "LEE-"),
    ("the second to last word", NAME, "Marie"),
    ("first initial, a dot, a space and the surname", "Dr. Ann Lee Jr.", "A. Lee"),
    ("the first letter of every word, each followed by a dot", NAME, "A.M.L."),
    ("the first and last words", NAME, "Ann Lee"),
    ('"ID-", then the text in lower case', "A", "ID-a"),
    ('the first word, then ".", then the last word, all in lower case', NAME, "ann.lee"),
    ("lowercase, then replace spaces with dashes", NAME, "ann-marie-lee"),
    ("replace «ё» with «е»", "ёлка", "елка"),
    ("replace St with Street", "High St", "High Street"),
    ('replace the last "a" with "o"', "banana", "banano"),
    ("the first word, then 「様」", "山田 太郎", "山田様"),
    ("the first 2 letters", "किताब", "किता"),
    ("capitalize each word", "o'neil it's", "O'Neil It's"),
    ("remove all non-digits", "(12) 34-5", "12345"),
    ("remove leading zeros", "000", "0"),
    ("everything before the @", "a.b@c.de", "a.b"),
    ("the file name without the extension", "a/b.c.pdf", "b.c"),
    ('insert "-" after the third character', "abcdef", "abc-def"),
    ("put it in brackets", "a", "(a)"),
    ("round to 2 decimal places", "2.675", "2.68"),
    ("round to the nearest integer", "-2.5", "-3"),
    ("round down to the nearest 100", "-1", "-100"),
    ("the number * 3", "0.1", "0.3"),
    ("add 1", "99999999999999999999999999999999", "1" + "0" * 32),
    ("the number without trailing zeros", "($1,200.50)", "-1200.5"),
    ("the number as an ordinal", "112", "112th"),
    ("the number, written plainly", "1.234,5", None),
    ("the date as d MMM yyyy", "2020-01-05", "5 Jan 2020"),
    ("convert from dd/mm/yyyy to yyyy-mm-dd", "05/01/20", "2020-01-05"),
    ('the date written like "14 марта 2021"', "5 janvier 2020", "5 января 2020"),
    ("the date in ISO format", "03/04/2021", None),
    ("the date, read as day/month/year, in ISO format", "29/02/2021", None),
    ("the date, read as a serial number, in ISO format", "44197", "2021-01-01"),
    ("the date, read as Unix time, in ISO format", "1000000000", "2001-09-09"),
    ("convert to 24 hour time", "12:05 am", "00:05"),
    ('the date, rounded up to 1 hour, written as "DD HH"', "2020-02-29 23:10", "01 00"),
    ("if it contains a comma, the first word, otherwise the last word", "a b", "b"),
    ('if the number is at least 10: "big"; otherwise: "small"', "10", "big"),
    ("the third word", "two words", None),
    ('the text with every "." replaced by "\\1"', "a.b", "a\\1b"),
    ("\"__import__('os')\"", "a", "__import__('os')"),
]


@pytest.mark.parametrize(("description", "cell", "output"), DOCUMENTED + WORDINGS)
def test_a_description_makes_its_cell(description, cell, output):
    assert read_rule(description).apply((cell,)) == output


def test_the_manual_has_its_table_and_every_suggestion_can_be_read():
    assert len(DOCUMENTED) > 20
    for description in PHRASEBOOK:
        width = 3 if "column" in description else 1
        prices = as_lookup_table("prices.csv", [["sku", "price"], ["a", "1"]])
        columns = Columns([""] * width, range(1, width + 1), [prices])
        rule = read_rule(description, columns)
        assert read_rule(write_rule(rule, columns), columns) == rule


@pytest.mark.parametrize(
    "description",
    [
        "Фамилия, a space, the first name",
        'column "фамилия", then " ", then column 1',
        "column B and column A joined by a space",
    ],
)
def test_columns_go_by_name_number_or_letter(description):
    rule = read_rule(description, Columns.in_order(("First name", "Фамилия")))
    assert rule.apply(("Ann Marie", "Ли")) == "Ли Ann Marie"


def test_a_number_counts_the_columns_of_the_table_and_not_the_inputs():
    columns = Columns(("", "", "city"), (1, 3, 4))
    rule = read_rule("column 3 in capitals, a space, city", columns)
    assert rule.apply(("Ada", "Lovelace", "London")) == "LOVELACE London"
    assert write_rule(rule, columns) == 'column 3 in capitals, then " ", then column "city"'
    with pytest.raises(ValueError, match=r"no input column '2'; .* are: 1, 3, 4 city"):
        read_rule("column 2", columns)


@pytest.mark.parametrize(
    ("description", "message"),
    [
        ("the frist word", "cannot read 'frist' .* nearest wording is: the first word$"),
        ("the last word in purple", "cannot read 'purple' .* nearest wording is: the last word$"),
        ("первое слово", "cannot read 'первое', 'слово'"),
        ('the text, then "x', "never closed"),
        ("the first word of column 3", "no input column '3'"),
        ("the number divided by 0", "divided by 0"),
        ('the date written like "01/02/03"', "does not show which number is the day"),
        ('insert "-" before the last word', "cannot read the description from here"),
        ("x" * 4001, "takes 1 to 4000"),
    ],
)
def test_what_cannot_be_read_is_named(description, message):
    with pytest.raises(ValueError, match=message):
        read_rule(description)
