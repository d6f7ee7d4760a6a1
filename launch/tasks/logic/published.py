"""The published pairs of formulas as a TFDS data set."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import ClassVar

import tensorflow_datasets as tfds

from launch.data import datasets
from launch.sheets.records import Record
from launch.tasks.logic.files import SIDES, read_examples, to_examples
from tree_jax.tasks.logic import RELATIONS, Example
from tree_jax.tasks.logic.formulas import words

URL = "https://raw.githubusercontent.com/yikangshen/Ordered-Memory/2a0d3a22fb70216993a7faf25de3515f42e10431/data/propositionallogic"
# As that commit records them. Its training files of over six operators are not for this task.
GIT_HASHES = {
    "train0": "d704dd7b148be5b112566e79c32aae9983b9360a",
    "train1": "af07d0627ced73fa6abe3f3d8822cb491596ca7c",
    "train2": "035a25e392acd8e741fc453a2ec5859396b2f767",
    "train3": "8f262dd12407ca0c13297ef7dbd4ce9b5057619c",
    "train4": "dba550115b7b673b09ca55d4e341a70e4f0202cd",
    "train5": "7fe7873a3eea7d5d584b9a4b7a8a90cd527a6393",
    "train6": "1c44e7188ff24949966396f75c9a59a7d76702ed",
    "test0": "31ca3e8a2b513d434a91e3825324be72163774d4",
    "test1": "7b11ff096f08ca683fb3cc4efe0f12bbfa543915",
    "test2": "4edc1b7763fdfa24e1f227173ad7133c6096dafe",
    "test3": "91ce76999fa77dcbdbeafbe751ebe9c4eaaf4ff6",
    "test4": "38523e0c37cc2e5ba4ea922fa91c1dae565ea203",
    "test5": "73a5b05273dcfe3e92b4c1273aede0a2f5257c63",
    "test6": "04b52cec8c53b7e73c699a37dfc3d24cbac17f09",
    "test7": "fed87446552c971fae998a81645e497f5df26be8",
    "test8": "4c71299a514e23b766111a067b31d32e9c914552",
    "test9": "6d6554ca419e88ea2ff410317964154640c25ed8",
    "test10": "e37bcee24de1ed83965e38d22e9629faac06d0cf",
    "test11": "19acbe86788a682d57bfe3f7f1867f44b331f387",
    "test12": "334fe75105e966ed2fce2938efdcaf9244f1d5fd",
}
_FIELDS = ("relation", *SIDES)
Splits = dict[str, list[Example]]


class PropositionalLogic(datasets.Builder):
    """Logical inference, by Samuel Bowman, Christopher Manning and Christopher Potts."""

    HOMEPAGE, LICENSE = "https://github.com/yikangshen/Ordered-Memory", "MIT"
    FEATURES: ClassVar = {name: tfds.features.Text() for name in _FIELDS}

    def rows_by_split(self, manager: datasets.DownloadManager) -> dict[str, datasets.Rows]:
        """Downloads a file for each split and number of operators."""
        paths: dict[str, list[Path]] = {"train": [], "test": []}
        for name, git_hash in GIT_HASHES.items():
            path = datasets.download(manager, f"{URL}/{name}", "git", git_hash)
            paths[name.rstrip("0123456789")].append(path)
        return {split: _rows_in(files) for split, files in paths.items()}


def dataset(source: str, wanted: Collection[str]) -> datasets.Dataset[Splits]:
    """For `--data=paper`, and for any prepared data set with these features."""

    def read_split(place: str, rows: datasets.Rows) -> list[Example]:
        fields = ({name: row[name].decode() for name in _FIELDS} for row in rows)
        records = (Record(f"{place}, row {number}", row) for number, row in enumerate(fields, 1))
        return to_examples(records, place)

    def read(builder: tfds.core.DatasetBuilder) -> Splits:
        splits = datasets.records_by_split(builder, wanted)
        return {name: read_split(f"{source}, split {name}", rows) for name, rows in splits.items()}

    names, features = "train0 to train6 and test0 to test12", "the texts relation, left and right"
    advice = f"Fetch {names} from {URL}/ yourself, and pass their folder as --data"
    return datasets.Dataset(PropositionalLogic, read, features, "logic set", advice)


def _rows_in(paths: Sequence[Path]) -> datasets.Rows:
    for formulas, label in (example for path in paths for example in read_examples(path)):
        texts = (" ".join(words(tokens)) for tokens in formulas)
        yield dict(zip(_FIELDS, (RELATIONS[label], *texts), strict=True))
