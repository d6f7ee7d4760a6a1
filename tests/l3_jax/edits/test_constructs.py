"""The declared constructs: what each means, its English both ways, and that the search finds it."""

import pytest

from l3_jax.edits import infer
from l3_jax.edits.english.reader import read_rule
from l3_jax.edits.english.writer import write_rule
from l3_jax.edits.language.names import Columns
from l3_jax.edits.language.steps import CONSTRUCTS
from l3_jax.edits.tasks import as_lookup_table
from launch import load_model

PRICES = [["sku", "price"], ["a", "1.50"], ["b", "4"], ["c", "2"], ["C", "3"], ["d", "10"]]
# A description, a row whose columns are p, q and r, and its cell or None.
MEANINGS = [
    ("p times q", "3|$4.50", "13.50"),
    ("p * q", "3|4.50", "13.50"),
    ("p plus q, times r", "1|2|4", "12"),
    ("p times q plus r, rounded to 1 decimal", "2|3|0.25", "6.3"),
    ("p minus q", "80|25%", "60.00"),
    ("p minus the percentage in q", "80|25", "60"),
    ("subtract p from q", "80|25", "-55"),
    ("divide p by q", "2|3", "0.666666666666667"),
    ("p divided by q", "2|0", None),
    ("p times q, with decimal commas", "1,5|1.000", "1500.0"),
    ("the first number times the last number", "3 x 2.5", "7.5"),
    ("the average of p, q and r", "1||4", "2.5"),
    ("the sum of the numbers", "1, 20, -3", "18"),
    ("the larger of p and q", "9|10", "10"),
    ("the days between p and q", "2023-12-28|Jan 5, 2024", "8"),
    ("the days from p to q", "1/2/2024|1/3/2024", None),
    ("the days from p to q, read as day/month/year", "1/2/2024|1/3/2024", "29"),
    ("the working days from p to q", "2024-03-01|2024-03-05", "3"),
    ("the years from p to q", "2000-06-02|2024-06-01", "23"),
    ("the hours from p to q", "10:00 PM|06:15", "8.25"),
    ("q minus p in hours", "2024-03-01 09:00+01:00|2024-03-02 09:00Z", "25"),
    ("p plus q months", "2024-01-31|1", "2024-02-29"),
    ('p plus q days, written like "14 March 2021"', "2024-12-25|10", "4 January 2025"),
    ('convert from utc to "New York"', "2024-07-01 02:00", "2024-06-30 22:00:00"),
    ('the text moved from its own zone to "UTC"', "2024-01-15 09:00 EST", "2024-01-15 14:00:00"),
    ('p moved from the zone in q to "UTC"', "12:00|Europe/Paris", None),
    ("the first of p, q and r that is not blank", "|x|y", "x"),
    ('those of p, q and r that are not blank, joined by "-"', "x||y", "x-y"),
    ("p without q", "nonsense|non", "sense"),
    ("the last q characters of p", "abcd|3", "bcd"),
    ("the count of q in p", "banana|an", "2"),
    ('if p is more than q: "y"; otherwise: "n"', "10|9", "y"),
    ('if p is later than q: "y"; otherwise: "n"', "2024-01-02|Feb 1, 2023", "y"),
    ('if p contains q in any case: "y"; otherwise: "n"', "Banana|BAN", "y"),
    ('if p is the same as q: "y"; otherwise: "n"', "a|A", "n"),
    ('p looked up in "prices" from "sku" to "price"', "B|x", "4"),
    ('p looked up in "prices" from "sku" to "price"', "c|x", "2"),
    ("convert to the three-letter country code", "Cote d'Ivoire", "CIV"),
    ("as the country name", "kr", "South Korea"),
    ("as the state code", "new york", "NY"),
    ('as the region name in "Canada"', "BC", "British Columbia"),
    ("as the language name", "deu", "German"),
    ("as the currency symbol", "EUR", "€"),
    ("convert to minutes", "1h 30m", "90"),
    ("in seconds", "1:02:03", "3723"),
    ("in cm", "5'11\"", "180.34"),
    ("in metres", "2 m x 3 m", None),
    ("convert from celsius to fahrenheit", "-40", "-40"),
    ("miles to km, rounded to 2 decimals", "26.2", "42.16"),
    ("written out in full", "$1.2M", "1200000"),
    ("written out in full", "1.2X", None),
    ("convert to hex", "255", "FF"),
    ("binary to hex", "101010", "2A"),
    ("read as Roman numerals", "mcmxciv", "1994"),
    ("read as Roman numerals", "IIX", None),
    ("the number in words", "1,021", "one thousand twenty-one"),
    ("read as words", "two hundred and five", "205"),
    ("read as words", "nineteen eighty", None),
    ("read as a fraction", "1½ cups", "1.5"),
    ("read as a formula", "2+3*4", "14"),
    ("written as a mixed fraction", "2.333", "2 1/3"),
    ("in scientific notation", "9996", "1.00E+04"),
    ('written in scientific notation like "1e4" with all its digits', "0.00250", "2.5e-3"),
    ("shorten the number", "999,960", "1M"),
    ("format as (XXX) XXX-XXXX", "212.555.0187", "(212) 555-0187"),
    ("format as (XXX) XXX-XXXX", "555.0187", None),
    ('in groups of 3 from the right, joined by ","', "1234567", "1,234,567"),
    ('cut to 4 characters and "..."', "abcde", "abcd..."),
    ('with its ", "-separated parts sorted without repeats', "10,9, 10", "9, 10"),
    ("the domain of the URL", "see https://me@www.a.org:80/x.", "a.org"),
    ("the path of the link", "a.org/x/y?z=1", "/x/y"),
    ('the "q" parameter', "https://a.org/?xq=1&q=red+hat#top", "red hat"),
    ('the value of "user"', "superuser=x user=ann denied", "ann"),
    ('the value of "city"', '{"id": 1, "city": "New York"}', "New York"),
    ("url decode", "a%20%C3%A9", "a é"),
    ("encoded as base 64", "hi", "aGk="),
    ("replace the word St with Street", "1 Stone St", "1 Stone Street"),
]


