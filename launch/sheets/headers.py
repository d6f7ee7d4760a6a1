"""Which row of a table is its header. Every reader of tables decides that here, by these rules.

1. By names. A row that names the columns which the reader or the user asks for is the header, and
   the rows above it are a title: `find_header`, `lone_header` and `named_header`.
2. By looks, where no name is asked for. A header has usual names of columns, or words above
   numbers: `is_surely_header`. A line of prose may be any words, so there fewer names count:
   `heads_prose`.
3. Where looks leave a doubt, a reader asks its model, or refuses the file, or says what it guessed.
"""

import functools
import re
import unicodedata
from collections.abc import Collection, Sequence

from launch.sheets.delimited import Row
from launch.sheets.layouts import Layout, as_name, is_number

ROWS_TO_COMPARE = 200
_LONGEST_TITLE = 20  # in rows
_INPUT = re.compile(r"input[ _]?\d*")
# These end a heading of several words. Others, as in "Kansas City", are headings only alone.
_LAST_WORDS = "name|date|time|e-?mail|phone|address|code|id|amount|text|value|number|price|total"
_WORDS = (
    "account|after|age|answer|before|category|city|clean|cleaned|comment|company|cost|country|"
    "customer|day|department|description|domain|employee|field|file|first|given|initial|item|key|"
    "label|last|line|link|location|login|month|new|note|old|order|original|path|person|product|"
    "qty|quantity|rate|raw|reference|region|remark|result|score|sku|source|state|status|street|"
    "surname|target|title|type|unit|url|user|username|word|year|zip|"
    "brand|colou?r|currency|gender|group|language|role|term|"
    "betrag|datum|kunde|land|produkt|stadt|client|nom|pays|produit|ville|cliente|nombre|producto"
)
_HEADING = re.compile(rf"(([^\W\d]+[ .-]+){{0,3}}({_LAST_WORDS})|{_WORDS})s?( ?\d)?( \(.*\))?")
_WORDS_ABOVE_PROSE = {
    *("text", "sentence", "review", "comment", "tweet", "content", "body", "message", "phrase"),
    *("title", "premise", "hypothesis", "question", "answer", "document", "utterance", "input"),
    *("label", "class", "category", "sentiment", "target", "rating", "stars", "score"),
    *("id", "idx", "index"),
}
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_NO_VALUE = re.compile(r"\W*(n\W?a|nan|none|null|tbd|unknown|inf|infinity|#.*)?\W*", re.IGNORECASE)


def find_header(rows: Sequence[Row], layout: Layout) -> Row | None:
    """The first row that names all the layout's needed columns."""
    if needed := {column for column in layout.columns if not is_number(column)}:
        return next((row for row in rows if needed <= set(layout.names(row.cells))), None)
    if not rows:
        return None
    # Numbers are names only in a first row of nothing else, such as pandas writes.
    names = layout.names(rows[0].cells)
    if set(layout.columns) <= set(names) and all(name.isdigit() for name in filter(None, names)):
        return rows[0]
    return None if layout.columns else rows[0]


def lone_header(rows: Sequence[Row], layout: Layout) -> Row | None:
    """The first row of a table of one column, if it names the first of the layout's columns."""
    if not rows or any(len(row.cells) > 1 for row in rows):
        return None
    return rows[0] if layout.names(rows[0].cells) == list(layout.columns[:1]) else None


def is_input_name(name: str) -> bool:
    """Whether a column of this name, in lower case, is an input without being asked for."""
    return bool(_INPUT.fullmatch(name))


def is_heading(cell: str) -> bool:
    """Whether a cell is a usual name for a column, such as `Zip` or `order_date`."""
    spaced = re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", cell)
    return len(cell) < 50 and bool(_HEADING.fullmatch(spaced.casefold()))


def has_no_value(cell: str) -> bool:
    """Whether a cell is empty, or stands for a missing value, as n/a does."""
    return bool(_NO_VALUE.fullmatch(cell))


