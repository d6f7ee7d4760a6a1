"""Signs of what a file with no known header holds, so that no id or label is read as a word."""

import re
from collections.abc import Callable, Sequence

from launch.data.files import plain_suffix
from launch.sheets import headers, tables
from launch.sheets.delimited import Row
from launch.sheets.layouts import Layout
from launch.sheets.tables import Contents

FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)")
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")
_NUMBER = re.compile(r"-?\d+(\.\d+)?")


def is_named_as_table(contents: Contents) -> bool:
    return plain_suffix(contents.path) in _TABLE_SUFFIXES


def is_fasttext(contents: Contents) -> bool:
    """Whether its first line marks a label with __label__."""
    return bool(FASTTEXT_LABEL.search(first_line(contents)))


def first_line(contents: Contents) -> str:
    """Of the text, or of the first sheet, with commas between its cells."""
    if contents.sheets:
        return ",".join(next(iter(tables.samples(contents).values()))[0].cells)
    return contents.text.strip().partition("\n")[0]


def heads_texts(contents: Contents, layout: Layout) -> bool:
    """Whether a header names the text columns. One word is easily met in the data as well."""
    for rows in tables.samples(contents).values():
        if header := headers.find_header(rows, layout):
            above = [row for row in rows if row.line < header.line]
            is_title = all(
                headers.filled_count(row) < headers.filled_count(header) for row in above
            )
            if not above or (is_title and is_named_as_table(contents)):
                return True
    return False


def has_columns(contents: Contents) -> bool:
    """Whether the file could be a table, for a config that asks for columns by number."""
    if is_named_as_table(contents):
        return True
    return any(
        _most_are_split(rows) and (delimiter == "\t" or _is_even(rows))
        for delimiter, rows in tables.samples(contents).items()
    )


def is_table(contents: Contents, texts: int) -> bool:
    """Whether the file holds more than this many texts on each line, or starts with a header."""
    suffix = plain_suffix(contents.path)
    for delimiter, rows in tables.samples(contents).items():
        if headers.heads_prose(rows):
            return True
        if contents.sheets or suffix == ".csv":
            short_start = re.fullmatch(r"\w+( \w+){0,2}", first_line(contents).strip())
            if texts > 1 or _most_are_split(rows) or headers.may_head_prose(rows) or short_start:
                return True
        elif delimiter == "\t":
            if _most_are_split(rows, texts) or (suffix == ".tsv" and headers.may_head_prose(rows)):
                return True
        elif rows[1:] and _most_are_split(rows) and _has_numbers_at_an_end(rows):
            return True
    return False


def quotes_one_column(contents: Contents) -> bool:
    """Whether a .csv file puts quotes around a whole line, which are then not its text."""
    quoted = (line[:1] == line[-1:] == '"' for line in map(str.strip, contents.text.split("\n")))
    return plain_suffix(contents.path) == ".csv" and any(quoted)


def ends_in_labels(contents: Contents, layout: Layout, is_label: Callable[[str], bool]) -> bool:
    """Whether each row is just the layout's texts and a label."""
    width = len(layout.columns)
    return any(
        rows
        and all(headers.filled_count(row) <= width <= len(row.cells) for row in rows)
        and all(is_label(row.cells[width - 1]) for row in rows)
        for rows in tables.samples(contents).values()
    )


def starts_with_labels(contents: Contents, is_label: Callable[[str], bool]) -> bool:
    """Whether each of several lines is a number or a label, a space, and more."""
    if is_named_as_table(contents):
        return False
    rows = tables.samples(contents).get("\t", [])
    starts = (row.cells[0].partition(" ") for row in rows)
    return (
        len(rows) > 1
        and not _most_are_split(rows)
        and all(rest and (_NUMBER.fullmatch(word) or is_label(word)) for word, _, rest in starts)
    )


def _most_are_split(rows: Sequence[Row], most_cells: int = 1) -> bool:
    return 2 * sum(headers.filled_count(row) > most_cells for row in rows) > len(rows)


def _is_even(rows: Sequence[Row]) -> bool:
    return len(rows) > 1 and len({len(row.cells) for row in rows}) == 1


def _has_numbers_at_an_end(rows: Sequence[Row]) -> bool:
    return any(all(_NUMBER.fullmatch(row.cells[end]) for row in rows[1:]) for end in (0, -1))
