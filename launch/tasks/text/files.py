"""The one reader of files of text, for `train`, `eval` and `parse` alike."""

import logging
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

from launch.data import folders
from launch.runtime.errors import UserError
from launch.sheets import headers, records, tables
from launch.sheets.delimited import Row
from launch.sheets.layouts import Layout, is_number
from launch.sheets.records import Record, RecordFile
from launch.sheets.tables import Contents
from launch.tasks.text import signs
from tree_jax.tasks.text import treebanks

TREE = "tree"  # the one field of a treebank's record
_AS_LINES = "--config.data.format=lines takes each line whole"
_LABEL_FIRST = "--config.data.format=label_first reads a label, a space and a text on each line"
_log = logging.getLogger(__name__)


class Reading(NamedTuple):
    """How to read a file."""

    layout: Layout  # its last column is the label
    format: str = "auto"  # config.data.format
    raw: bool = False  # for `parse`: a file may be just texts, one on each line
    is_label: Callable[[str], bool] = lambda cell: False  # of the task or the model
    may_be_treebank: bool = True  # not where brackets are a formal language's tokens
    sheet: str = ""  # of a workbook, if the user names one

    @property
    def unlabelled(self) -> Layout:
        """The layout without its label."""
        return self.layout._replace(columns=self.layout.columns[:-1])


def read_splits(path: Path, reading: Reading, wanted: Collection[str]) -> dict[str, list[Record]]:
    """Of a folder or a zip archive. Splits that are not wanted stay empty."""
    found = read_files(path, reading, wanted)
    return {split: file.filled() if file else [] for split, file in found.items()}


def read_files(
    path: Path, reading: Reading, wanted: Collection[str]
) -> dict[str, RecordFile | None]:
    """Of a folder or a zip archive, by split. Those that are not wanted are None."""

    def cells(file: RecordFile) -> list[list[str]]:
        names = reading.layout.all
        return [[record.fields.get(name, "") for name in names] for record in file.filled()]

    return folders.read_splits(
        path, wanted, lambda file, name: read_file(file, reading, name), cells
    )


def read_file(path: Path, reading: Reading, shown_as: Path | None = None) -> RecordFile:
    """JSON lines, a treebank, a table, or lines that start with a label. Labels may be absent."""
    contents = tables.read_contents(path, folders.MAX_BYTES, shown_as, reading.sheet)
    layout = reading.layout
    if reading.format == "lines" and contents.text:
        return _lines(contents, reading)
    if records.holds_json(contents):
        return records.of_json(contents, layout)
    if reading.may_be_treebank and treebanks.is_treebank(contents.text):
        return _treebank(contents, reading)
    if tables.has_header(contents, layout):
        return _table(contents, layout)
    if signs.heads_texts(contents, reading.unlabelled):
        return _table(contents, reading.unlabelled)
    if contents.text and len(layout.columns) == 2 and _has_labels_first(contents, reading):
        return _labels_first(contents, layout)
    return _without_header(contents, reading)


def _table(contents: Contents, layout: Layout) -> RecordFile:
    return records.of_table(tables.table_of(contents, layout), layout)


def _without_header(contents: Contents, reading: Reading) -> RecordFile:
    layout = reading.unlabelled if reading.raw else reading.layout
    if len(reading.layout.columns) == 2 and not signs.is_named_as_table(contents):
        layout = layout._replace(advice=f"{layout.advice}; {_LABEL_FIRST}")
    numbered = all(map(is_number, layout.columns))
    if numbered and (not reading.raw or signs.has_columns(contents)):
        return _by_numbers(contents, layout)
    if not reading.raw:
        return _table(contents, layout)
    if not layout.needs_header and signs.ends_in_labels(contents, reading.layout, reading.is_label):
        return _table(contents, reading.layout)
    if signs.is_table(contents, texts=len(layout.columns)):
        first = signs.first_line(contents)
        raise UserError(f"{tables.no_header(contents.path, layout, first)}; {_AS_LINES}")
    if contents.sheets or signs.quotes_one_column(contents):
        table = tables.table_of(contents, layout._replace(columns=("1",), optional=()))
        columns = (layout.columns[0], *table.header[1:])
        return records.of_rows(contents.path, columns, _bare(table), table.original.sheet)
    return _lines(contents, reading)


def _bare(table: tables.Table) -> list[Row]:
    return [Row(line, tuple(map(str.strip, cells))) for line, cells in table.original.rows]


def _by_numbers(contents: Contents, layout: Layout) -> RecordFile:
    """Numbers say nothing of a header, so only its words can tell one."""
    table = tables.table_of(contents, layout)
    _log.info("%s: the text is in column %s", contents.path, layout.columns[0])
    if headers.heads_prose(table.rows):
        (line, header), *body = table.rows
        names = layout.names(header)
        if "text" in names and names.index("text") not in table.places[: len(layout.columns)]:
            raise UserError(
                f"{contents.path}, line {line}: this header has a column text, but the config asks "
                f"for column {layout.columns[0]}. {layout.advice}"
            )
        _log.info("%s: took line %d as a header", contents.path, line)
        width = len(table.header)
        header = (header + ("",) * width)[:width]
        table = table._replace(header=header, header_line=line, rows=body)
    return records.of_table(table, layout)


def _lines(contents: Contents, reading: Reading) -> RecordFile:
    columns, rows = reading.unlabelled.columns, []
    for number, line in enumerate(contents.text.split("\n"), 1):
        texts = line.strip().split("\t") if columns[1:] else [line]
        if line.strip() and len(texts) != len(columns):
            raise UserError(
                f"{contents.path}, line {number}: this model reads pairs: two texts with a tab "
                f"between them, or a table. {reading.layout.advice}"
            )
        rows.append(Row(number, tuple(text.strip() for text in texts)))
    return records.of_rows(contents.path, columns, rows)


def _treebank(contents: Contents, reading: Reading) -> RecordFile:
    path, layout = contents.path, reading.layout
    if len(layout.columns) > 2:
        raise UserError(f"{path}: this is a treebank of single texts, and the task reads pairs")
    if TREE not in layout.optional and not reading.raw:
        raise UserError(f"{path}: this is a treebank, whose labels only sst2 and sst5 read")
    rows = [Row(line, (tree,)) for line, tree in treebanks.split_trees(contents.text)]
    return records.of_rows(path, (TREE,), rows)


def _has_labels_first(contents: Contents, reading: Reading) -> bool:
    """A sentence may start with a number too, so the user must say."""
    if reading.format == "label_first" or signs.is_fasttext(contents):
        return True
    if not signs.starts_with_labels(contents, reading.is_label):
        return False
    if reading.layout.columns[0] == "2":
        return True
    raise UserError(
        f"{contents.path}: each line seems to start with a label and a space. "
        f"--config.data.format=label_first reads it so{'; ' + _AS_LINES if reading.raw else ''}"
    )


def _labels_first(contents: Contents, layout: Layout) -> RecordFile:
    """Or, as fastText allows, anywhere on the line after its mark."""
    (text_column, label_column), marked, rows = layout.columns, signs.is_fasttext(contents), []
    for number, line in enumerate(contents.text.split("\n"), 1):
        if marked:
            labels, text = signs.FASTTEXT_LABEL.findall(line), signs.FASTTEXT_LABEL.sub("", line)
            if labels[1:]:
                raise UserError(f"{contents.path}, line {number}: a text may have only one label")
            label = "".join(labels)
        else:
            label, text = [*line.split(maxsplit=1), "", ""][:2]
        rows.append(Row(number, (label, text.strip())))
    return records.of_rows(contents.path, (label_column, text_column), rows)
