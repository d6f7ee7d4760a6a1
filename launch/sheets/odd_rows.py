"""Rows under a header that are no data: a second header, a row of units, and totals."""

import re
from collections.abc import Sequence

from launch.sheets import headers
from launch.sheets.delimited import Row
from launch.sheets.headers import ROWS_TO_COMPARE, cells_at, has_digits

_TOTAL_WORDS = (
    r"(grand |sub[ -]?)?totals?|sum|overall|average|summe|gesamt(summe|ergebnis)?|totale?|totaal|"
    r"total g[ée]n[ée]ral|suma|summa|razem|toplam|σύνολο|итого|всего|разом|合計|合计|总计|합계"
)
_TOTAL = re.compile(rf"({_TOTAL_WORDS}) ?:?", re.IGNORECASE)
_WORDY_TOTAL = re.compile(rf"({_TOTAL_WORDS})\b.{{0,30}}|.{{1,30}} total:?", re.IGNORECASE)
_BRACKETED = re.compile(r"[(\[].*[)\]]")
_UNIT = re.compile(
    _BRACKETED.pattern + r"|(in )?[^\s\d]{1,7}[23]?|[dmy]{2,4}([./-][dmy]{2,4})+", re.IGNORECASE
)
_NUMBER = re.compile(r"=.*|[^\w]*([A-Z]{3} ?)?\d[\d\s.,:']*\D{0,4}")  # or an uncalculated formula
_LAST_ROWS = 4  # a total may have an average or a footnote below it


def odd_rows(rows: Sequence[Row], has_header: bool) -> dict[int, str]:
    """What each such row is, by its line."""
    found = {}
    for index, row in enumerate(rows[:2] if has_header else ()):
        if not (kind := _kind_under_header(row, rows[index + 1 : ROWS_TO_COMPARE])):
            break
        found[row.line] = kind
    data = rows[len(found) :]
    for index, row in enumerate(data[1:], 1):
        is_near_end = index >= len(data) - _LAST_ROWS
        label = next(filter(None, row.cells))
        # Only near the end is a row looked at closely, which keeps a large table quick.
        if is_near_end or _TOTAL.fullmatch(label):
            above = data[max(0, index - ROWS_TO_COMPARE) : index]
            if _is_total(
                row, [r for r in above if r.line not in found], data[index + 1 : index + 2]
            ):
                found[row.line] = "a total row"
    return found


def _kind_under_header(row: Row, below: Sequence[Row]) -> str:
    if len(below) < 2 or headers.has_usual_digits(row, below):
        return ""
    cells = {place: cell for place, cell in enumerate(row.cells) if cell}
    widest = max(map(headers.filled_count, below))
    if widest > 1 and not "".join(row.cells).strip("-–—"):  # for columns that have none
        return "a row of units"
    is_bracketed = len(cells) > 1 and all(map(_BRACKETED.fullmatch, cells.values()))
    if is_bracketed and not any(_BRACKETED.search(cell) for r in below for cell in r.cells):
        return "a row of units"
    over_digits = {place for place in cells if headers.holds_digits(cells_at(below, place))}
    units = [cell for place, cell in cells.items() if place in over_digits and _is_unit(cell)]
    # A row of data may say "free" for a price, but it has a name like the others.
    is_like_data = any(
        headers.has_usual_shape(cell, place, below) and not headers.is_heading(cell)
        for place, cell in cells.items()
        if place not in over_digits
    )
    if is_like_data:
        return ""
    if len(cells) > 1 and headers.has_headings(row, below):
        return "a second header row"
    is_alone = widest <= 2 and len(over_digits) == 1
    if units and all(map(_UNIT.fullmatch, cells.values())):
        # Above a lone column of numbers, a word may well be a value.
        is_word = is_alone and len(units[0]) > 3 and units[0].isalpha()
        return "" if is_word else "a row of units"
    return "a second header row" if len(set(headers.words_over_digits(row, below))) > 1 else ""


def _is_unit(cell: str) -> bool:
    is_sign = bool(re.search("[%$¢-¥₠-⃀]", cell))
    return bool(_UNIT.fullmatch(cell)) and (is_sign or not headers.has_no_value(cell))


def _is_total(row: Row, above: Sequence[Row], after: Sequence[Row]) -> bool:
    width = max((len(other.cells) for other in above), default=None)  # past it are only remarks
    label, *others = list(filter(None, row.cells[:width])) or [""]
    ends_block = not after or after[0].line > row.line + 1 or _is_summary(after[0])
    has_only_numbers = all(map(_NUMBER.fullmatch, others))
    if _TOTAL.fullmatch(label):
        place = row.cells.index(label)
        if headers.holds_digits(cells_at(above, place)):
            return True
        is_figure = any(map(has_digits, others)) and has_only_numbers
        return is_figure and (ends_block or "total" in label[1:].lower())
    if not ends_block or not has_only_numbers or len(above) < 2:
        return False
    # With a longer label or none, the row must lack a cell that all others have, or be their sum.
    if _NUMBER.fullmatch(label):
        return _lacks_a_cell(row, above) and _is_sum(row, above)
    is_labelled = bool(others and _WORDY_TOTAL.fullmatch(label))
    return is_labelled and (_lacks_a_cell(row, above) or _is_sum(row, above))


def _is_summary(row: Row) -> bool:
    return bool(_WORDY_TOTAL.fullmatch(next(filter(None, row.cells))))


def _lacks_a_cell(row: Row, above: Sequence[Row]) -> bool:
    always = (p for p in range(len(above[0].cells)) if len(cells_at(above, p)) == len(above))
    return any(not cells_at([row], place) for place in always)


def _is_sum(row: Row, above: Sequence[Row]) -> bool:
    """Whether a number is as large as a sum must be: at least that of the rows just above it."""

    def size(cell: str) -> float:
        found = re.search(r"\d+(\.\d+)?", cell.replace(",", ""))
        return float(found[0]) if found else 0.0

    for place, cell in enumerate(row.cells):
        if cell.startswith("=SU"):
            return True
        if _NUMBER.fullmatch(cell) and (total := sum(map(size, cells_at(above, place)))):
            is_partial = len(above) >= ROWS_TO_COMPARE - _LAST_ROWS
            if abs(size(cell) - total) <= 0.001 * total or (is_partial and size(cell) > total):
                return True
    return False
