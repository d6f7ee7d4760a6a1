"""The one reader of users' files of sentences and terms."""

import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from launch.data import folders
from launch.runtime.errors import UserError, blaming_input
from launch.sheets import records, tables
from launch.sheets.delimited import Row
from launch.sheets.layouts import Layout
from launch.sheets.records import Record, RecordFile
from launch.tasks.trees.config import MAX_TOKENS
from tree_jax.tasks.terms.notation import Term, pieces_of, read_term

COLUMNS = "sentence", "term", "case"
_HEADED = Layout(COLUMNS[:1], COLUMNS[1:], {"text": "sentence"}, prose=True)


class Pair(NamedTuple):
    """A sentence and its term."""

    words: list[str]
    written: str  # the term, as it was given
    term: Term | None  # None for a dictionary's entry in another notation
    case: str
    line: int | None


def words_of(sentence: str) -> list[str]:
    """Raises ValueError if there are none, or too many."""
    if not 0 < len(words := pieces_of(sentence)) <= MAX_TOKENS:
        raise ValueError(f"a sentence takes 1 to {MAX_TOKENS} tokens, and this has {len(words)}")
    return words


def read_file(path: Path, shown_as: Path | None = None, sheet: str = "") -> RecordFile:
    """A table with a header, JSON lines, or lines whose columns are parted by tabs."""
    contents = tables.read_contents(path, folders.MAX_BYTES, shown_as, sheet)
    if records.holds_json(contents):
        return records.of_json(
            contents, _HEADED._replace(columns=COLUMNS[:2], optional=COLUMNS[2:])
        )
    if tables.has_header(contents, _HEADED):
        return records.of_table(tables.table_of(contents, _HEADED), _HEADED)
    if contents.sheets:
        raise UserError(f"{contents.path}: a workbook needs a header, with sentence and term")
    split = [list(map(_unquoted, line.rstrip().split("\t"))) for line in contents.text.split("\n")]
    if (width := max(map(len, split))) > len(COLUMNS):
        raise UserError(
            f"{contents.path}, line {[*map(len, split)].index(width) + 1}: has {width} columns. "
            "A line is a sentence, a term and perhaps a case, with tabs between them"
        )
    rows = [Row(n, (*cells, *[""] * (width - len(cells)))) for n, cells in enumerate(split, 1)]
    return records.of_rows(contents.path, COLUMNS[:width], rows)


def _unquoted(cell: str) -> str:
    """A spreadsheet puts quotes around a cell that has a comma."""
    cell = cell.strip()
    is_quoted = (
        len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in cell[1:-1].replace('""', "")
    )
    return cell[1:-1].replace('""', '"') if is_quoted else cell


def pairs_of(rows: Iterable[Record]) -> list[Pair]:
    """Refuses a malformed term, except beside a single word, where it only serves the lexicon."""
    pairs = []
    for place, fields, line in rows:
        with blaming_input(place):
            words, written = words_of(fields["sentence"]), fields.get("term", "")
            if not written:
                raise ValueError("there is no term. Put a tab between the sentence and its term")
            try:
                term = read_term(written)
            except ValueError:
                if len(words) > 1:
                    raise
                term = None
        case = unicodedata.normalize("NFC", fields.get("case", ""))
        pairs.append(Pair(words, written, term, case, line))
    return pairs
