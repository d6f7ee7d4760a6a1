"""What a person may type, beside the same rule in the writer's own English."""

import pytest

from l3_jax.edits.english import paraphrases
from l3_jax.edits.english.reader import read_rule, read_written
from l3_jax.edits.language.names import Columns

CASES = [
    ("only the digits", "all the digits"),
    ("please give me the first word", "the first word"),
    ("i need the last word", "the last word"),
    (
        'make the first word uppercase, then " ", then the last word',
        'the first word in capitals, then " ", then the last word',
    ),
    ("the first word and take the last word", "the first word, then the last word"),
    ("extract the first three chars", "the first 3 characters"),
    ("the 2nd word", "the second word"),
    ("the penultimate word", "the second-last word"),
    ("the second to last word", "the second-last word"),
    ("the final word", "the last word"),
    ("the leftmost word", "the first word"),
    ("left 3 characters", "the first 3 characters"),
    ("right 3 characters", "the last 3 characters"),
    ("the 3 last characters", "the last 3 characters"),
    ("the second word from the end", "the second-last word"),
    ("the middle initial", "the first letter of the names from the second through the second-last"),
    ("the surname", "the last name"),
    ("the forename", "the first name"),
    ("last, first", 'the last name, then ", ", then the first name'),
    ("first name and last name", 'the first name, then " ", then the last name'),
    (
        "first and last initials",
        "the first letter of the first name, then the first letter of the last name",
    ),
    (
        "first and last name in capitals",
        'the first name in capitals, then " ", then the last name in capitals',
    ),
    ("the first and last letter", "the first letter, then the last letter"),
    ('the first and third words joined by "-"', 'the first word, then "-", then the third word'),
    ("initials", "the first letter of each word"),
    ("the initial", "the first letter"),
    ("the first letters of all words", "the first letter of each word"),
    ('initials, each followed by "."', 'the first letter of each word, joined by ".", then "."'),
    ("the last word's first letter", "the first letter of the last word"),
    ("swap the first and last names", 'the last name, then " ", then the first name'),
    ('wrap it with "*"', '"*", then the text, then "*"'),
    ('the text surrounded by "<" and ">"', '"<", then the text, then ">"'),
    ('the text wrapped in "<" and ">"', '"<", then the text, then ">"'),
    ("put quotes around it", "'\"', then the text, then '\"'"),
    ("the text inside the brackets", 'the text between the first "(" and the next ")"'),
    ('the first word followed by "!"', 'the first word, then "!"'),
    ("number of words", "the count of words"),
    ("length of the text", "the count of characters"),
    ("the whole cell in block capitals", "the text in capitals"),
    ("the value as is", "the text"),
    ("convert to snake case", 'all the camel-case words, joined by "_", in lower case'),
    ("the second comma delimited field", "the second comma-separated part"),
    ('the second part when split by "-"', 'the second "-"-separated part'),
    ('split on "-" and take the last part', 'the last "-"-separated part'),
    ("the second item in a comma separated list", "the second comma-separated part"),
    ('the words separated by "-"', 'all the words, joined by "-"'),
    ('the digits with "-" between them', 'all the digits, joined by "-"'),
    ("the words concatenated", "all the words, run together"),
    ("the text backwards", "all the characters in reverse order"),
    ("reverse the words", 'all the space-separated parts in reverse order, joined by " "'),
    ("the email address", "the first e-mail address"),
    ("the first group of digits", "the first run of digits"),
    ("the first capitalized word", "the first capitalised word"),
    ("the first uppercase word", "the first all-capitals word"),
    ("the uppercase letters", "all the capital letters"),
    ("the lowercase letters", "all the small letters"),
    ('the rest after the first "-"', 'the text after the first "-"'),
    ('everything to the left of "-"', 'the text before the first "-"'),
    ('whatever is to the right of "-"', 'the text after the first "-"'),
    ('what\'s following "-"', 'the text after the first "-"'),
    ('the text preceding "-"', 'the text before the first "-"'),
    ('the text that comes after "-"', 'the text after the first "-"'),
    ('the text until "-"', 'the text before the first "-"'),
    ('the text up to but not including "-"', 'the text before the first "-"'),
    ('the text up through "-"', 'the text up to and including the first "-"'),
    ("the text starting at the first digit", "the text from the first digit to the end"),
    ('the text from the beginning up to "-"', 'the text before the first "-"'),
    ('the text before "-" if any', 'the text before the first "-" (if any)'),
    ("everything except the last character", "all but the last character"),
    ("convert it to upper case", "the text in capitals"),
    ("change to lowercase", "the text in lower case"),
    ("uppercase", "the text in capitals"),
    ("lowercase", "the text in lower case"),
    ("proper case", "the text in title case"),
    ("sentence case", "the text in sentence case"),
    ("capitalize each word", "the text in title case"),
    ("with every word capitalised", "the text in title case"),
    ("capitalise the first letter", "the text in sentence case"),
    ("capitalise", "the text in title case"),
    ("invert case", "the text with its case swapped"),
    ("remove whitespace", "the text without any spaces"),
    ("delete all punctuation", "the text without any punctuation marks"),
    ("with the dashes removed", 'the text without any "-"'),
    (
        "remove the first and last character",
        "all but the first character, and of that all but the last character",
    ),
    ("remove non digits", "all the digits"),
    ("remove non letters", "all the letters"),
    ("letters and digits", "all the runs of letters and digits, run together"),
    ("remove the time", "the first date"),
    (
        'remove leading and trailing "-"',
        'the text without any leading "-", without any trailing "-"',
    ),
    ('remove the prefix "x"', 'the text without any leading "x"'),
    ('remove the suffix "x"', 'the text without any trailing "x"'),
    ("strip diacritics", "the text without accents"),
    ("trim", "the text with single spaces"),
    ('remove the word "x"', 'the text without any whole words "x"'),
    ('remove the letter "x"', 'the text without any "x"'),
    ("remove the text in brackets", "the text without any bracketed notes"),
    ('substitute "a" with "b"', 'the text with every "a" replaced by "b"'),
    ('"a" replaced with "b"', 'the text with every "a" replaced by "b"'),
    (
        'insert "-" after the third character',
        'the text up to and including the third character, then "-", then the text after the '
        "third character",
    ),
    ("mask the digits", 'the text with every digit replaced by "*"'),
    (
        "hide everything except the last 2 characters using #",
        'all but the last 2 characters with every character replaced by "#", then the last 2 '
        "characters",
    ),
    ("the email domain", 'the text after the last "@"'),
    ("the username", 'the text before the first "@"'),
    ("the zip code", "the last 5-digit number"),
    ("the file name", 'the last "/"-separated part'),
    ("the extension", 'the text after the last "."'),
    ("drop the extension", 'the text before the last "."'),
    (
        "the file name without its extension",
        'the text before the last "." of the last "/"-separated part',
    ),
    ("double it", "the number, times 2"),
    ("the number mod 7", "the number, modulo 7"),
    ("multiply the number by 3", "the number, times 3"),
    ("divide by 4", "the number, divided by 4"),
    ("add 5", "the number, plus 5"),
    ("subtract 5", "the number, minus 5"),
    ("add 10 percent", "the number, times 1.1"),
    ("the price times 2", "the number, times 2"),
    ("round to two decimal places", "the number, rounded to 2 decimals"),
    ("round to the nearest integer", "the number, rounded to the nearest whole number"),
    (
        "truncate to 1 decimal",
        "the number, rounded toward zero to a multiple of 0.1, with 1 decimal",
    ),
    ("add a thousands separator", 'the number with "," between thousands'),
    ("the number with commas", 'the number with "," between thousands'),
    ("add commas", 'the number with "," between thousands'),
    ("as a percentage", 'the number, times 100, then "%"'),
    ("the number times 100 with a percent sign", 'the number, times 100, then "%"'),
    ("pad with zeroes to 5 characters", 'the text, padded on the left with "0" to 5 characters'),
    ("the date's year", "the year of the date"),
    ("the day of the week", "the weekday of the date"),
    ("the name of the month", "the month name of the date"),
    ("the abbreviated month name", "the short month name of the date"),
    ('the date in the format "DD/MM/YYYY"', 'the date, written like "14/03/2021"'),
    (
        'convert from "DD/MM/YYYY" to "YYYY-MM-DD"',
        'the date, read as day/month/year, written like "2021-03-14"',
    ),
    (
        'the date parsed as "DD/MM/YYYY", shown like "2021-03-14"',
        'the date, read as day/month/year, written like "2021-03-14"',
    ),
    ("the time in iso format", 'the date, written like "2021-03-14T15:30:45"'),
    (
        'the time rounded to the nearest 15 mins, written like "15:30"',
        'the time, rounded to the nearest 15 minutes, written like "15:30"',
    ),
    (
        'the time plus 30 seconds, written like "15:30:45"',
        'the time, plus 30 seconds, written like "15:30:45"',
    ),
    ("the first word formatted in title case", "the first word in title case"),
    (
        'if it contains only digits: "y"; else "n"',
        'if the text is a run of digits: "y"; otherwise: "n"',
    ),
    ('when the cell is empty: "y"; otherwise "n"', 'if the text is blank: "y"; otherwise: "n"'),
    ('if it isn\'t empty: "y"; otherwise "n"', 'if the text is not blank: "y"; otherwise: "n"'),
    (
        'if it doesn\'t end with "x": "y"; otherwise "n"',
        'if the text does not end with "x": "y"; otherwise: "n"',
    ),
    (
        'if it begins with "x": "y"; otherwise "n"',
        'if the text starts with "x": "y"; otherwise: "n"',
    ),
    (
        'if it includes the word "x": "y"; otherwise "n"',
        'if the text contains the whole word "x": "y"; otherwise: "n"',
    ),
    (
        'if it contains the letter "x": "y"; otherwise "n"',
        'if the text contains "x": "y"; otherwise: "n"',
    ),
    ('if it equals "x": "y"; otherwise "n"', 'if the text is "x": "y"; otherwise: "n"'),
    (
        'if there is a digit: "y"; otherwise "n"',
        'if the text contains a digit: "y"; otherwise: "n"',
    ),
    (
        'if the number is above 5: "y"; otherwise "n"',
        'if the text is more than 5: "y"; otherwise: "n"',
    ),
    (
        'if the number is below 5: "y"; otherwise "n"',
        'if the text is less than 5: "y"; otherwise: "n"',
    ),
    ('if the number > 5: "y"; otherwise "n"', 'if the text is more than 5: "y"; otherwise: "n"'),
    (
        'if the number is not > 5: "y"; otherwise "n"',
        'if the text is at most 5: "y"; otherwise: "n"',
    ),
    ("concatenate column 1 and column 2", 'column 1, then "", then column 2'),
    ('concatenate col 1 and col 2 with "-"', 'column 1, then "-", then column 2'),
    (
        'combine the first column then "-" then the second column',
        'column 1, then "-", then column 2',
    ),
    (
        "mask all but the last 4 digits with *",
        "all but the last character of the text up to and including the fourth-last digit "
        'with every character replaced by "*", then the text from the fourth-last digit to '
        "the end",
    ),
    (
        "mask all digits except the last 4 with *",
        "all but the last character of the text up to and including the fourth-last digit "
        'with every digit replaced by "*", then the text from the fourth-last digit to the end',
    ),
]
AMBIGUOUS = "make the first letter uppercase"


