"""Users' ListOps files."""

import logging
import re
from collections.abc import Iterable
from pathlib import Path

from launch.data.files import read_text
from launch.data.tables import Contents, Layout, has_header, read_table, table_of
from launch.runtime.errors import UserError
from tree_jax.tasks.listops.expressions import Example, read_expression, value

STANDARD_FILES = {"train": "train_d20s.tsv", "test": "test_d20s.tsv"}
_log = logging.getLogger(__name__)
# A spreadsheet may save the label 9 as 9.0 or 9E+00.
_LABEL = re.compile(r"(?P<digit>[0-9])(\.0*)?([eE]\+?0+)?|-(1(\.0*)?)?")
_LABELLED_CSV = re.compile(rf'[\s,;]*"?({_LABEL.pattern})"? *[,;] *"?[\d[(]')


def read_examples(path: Path) -> list[Example]:
    """Rows of label and expression."""
    rows = read_table(path, ("label", "expression"))
    return to_examples(str(path), ((f"line {line}", *cells) for line, cells in rows))


def to_examples(source: str, rows: Iterable[tuple[str, ...]]) -> list[Example]:
    """From each row's place, label and expression. Rows labelled - or -1 are counted, not kept."""
    examples, unlabelled, wrong = [], 0, []
    for place, label, text in rows:
        if not (found := _LABEL.fullmatch(label)):
            raise UserError(
                f"{source}, {place}: the label must be a digit, not {label[:20]!r}. A row is a "
                "label, a tab and an expression; a header must name them label and expression"
            )
        if not found["digit"]:
            unlabelled += 1
            continue
        example = Example(read_tokens(text, f"{source}, {place}"), int(found["digit"]))
        examples.append(example)
        if value(example.tokens) != example.label:
            wrong.append(place)
    if not examples:
        raise UserError(f"{source}: no row has a label")
    if unlabelled:
        _log.info("%s: left out %d rows labelled - or -1", source, unlabelled)
    if wrong:
        _log.info(
            "%s: %d labels are not their expression's value (first: %s); they are used as given",
            *(source, len(wrong), wrong[0]),
        )
    return examples


def read_lines(path: Path) -> list[tuple[str, str]]:
    """The place and the expression of each line that is not blank, or of each row of a table."""
    text = read_text(path)
    for columns in ("expression",), ("label", "expression"):
        layout = Layout(columns)
        if has_header(Contents(path, text), layout) or (
            len(columns) > 1 and _LABELLED_CSV.match(text)
        ):
            rows = table_of(Contents(path, text), layout).selected()
            return [(f"{path}, line {line}", cells[-1]) for line, cells in rows]
    found = []
    for number, line in enumerate(text.split("\n"), 1):
        label, _, rest = (part.strip() for part in line.partition("\t"))
        expression = rest if rest and _LABEL.fullmatch(label) else line.strip()
        if expression:
            found.append((f"{path}, line {number}", expression))
    return found


def read_tokens(text: str, place: str) -> bytes:
    try:
        return read_expression(text)
    except ValueError as error:
        raise UserError(f"{place}: {error}") from None
