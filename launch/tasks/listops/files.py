"""The one reader of users' ListOps files, for `train`, `eval` and `parse` alike."""

import logging
import re
from collections.abc import Collection, Iterable
from pathlib import Path

from launch.data import folders
from launch.runtime.errors import UserError, blaming_input
from launch.sheets import records, tables
from launch.sheets.delimited import Row, take_sep_line
from launch.sheets.layouts import Layout
from launch.sheets.records import RecordFile
from launch.sheets.tables import Contents
from tree_jax.tasks.listops.expressions import Example, read_expression, value

STANDARD_FILES = {"train": "train_d20s.tsv", "test": "test_d20s.tsv"}
_ALIASES = {"source": "expression", "target": "label"}  # Long Range Arena's names
_LABELLED = Layout(("label", "expression"), aliases=_ALIASES)
_HEADED = Layout(("expression",), ("label",), _ALIASES)
_log = logging.getLogger(__name__)
# A spreadsheet may save the label 9 as 9.0 or 9E+00.
_LABEL = re.compile(r"(?P<digit>[0-9])(\.0*)?([eE]\+?0+)?|-(1(\.0*)?)?")
_STARTS_LABELLED = re.compile(rf'[\s,;]*"?({_LABEL.pattern})"? *[,;\t] *"?[\d[(]')


def read_file(path: Path, shown_as: Path | None = None, sheet: str = "") -> RecordFile:
    """A table, JSON lines, or an expression on each line. Labels may be absent."""
    contents = tables.read_contents(path, folders.MAX_BYTES, shown_as, sheet)
    if records.holds_json(contents):
        return records.of_json(contents, _LABELLED._replace(columns=("expression", "label")))
    if tables.has_header(contents, _HEADED):
        return records.of_table(tables.table_of(contents, _HEADED), _HEADED)
    if contents.sheets:
        rows = next(iter(tables.samples(contents).values()))
        layout = _LABELLED if any(rows[0].cells[1:]) else Layout(("expression",))
        return records.of_table(tables.table_of(contents, layout), layout)
    declared, text = take_sep_line(contents.text)
    if declared or (_STARTS_LABELLED.match(text) and "\t" not in text):
        return records.of_table(tables.table_of(contents, _LABELLED), _LABELLED)
    return _lines(contents)


def read_files(folder: Path, wanted: Collection[str]) -> dict[str, RecordFile]:
    """The wanted splits of the standard set, or of files whose names tell their splits."""
    if any((folder / name).exists() for name in STANDARD_FILES.values()):
        names = {split: name for split, name in STANDARD_FILES.items() if split in wanted}
        return {split: read_file(folder / name) for split, name in sorted(names.items())}
    found = folders.read_splits(
        folder, wanted, read_file, lambda file: [record.fields for record in file.filled()]
    )
    return {split: file for split, file in found.items() if file}


def read_for_parsing(path: Path, sheet: str) -> RecordFile:
    """A file, or the test split of a folder or an archive."""
    if not folders.holds_splits(path):
        return read_file(path, sheet=sheet)
    if file := read_files(path, ["test"]).get("test"):
        return file
    raise UserError(f"{path} has no test split; give --file one of its files")


def read_examples(path: Path) -> list[Example]:
    return examples_in(read_file(path), path)


def examples_in(file: RecordFile, source: Path) -> list[Example]:
    """Those of a file's rows that have a label."""
    rows = (
        (record.place, record.fields.get("label", ""), record.fields["expression"])
        for record in file.filled()
    )
    return to_examples(str(source), rows)


def to_examples(source: str, rows: Iterable[tuple[str, ...]]) -> list[Example]:
    """From each row's place, label and expression. Rows labelled - or -1 are counted, not kept."""
    examples, unlabelled, wrong = [], 0, []
    for place, label, text in rows:
        place = place if place.startswith(source) else f"{source}, {place}"
        if not label and _LABEL.fullmatch(text):  # a lone digit
            label, text = text, ""
        if not (found := _LABEL.fullmatch(label)):
            given = f"not {label[:20]!r}" if label else "and there is none"
            raise UserError(
                f"{place}: the label must be a digit, {given}. A row is a "
                "label, a tab and an expression; a header must name them label and expression"
            )
        if not found["digit"]:
            unlabelled += 1
            continue
        with blaming_input(place):
            example = Example(read_expression(text), int(found["digit"]))
        examples.append(example)
        if value(example.tokens) != example.label:
            wrong.append(place.removeprefix(f"{source}, "))
    if not examples:
        raise UserError(f"{source}: no row has a label")
    if unlabelled:
        _log.info("%s: left out %d rows labelled - or -1", source, unlabelled)
    if wrong:
        _log.info(
            "%s: %d labels are not their expression's value (first: %s); they are used as given",
            source,
            len(wrong),
            wrong[0],
        )
    return examples


def _lines(contents: Contents) -> RecordFile:
    """Each may start with a label and a tab. Other tabs, and commas, only separate tokens."""

    def cells_of(line: str) -> tuple[str, str]:
        label, _, rest = (part.strip().strip('"').strip() for part in line.partition("\t"))
        if rest and "[" not in label and "(" not in label:
            return label, rest
        return "", line.strip().strip('"').strip()

    cells = [cells_of(line) for line in contents.text.split("\n")]
    if any(label for label, _ in cells):
        rows = [Row(number, pair) for number, pair in enumerate(cells, 1)]
        return records.of_rows(contents.path, _LABELLED.columns, rows)
    rows = [Row(number, (text,)) for number, (_, text) in enumerate(cells, 1)]
    return records.of_rows(contents.path, ("expression",), rows)
