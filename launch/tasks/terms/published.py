"""COGS as a TFDS data set."""

from collections.abc import Collection
from typing import ClassVar

import tensorflow_datasets as tfds

from launch.data import datasets
from launch.sheets.records import Record
from launch.tasks.terms.files import COLUMNS, Pair, pairs_of, read_file

URL = "https://raw.githubusercontent.com/frankaging/ReCOGS/1b6eca8ff4dca5fd2fb284a7d470998af5083beb/variable_free"
GIT_HASHES = {  # as that commit records them
    "train": "1ee8427791fb7273e8997c9aa48b47a363b292a3",
    "dev": "e2f7f19be3a2d6ba790a3188853f34c1895151af",
    "test": "0dec78a69905c3a62a349da00eda6f0bde5a8bfe",
    "gen": "72f4e697d22eeb4acd46d019fc8c4061eda94314",
}
Splits = dict[str, list[Pair]]


class Cogs(datasets.Builder):
    """COGS, by Najoung Kim and Tal Linzen, in the notation with no variables."""

    HOMEPAGE, LICENSE = "https://github.com/najoungkim/COGS", "MIT"
    FEATURES: ClassVar = {name: tfds.features.Text() for name in COLUMNS}

    def rows_by_split(self, manager: datasets.DownloadManager) -> dict[str, datasets.Rows]:
        """Downloads a file for each split."""
        splits: dict[str, datasets.Rows] = {}
        for name, git_hash in GIT_HASHES.items():
            file = read_file(datasets.download(manager, f"{URL}/{name}.tsv", "git", git_hash))
            splits[name.replace("dev", "validation")] = [dict(row.fields) for row in file.filled()]
        return splits


def dataset(source: str, wanted: Collection[str]) -> datasets.Dataset[Splits]:
    """For `--data=paper`, and for any prepared data set with these features."""

    def read(builder: tfds.core.DatasetBuilder) -> Splits:
        return {
            split: pairs_of(
                Record(f"{source}, {split} row {n}", {name: row[name].decode() for name in COLUMNS})
                for n, row in enumerate(rows, 1)
            )
            for split, rows in datasets.records_by_split(builder, wanted).items()
        }

    advice = f"Fetch train.tsv, dev.tsv and test.tsv from {URL}/, and pass their folder as --data"
    return datasets.Dataset(Cogs, read, "the texts sentence, term and case", "COGS set", advice)
