"""The official archives as TFDS data sets, and any prepared data set as records."""

import hashlib
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any, ClassVar

import tensorflow_datasets as tfds

from launch.data import datasets
from launch.data.folders import split_named
from launch.data.records import Record, from_mapping
from launch.data.tables import Layout
from launch.runtime.errors import UserError
from launch.tasks.text import corpora
from launch.tasks.text.files import TREE, Reading, read_splits
from launch.tasks.text.records import PAIRS, SENTENCES


class _OfficialArchive(tfds.core.GeneratorBasedBuilder):
    """Keeps the archive's fields as text, and so its rows with no gold label too."""

    VERSION = tfds.core.Version("1.0.0")
    TASK: ClassVar[str]
    LAYOUT: ClassVar[Layout] = PAIRS
    FIELDS: ClassVar[tuple[str, ...]] = PAIRS.all[:-1]

    def _info(self) -> tfds.core.DatasetInfo:
        return tfds.core.DatasetInfo(
            builder=self,
            description=self.__doc__,
            homepage=corpora.ARCHIVES[self.TASK].url,
            disable_shuffling=True,
            features=tfds.features.FeaturesDict(
                {name: tfds.features.Text() for name in self.FIELDS}
            ),
        )

    def _split_generators(self, dl_manager: tfds.download.DownloadManager) -> dict[str, Any]:
        archive = corpora.ARCHIVES[self.TASK]
        path = Path(dl_manager.download(archive.url))
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, archive.algorithm).hexdigest()
        if digest != archive.digest:
            path.unlink()
            raise UserError(
                f"the downloaded {archive.title} is damaged: its hash is wrong. {_advice(archive)}"
            )
        splits = read_splits(path, Reading(self.LAYOUT), ("train", "val", "test", "mismatched"))
        return {split: self._generate_examples(records) for split, records in splits.items()}

    def _generate_examples(self, records: Iterable[Record]) -> Iterator[tuple[int, dict[str, str]]]:
        for number, record in enumerate(records):
            yield number, {name: record.fields.get(name, "") for name in self.FIELDS}


class SstTrees(_OfficialArchive):
    """The Stanford Sentiment Treebank (Socher et al. 2013)."""

    TASK, LAYOUT, FIELDS = "sst5", SENTENCES, (TREE,)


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
    return datasets.Dataset(builder, read, "text and a label", archive.title, _advice(archive))


def _advice(archive: corpora.Archive) -> str:
    name = archive.url.rpartition("/")[2]
    return f"Fetch {archive.url} yourself, and pass it as --data={name}"
