"""The paper's corpus as a TFDS data set, prepared and read without TensorFlow."""

from typing import ClassVar

import tensorflow_datasets as tfds

from l3_jax.strings.tasks import Task
from launch.data import datasets
from launch.data.files import JsonObject
from launch.data.splits import by_split
from launch.tasks.strings.task_files import parse_record, read_tasks

URL = "https://raw.githubusercontent.com/jacobandreas/l3/e1748ef42f37d3eff090223e413465440b2daa12/data/re2/corpus.json"
SHA256 = "33ab7faf302a84813f57ad12273f1d6307eed1ec612c0d57b8ba21494e84ec29"
_LISTS = ("inputs", "outputs", "descriptions")


class L3StringEditing(datasets.Builder):
    """Word pairs from the generator of Andreas, Klein and Levine, described by crowd workers."""

    HOMEPAGE, LICENSE = "https://github.com/jacobandreas/l3", "Apache-2.0"
    FEATURES: ClassVar = {
        **{name: tfds.features.Sequence(tfds.features.Text()) for name in _LISTS},
        "rule": tfds.features.Text(),
    }

    def rows_by_split(self, manager: datasets.DownloadManager) -> dict[str, datasets.Rows]:
        """Downloads the authors' corpus.json."""
        splits = read_tasks(datasets.download(manager, URL, "sha256", SHA256))
        return {name: map(_as_row, tasks) for name, tasks in splits.items()}


def dataset() -> datasets.Dataset[dict[str, list[Task]]]:
    """For `--data=paper`, and for any prepared data set with these features."""
    advice = f"Fetch {URL} yourself and pass its path as --data"
    return datasets.Dataset(L3StringEditing, _read, "inputs and outputs as text", "corpus", advice)


def _as_row(task: Task) -> JsonObject:
    lists = *zip(*task.pairs, strict=True), task.descriptions
    return {**dict(zip(_LISTS, lists, strict=True)), "rule": task.rule}


def _read(builder: tfds.core.DatasetBuilder) -> dict[str, list[Task]]:
    def task_of(row: JsonObject, split: str) -> tuple[str, Task]:
        pairs = zip(row["inputs"], row["outputs"], strict=True)
        examples = [[word.decode(), output.decode()] for word, output in pairs]
        descriptions = [text.decode() for text in row.get("descriptions", ())]
        facts = {"rule": row.get("rule", b"").decode(), "split": split}
        return parse_record({"examples": examples, "descriptions": descriptions, **facts})

    sources = builder.as_data_source()
    return by_split([task_of(row, split) for split in sources for row in sources[split]])
