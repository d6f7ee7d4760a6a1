"""The official archives as TFDS data sets, and any prepared data set as records."""

from collections.abc import Collection, Iterator
from typing import Any, ClassVar

import tensorflow_datasets as tfds

from launch.data import datasets
from launch.data.files import JsonObject
from launch.data.folders import split_named
from launch.runtime.errors import UserError
from launch.sheets.layouts import Layout
from launch.sheets.records import Record, from_mapping
from launch.tasks.text import corpora
from launch.tasks.text.files import TREE, Reading, read_splits
from launch.tasks.text.records import PAIRS, SENTENCES


class _OfficialArchive(datasets.Builder):
    """Keeps the archive's fields as text, and so its rows with no gold label too."""

    TASK: ClassVar[str]
    LAYOUT: ClassVar[Layout] = PAIRS
    FEATURES: ClassVar = {name: tfds.features.Text() for name in PAIRS.all[:-1]}

    def rows_by_split(self, manager: datasets.DownloadManager) -> dict[str, datasets.Rows]:
        """Downloads the archive."""
        _, url, algorithm, digest = corpora.ARCHIVES[self.TASK]
        path = datasets.download(manager, url, algorithm, digest)
        splits = read_splits(path, Reading(self.LAYOUT), ("train", "val", "test", "mismatched"))
        return {split: map(self._as_row, records) for split, records in splits.items()}

    def _as_row(self, record: Record) -> JsonObject:
        return {name: record.fields.get(name, "") for name in self.FEATURES}


class SstTrees(_OfficialArchive):
    """The Stanford Sentiment Treebank (Socher et al. 2013)."""

    TASK, LAYOUT = "sst5", SENTENCES
    FEATURES: ClassVar = {TREE: tfds.features.Text()}


class SnliPairs(_OfficialArchive):
    """The Stanford Natural Language Inference corpus (Bowman et al. 2015)."""

    TASK = "snli"


class MultinliPairs(_OfficialArchive):
    """The Multi-Genre Natural Language Inference corpus (Williams, Nangia and Bowman 2018)."""

    TASK = "multinli"


_BUILDERS: dict[str, type[_OfficialArchive]] = {
    "sst2": SstTrees,
    "sst5": SstTrees,
    "snli": SnliPairs,
    "multinli": MultinliPairs,
}


def dataset(
    source: str, task: str, layout: Layout, wanted: Collection[str]
) -> datasets.Dataset[dict[str, list[Record]]]:
    """For `--data=paper`, and for any prepared data set that has the layout's columns."""

    def records(builder: tfds.core.DatasetBuilder, split: str) -> Iterator[Record]:
        features = builder.info.features

        def plain(name: str, value: Any) -> Any:
            if isinstance(features[name], tfds.features.ClassLabel):
                return features[name].int2str(value) if value >= 0 else None
            return value.decode() if isinstance(value, bytes) else str(value)

        for number, row in enumerate(builder.as_data_source(split), 1):
            values = {name: plain(name, value) for name, value in row.items()}
            yield from_mapping(values, layout, f"{source}, split {split}, row {number}")

    def read(builder: tfds.core.DatasetBuilder) -> dict[str, list[Record]]:
        found: dict[str, list[Record]] = {}
        for name in builder.info.splits:
            if not (split := split_named(name)) or split in found:
                raise UserError(f"{source}: cannot tell what the split {name} is for")
            found[split] = list(records(builder, name)) if split in wanted else []
        return found

    builder = _BUILDERS.get(task, SstTrees)  # the task `text` reads only prepared data sets
    archive = corpora.ARCHIVES[builder.TASK]
    advice = f"Fetch {archive.url} yourself, and pass it as --data={archive.url.rpartition('/')[2]}"
    return datasets.Dataset(builder, read, "text and a label", archive.title, advice)