def columns_for(row):
    return Columns(
        ["p", "q", "r"][: len(row)], range(1, len(row) + 1), [as_lookup_table("prices", PRICES)]
    )


@pytest.mark.parametrize(("description", "cells", "output"), MEANINGS)
def test_a_description_makes_its_cell_and_so_does_the_english_that_repeats_it(
    description, cells, output
):
    row = tuple(cells.split("|"))
    columns = columns_for(row)
    rule = read_rule(description, columns)
    assert rule.apply(row) == output
    assert read_rule(write_rule(rule, columns), columns) == rule


@pytest.mark.parametrize("construct", CONSTRUCTS)
def test_every_sample_is_read_as_its_construct(construct):
    for sample in construct.SAMPLES:
        columns = columns_for("abc" if "column" in sample else "a")
        (piece,) = read_rule(sample.replace("prices.csv", "prices"), columns).branches[0].pieces
        assert construct in map(type, piece.steps)


@pytest.mark.parametrize(
    ("description", "message"),
    [
        ("p plus q times r", "left to right"),
        ("p plus q times 2", "left to right"),
        ("p converted from miles to kg", "cannot be converted"),
        ('p looked up in "costs" from "sku" to "price"', "there are: prices"),
        ('p looked up in "prices" from "sku" to "cost"', "it has sku, price"),
        ("p as the province code", "say which country"),
    ],
)
def test_what_is_not_clear_is_refused(description, message):
    with pytest.raises(match=message):
        read_rule(description, columns_for("abc"))


def test_the_nearest_wording_is_on_the_same_subject_or_there_is_none():
    with pytest.raises(match=r"nearest wording is: column 1 times "):
        read_rule("qty times cost")
    with pytest.raises(ValueError) as refusal:
        read_rule("the sentiment")
    assert "nearest" not in str(refusal.value)


@pytest.fixture(scope="module")
def model():
    return load_model("edits")


def filled(model, table, **options):
    """Rows end in their outputs, or in ? where those are to be found."""
    rows = [row.split("|") for row in table.split(";")]
    examples = [(row[:-1], row[-1]) for row in rows if row[-1] != "?"]
    return infer(model, examples, [row[:-1] for row in rows if row[-1] == "?"], **options)


@pytest.mark.parametrize(
    ("table", "outputs"),
    [
        ("100|60|40.0%;250|200|20.0%;80|57|28.8%;75|80|?", ["-6.7%"]),
        (
            "3/1/2024|3/14/2024|13;12/20/2023|1/5/2024|16;5/2/2024|5/9/2024|7;1/3/2024|2/2/2024|?",
            ["30"],
        ),
        ("$1.2M|1200000;$450K|450000;$3M|3000000;$2.5B|?;$900|?", ["2500000000", "900"]),
        ("California|CA;Colorado|CO;Florida|FL;Texas|?", ["TX"]),
        ("III|3;CCXXXIII|233;C|100;XIV|?", ["14"]),
        ("5|8.05;26.2|42.16;100|160.93;3|?", ["4.83"]),
        ("a||z|a;|b|y|b;||x|x;|d||?", ["d"]),
        ("120|100|over;80|100|under;310|300|over;500|20|?;400|900|?", ["over", "under"]),
    ],
)
def test_the_search_finds_them(model, table, outputs):
    assert filled(model, table).outputs == outputs


def test_a_users_table_can_be_an_operand(model):
    found = filled(model, "a|3|4.50;b|7|28.00;a|11|16.50;d|2|?;e|1|?", lookups={"prices": PRICES})
    assert found.outputs == ["20.00", ""] and 'looked up in "prices"' in found.description


def test_a_row_between_two_labels_is_marked_and_one_with_no_keyword_is_empty(model):
    grades = filled(model, "95|A;91|A;85|B;82|B;71|C;99|?;88|?;84|?;40|?;none|?")
    assert grades.outputs == ["A", "B", "B", "C", ""] and "less than 90" in grades.description
    assert grades.doubtful[1] and grades.confidences[1] < 0.9 * grades.confidences[2]
    shops = "UBER TRIP 8|Travel;Uber ride|Travel;LIDL 22|Food;ALDI SUED|Food;ACME RENT|Home"
    found = filled(model, f"{shops};uber 77|?;Lidl Ost|?;SHELL 1|?;Huber|?")
    assert found.outputs == ["Travel", "Food", "", ""]
    assert filled(model, "1|Paris;2|Rome;3|Oslo;4|?").description is None


def test_a_conversion_that_one_example_shows_is_marked(model):
    found = filled(model, "4 cm|0.131234 feet;201 cm|?")
    assert found.outputs == ["6.594488 feet"] and found.doubtful == [True]