def columns_of(own_wording):
    return Columns.in_order(["", ""] if "column 2" in own_wording else [""])


@pytest.mark.parametrize(("typed", "own_wording"), CASES, ids=[typed for typed, _ in CASES])
def test_a_paraphrase_means_its_rule(typed, own_wording):
    columns = columns_of(own_wording)
    assert read_rule(typed, columns) == read_written(own_wording, columns)


def test_every_rewrite_has_a_case(monkeypatch):
    used, compile_pattern = set(), paraphrases.whole_words

    class Watched:
        def __init__(self, pattern):
            self.pattern = pattern

        def sub(self, meaning, words):
            changed, count = compile_pattern(self.pattern).subn(meaning, words)
            used.update([self.pattern] if count else [])
            return changed

    monkeypatch.setattr(paraphrases, "whole_words", Watched)
    for typed, own_wording in CASES:
        read_rule(typed, columns_of(own_wording))
    with pytest.raises(ValueError, match="not clear whether the rest of the cell stays"):
        read_rule(AMBIGUOUS)
    patterns = [*paraphrases.SHORTHANDS, *(pattern for pattern, _ in paraphrases.REWRITES)]
    assert [pattern for pattern in patterns if pattern not in used] == []


def test_the_strict_reader_knows_no_paraphrase():
    with pytest.raises(ValueError):
        read_written("the surname")
