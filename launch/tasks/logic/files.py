"""The one reader of users' files of formulas, for `train`, `eval` and `parse` alike."""

import logging
import re
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from launch.data import folders
from launch.runtime.errors import UserError, blaming_input
from launch.sheets import records, tables
from launch.sheets.layouts import Layout
from launch.sheets.records import Record, RecordFile
from tree_jax.tasks.logic import RELATIONS, Example, read_formula
from tree_jax.tasks.logic.formulas import meaning, relation

SIDES = ("left", "right")
_ALIASES = {
    "label": "relation",
    **dict.fromkeys(("formula1", "premise", "text"), "left"),
    **dict.fromkeys(("formula2", "hypothesis", "second_text"), "right"),
}
_LABELLED = Layout(("relation", *SIDES), aliases=_ALIASES)
_HEADED = Layout(SIDES, ("relation",), _ALIASES)
# The published files have no suffix. The number is that of operators.
_NUMBERED = re.compile(r"(?P<split>train|test)(?P<number>[0-9]+)(\.tsv|\.txt)?(\.gz)?")
_log = logging.getLogger(__name__)


def read_file(path: Path, shown_as: Path | None = None, sheet: str = "") -> RecordFile:
    """A table or JSON lines. Relations may be absent."""
    contents = tables.read_contents(path, folders.MAX_BYTES, shown_as, sheet)
    if records.holds_json(contents):
        return records.of_json(contents, _LABELLED._replace(columns=(*SIDES, "relation")))
    layout = _HEADED
    if not tables.has_header(contents, _HEADED):
        rows = (row for sample in tables.samples(contents).values() for row in sample)
        layout = _LABELLED if any(any(row.cells[2:]) for row in rows) else Layout(SIDES)
    return records.of_table(tables.table_of(contents, layout), layout)


def read_for_parsing(path: Path, sheet: str) -> RecordFile:
    """As `read_file`, but a folder is refused, since its test split is several files."""
    if folders.holds_splits(path):
        raise UserError(f"{path} holds several files; give --file one of them")
    return read_file(path, sheet=sheet)


def read_folder(folder: Path, wanted: Collection[str]) -> dict[str, list[Example]]:
    """The wanted splits of the published set, or of files whose names tell their splits."""
    if not (numbered := _numbered_files(folder)):
        found = folders.read_splits(
            folder, wanted, read_file, lambda file: [record.fields for record in file.filled()]
        )
        return {split: to_examples(file.filled(), folder) for split, file in found.items() if file}
    splits: dict[str, list[Example]] = {}
    for (split, _), file in sorted(numbered.items()):
        if split in wanted:
            splits.setdefault(split, []).extend(read_examples(file))
    return splits


def read_examples(path: Path) -> list[Example]:
    return to_examples(read_file(path).filled(), path)


def to_examples(rows: Iterable[Record], source: object) -> list[Example]:
    """A relation that is not the formulas' own is reported, and used as given."""
    examples, wrong = [], []
    for record in rows:
        label = record.fields.get("relation", "").lower()
        if label not in RELATIONS:
            given = f"not {label[:20]!r}" if label else "and there is none"
            raise UserError(
                f"{record.place}: the relation must be one of {' '.join(RELATIONS)}, {given}. A "
                "row is a relation and two formulas, with tabs between them; a header must name "
                "them relation, left and right"
            )
        with blaming_input(record.place):
            formulas = read_pair([record.fields[side] for side in SIDES])
        examples.append(Example(formulas, RELATIONS.index(label)))
        if RELATIONS[relation(*map(meaning, formulas))] != label:
            wrong.append(record.place)
    if not examples:
        raise UserError(f"{source}: there are no rows under the header")
    if wrong:
        _log.info(
            "%d relations are not those of their formulas (first: %s); they are used as given",
            len(wrong),
            wrong[0],
        )
    return examples


def read_pair(
    texts: Iterable[str], read: Callable[[str], bytes] = read_formula
) -> tuple[bytes, bytes]:
    """Both formulas' tokens. A ValueError says which of them is malformed."""
    formulas = []
    for side, text in zip(SIDES, texts, strict=True):
        try:
            formulas.append(read(text))
        except ValueError as error:
            raise ValueError(f"{side} formula: {error}") from None
    left, right = formulas
    return left, right


def _numbered_files(folder: Path) -> dict[tuple[str, int], Path]:
    """By their split and their number of operators."""
    found: dict[tuple[str, int], Path] = {}
    others = []
    for file in sorted(folder.glob("[!.]*")):
        if not (named := _NUMBERED.fullmatch(file.name)):
            others.append(file.name)
        elif (twin := found.setdefault((named["split"], int(named["number"])), file)) != file:
            raise UserError(f"{folder}: has both {twin.name} and {file.name}. Move one away")
    if found and others:
        _log.info("%s: left out %s, as not named like train6 or test12", folder, ", ".join(others))
    return found