def has_digits(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def filled_count(row: Row) -> int:
    return sum(map(bool, row.cells))


def cells_at(rows: Sequence[Row], place: int) -> list[str]:
    """The filled cells of one column."""
    return [row.cells[place] for row in rows if place < len(row.cells) and row.cells[place]]


def holds_digits(column: Sequence[str]) -> bool:
    """Whether nearly all of a column's values have a digit, as numbers, dates and codes do."""
    values = [cell for cell in column if not has_no_value(cell)]
    return bool(values) and 5 * sum(map(has_digits, values)) >= 4 * len(values)


def is_made_of(cell: str, others: Sequence[str]) -> bool:
    """Whether each word and number of a cell occurs in other cells, as an example's output may."""
    words, source = re.findall(r"\w+", cell.casefold()), " ".join(others).casefold()
    return bool(words) and all(word in source for word in words)


def has_headings(row: Row, below: Sequence[Row]) -> bool:
    """Whether half of a row's cells are usual names, and the table is no list of such names."""

    def is_usual(row: Row) -> bool:
        return 2 * sum(map(is_heading, row.cells)) >= filled_count(row)

    return is_usual(row) and 3 * sum(map(is_usual, below)) <= len(below)


def words_over_digits(row: Row, below: Sequence[Row]) -> list[str]:
    """A row's cells that are words, in columns that otherwise hold digits."""
    return [
        cell
        for place, cell in enumerate(row.cells)
        if not has_digits(cell) and not has_no_value(cell) and holds_digits(cells_at(below, place))
    ]


def has_usual_shape(cell: str, place: int, below: Sequence[Row]) -> bool:
    """Whether a cell looks like another of its column."""
    return _look(cell) in map(_look, cells_at(below, place))


def has_usual_digits(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row has a number, a date or a code like another of its column."""
    cells = enumerate(row.cells)
    return any(has_digits(cell) and has_usual_shape(cell, place, below) for place, cell in cells)


def is_surely_header(row: Row, below: Sequence[Row]) -> bool:
    """By usual names, or by words above numbers."""
    cells = [cell for cell in row.cells if cell]
    if has_usual_digits(row, below):
        years = [cell for cell in cells if re.fullmatch(r"(19|20)\d\d", cell)]
        words = Row(row.line, tuple(cell for cell in cells if cell not in years))
        is_by_year = bool(years and words.cells) and not any(map(has_digits, words.cells))
        return is_by_year and all(map(is_heading, words.cells)) and has_headings(words, below)
    if has_headings(row, below):
        return True
    is_example = any(is_made_of(cell, cells[:n] + cells[n + 1 :]) for n, cell in enumerate(cells))
    return bool(words_over_digits(row, below)) and not is_example


def is_unlike_the_rest(row: Row, below: Sequence[Row]) -> bool:
    """A weaker sign of a header: no digit, and a usual name or a look that no other row has."""
    if not below or has_digits("".join(row.cells)):
        return False
    shapes = {tuple(map(_look, other.cells)) for other in below}
    is_new = tuple(map(_look, row.cells)) not in shapes
    is_odd = is_new and (len(row.cells) > 1 or len(shapes) < len(below))
    return is_odd or any(map(is_heading, row.cells))


def heads_prose(rows: Sequence[Row]) -> bool:
    """Whether the first row has a usual name of a column, which does not recur as a label would."""

    def is_usual_name(cell: str) -> bool:
        words = re.findall(r"[^\W\d_]+|[^\w\s]", cell.casefold())
        return bool(words) and set(words) <= _WORDS_ABOVE_PROSE

    if not rows or any(_NUMBER.fullmatch(cell) or len(cell.split()) > 3 for cell in rows[0].cells):
        return False
    later = {cell for row in rows[1:] for cell in row.cells}
    return any(is_usual_name(cell) and cell not in later for cell in rows[0].cells)


def may_head_prose(rows: Sequence[Row]) -> bool:
    """A weaker sign: a first row of single words, above rows of several."""
    if len(rows) < 2 or not all(re.fullmatch(r"\w*", cell) for cell in rows[0].cells):
        return False
    return 2 * sum(" " in "".join(row.cells) for row in rows[1:]) >= len(rows) - 1


def first_of_table(rows: Sequence[Row]) -> int:
    """The index of the first row below any title, details of an export, or names of groups."""
    for index, row in enumerate(rows[:_LONGEST_TITLE]):
        if not _is_above_table(row, rows[index + 1 : index + 1 + ROWS_TO_COMPARE]):
            return index
    return 0


def _is_above_table(row: Row, below: Sequence[Row]) -> bool:
    if not below:
        return False
    after, rest, count = below[0], below[1:], filled_count(row)
    if row.cells[0].startswith(("# ", "```")) and not below[-1].cells[0].startswith("# "):
        return True
    if count == 1 and is_heading("".join(row.cells)) and after.line == row.line + 1:
        return filled_count(after) > 1 and is_surely_header(after, rest)  # or else it is the header
    if count == 1 and any(filled_count(other) > 1 for other in below[:_LONGEST_TITLE]):
        return True
    if is_surely_header(row, below) and not is_surely_header(after, rest):
        return False
    # Rows such as "Exported,2024-10-14" come before a blank line, or are narrower than the header.
    for index, header in enumerate(below[:_LONGEST_TITLE]):
        above = below[index - 1] if index else row
        is_wider = filled_count(header) > max(map(filled_count, (row, *below[:index])))
        follows_gap = header.line > above.line + 1
        if is_wider or follows_gap:
            later = below[index + 1 :]
            is_named = has_headings(header, later) and bool(later)
            return (is_wider or is_named) and is_surely_header(header, later)
    return False


def named_header(rows: Sequence[Row], first: int, asked: Collection[str]) -> Row | None:
    """The row that has a name from the user's flags, or else one such as input or output.

    Args:
      rows: The table's first rows.
      first: The index of the first that is no title.
      asked: The names in the flags, in lower case.
    """
    names = [set(map(as_name, row.cells)) for row in rows]
    if found := [row for row, own in zip(rows, names, strict=True) if own & set(asked)]:
        return found[0]
    is_headed = is_surely_header(rows[first], rows[first + 1 :])
    for index, row in enumerate(rows):
        ours = [name for name in names[index] if name == "output" or is_input_name(name)]
        # In a list of words, input is one like any other.
        follows_title = index == first + 1 and row.line > rows[first].line + 1 and not is_headed
        # Under a header such as "pin,kind", they are values, and recur in their columns.
        is_pair = len(ours) > 1 and (index == first + 1 or not is_headed) and not _recurs(row, rows)
        if ours and (index <= first or follows_title or is_pair):
            return row
    return None


def _recurs(row: Row, rows: Sequence[Row]) -> bool:
    others = [other for other in rows if other.line < row.line]
    return any(cell in cells_at(others, place) for place, cell in enumerate(row.cells))


@functools.lru_cache(maxsize=1 << 12)  # a row is compared with the same cells again and again
def _look(cell: str) -> str:
    """Runs of digits, capitals, letters and spaces, cut to one: "Ann Lee, 42" gives "Aa Aa, 0"."""

    def kind(character: str) -> str:
        if character.isdigit() or character.isupper():
            return "0" if character.isdigit() else "A"
        if unicodedata.category(character)[0] in "LM":
            return "a"
        return " " if character.isspace() else character

    return re.sub(r"([0Aa ])\1+", r"\1", "".join(map(kind, cell)))
