"""Files, folders and archives of labelled text, as records of named fields."""

import json
import logging
import re
import tempfile
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from launch.data.files import json_lines, read_text
from launch.data.splits import SPLIT_NAMES
from launch.data.tables import Contents, Layout, table_of
from launch.runtime.errors import UserError

MAX_BYTES = 1_000_000_000  # of one file, unpacked: SNLI's training pairs take half of this
TREE = "tree"  # the one field of a treebank's record
_SUFFIXES = (".jsonl", ".json", ".ndjson", ".tsv", ".csv", ".txt")  # of twins, the first is read
_SPLIT_WORDS = {"mismatched": "mismatched", **SPLIT_NAMES}


class Record(NamedTuple):
    place: str
    fields: Mapping[str, str]  # a field that a file lacks is empty or absent


def split_named(name: str) -> str | None:
    words = re.findall("[a-z]+", name.lower())
    return next((split for word, split in _SPLIT_WORDS.items() if word in words), None)


def holds_splits(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() == ".zip"


def read_splits(path: Path, layout: Layout, wanted: Collection[str]) -> dict[str, list[Record]]:
    """Of a folder or a zip archive, whose files' names tell their splits. Others stay empty."""
    if path.is_dir():
        inside = [file for file in path.iterdir() if file.is_file()]
        names = (file.relative_to(path) for file in inside or path.glob("*/*"))
        return {
            split: list(read_records(path / name, layout)) if split in wanted else []
            for split, name in _files_by_split(path, names).items()
        }
    try:
        with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory() as folder:
            found: dict[str, list[Record]] = {}
            for split, name in _files_by_split(path, map(PurePath, archive.namelist())).items():
                found[split], member = [], archive.getinfo(name.as_posix())
                if split in wanted:
                    if member.file_size > MAX_BYTES:
                        raise UserError(f"{path}: {name} is larger than the limit of 1000 MB")
                    unpacked = Path(archive.extract(member, folder))
                    found[split] += read_records(unpacked, layout, path / name)
            return found
    except (zipfile.BadZipFile, zlib.error, RuntimeError, NotImplementedError) as error:
        raise UserError(f"{path}: not a zip archive that can be read: {error}") from None


def read_records(path: Path, layout: Layout, shown_as: Path | None = None) -> Iterator[Record]:
    """A table, JSON lines, or a labelled tree on each line."""
    text, name = read_text(path, MAX_BYTES), shown_as or path
    if path.suffix.lower() in _SUFFIXES[:3] or re.match(r'\s*\{\s*"', text):
        for line, value in json_lines(text, name, "example"):
            yield from_mapping(value, layout, f"{name}, {line}")
    elif TREE in layout.optional and re.match(r"\s*\(\s*\d\s", text):
        lines = enumerate(text.split("\n"), 1)
        yield from (Record(f"{name}, line {n}", {TREE: line}) for n, line in lines if line.strip())
    else:
        for number, cells in table_of(Contents(name, text), layout).selected():
            yield Record(f"{name}, line {number}", dict(zip(layout.all, cells, strict=True)))


def from_mapping(value: Any, layout: Layout, place: str) -> Record:
    if not isinstance(value, dict):
        raise UserError(f"{place}: expected a JSON object")
    fields = {}
    for column, key in zip(layout.names(value), value, strict=True):
        if column in layout.all:
            cell = "" if value[key] is None else value[key]
            if isinstance(cell, list | dict):
                raise UserError(f"{place}: {key} must be text or a number")
            text = cell if isinstance(cell, str) else json.dumps(cell)
            if re.search("[\ud800-\udfff]", text):
                raise UserError(f"{place}: {key} holds half of a \\u pair, as a cut emoji does")
            fields[column] = text.strip()
    # The last column is the label, which a row may lack.
    if TREE not in fields and (
        missing := [name for name in layout.columns[:-1] if name not in fields]
    ):
        raise UserError(
            f"{place}: there is no field {missing[0]}, only {', '.join(list(value)[:10])}. "
            f"{layout.advice}".strip()
        )
    return Record(place, fields)


def _files_by_split(source: Path, names: Iterable[PurePath]) -> dict[str, PurePath]:
    visible = (name for name in names if not any(part[0] in "._" for part in name.parts))
    candidates = [name for name in visible if name.suffix.lower() in _SUFFIXES]
    found: dict[str, PurePath] = {}
    for name in sorted(candidates, key=lambda name: (_SUFFIXES.index(name.suffix.lower()), name)):
        if not (split := split_named(name.stem)):
            if name.stem.lower() != "readme":
                logging.getLogger(__name__).info("%s: left out %s, as no split", source, name)
        elif found.setdefault(split, name).with_suffix("") != name.with_suffix(""):
            raise UserError(f"{source}: both {found[split]} and {name} look like the {split} split")
    if not found:
        raise UserError(
            f"{source}: no file has train, dev, val or test in its name, "
            f"and ends in one of {', '.join(_SUFFIXES)}"
        )
    return found
