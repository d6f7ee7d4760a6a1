"""The standard ListOps files as a TFDS data set."""

from collections.abc import Collection
from pathlib import Path
from typing import ClassVar

import tensorflow_datasets as tfds

from launch.data import datasets
from launch.tasks.listops.files import STANDARD_FILES, read_examples, to_examples
from tree_jax.tasks.listops.expressions import Example, words

URL = "https://raw.githubusercontent.com/nyu-mll/spinn/1e2805c7b0b327db5d9d78e9b7792ad31678edfa/python/spinn/data/listops"
# As that commit records them.
GIT_HASHES = {
    "train": "fb442a5e082a26cc0094714f83681225c89ad29f",
    "test": "8e25a83b1d9bf84493049b07bce90a7b123441e2",
}
Splits = dict[str, list[Example]]


class ListopsStandard(datasets.Builder):
    """ListOps, by Nikita Nangia and Samuel Bowman."""

    HOMEPAGE, LICENSE = "https://github.com/nyu-mll/spinn", "MIT"
    FEATURES: ClassVar = {
        "expression": tfds.features.Text(),
        "label": tfds.features.ClassLabel(num_classes=10),
    }

    def rows_by_split(self, manager: datasets.DownloadManager) -> dict[str, datasets.Rows]:
        """Downloads the two files."""
        return {
            split: _rows_in(datasets.download(manager, f"{URL}/{name}", "git", GIT_HASHES[split]))
            for split, name in STANDARD_FILES.items()
        }


def dataset(source: str, wanted: Collection[str]) -> datasets.Dataset[Splits]:
    """For `--data=paper`, and for any prepared data set with these features."""

    def read_split(split: str, rows: datasets.Rows) -> list[Example]:
        cells = ((str(row["label"]), row["expression"].decode()) for row in rows)
        placed = ((f"row {number}", *row) for number, row in enumerate(cells, 1))
        return to_examples(f"{source}, split {split}", placed)

    def read(builder: tfds.core.DatasetBuilder) -> Splits:
        splits = datasets.records_by_split(builder, wanted)
        return {split: read_split(split, rows) for split, rows in splits.items()}

    names = " and ".join(STANDARD_FILES.values())
    advice = f"Fetch {names} from {URL}/ yourself, and pass their folder as --data"
    return datasets.Dataset(ListopsStandard, read, "expression and label", "standard set", advice)


def _rows_in(path: Path) -> datasets.Rows:
    for tokens, label in read_examples(path):
        yield {"expression": " ".join(words(tokens)), "label": label}
