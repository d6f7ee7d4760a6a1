"""The paper's corpus as a TFDS data set, prepared and read without TensorFlow."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import tensorflow_datasets as tfds
from tensorflow_datasets.core.download import checksums

from l3_jax.strings.tasks import Task
from launch.data import datasets
from launch.tasks.strings.task_files import parse_record, read_tasks

URL = "https://raw.githubusercontent.com/jacobandreas/l3/e1748ef42f37d3eff090223e413465440b2daa12/data/re2/corpus.json"
SIZE = 18_508_908
SHA256 = "33ab7faf302a84813f57ad12273f1d6307eed1ec612c0d57b8ba21494e84ec29"


class L3StringEditing(tfds.core.GeneratorBasedBuilder):
    """Word pairs from the generator of Andreas, Klein and Levine, described by crowd workers."""

    VERSION = tfds.core.Version("1.0.0")

    @property
    def url_infos(self) -> dict[str, checksums.UrlInfo]:
        return {
            URL: checksums.UrlInfo(
                size=tfds.core.utils.Size(SIZE), checksum=SHA256, filename="corpus.json"
            )
        }

    def _info(self) -> tfds.core.DatasetInfo:
        texts = tfds.features.Sequence(tfds.features.Text())
        return tfds.core.DatasetInfo(
            builder=self,
            description=self.__doc__,
            homepage="https://github.com/jacobandreas/l3",
            license="Apache-2.0",
            disable_shuffling=True,
            features=tfds.features.FeaturesDict(
                {
                    "inputs": texts,
                    "outputs": texts,
                    "descriptions": texts,
                    "rule": tfds.features.Text(),
                }
            ),
        )

    def _split_generators(self, dl_manager: tfds.download.DownloadManager) -> dict[str, Any]:
        splits = read_tasks(Path(dl_manager.download(URL)))
        return {name: self._generate_examples(tasks) for name, tasks in splits.items()}

    def _generate_examples(self, tasks: Sequence[Task]) -> Iterator[tuple[int, dict[str, Any]]]:
        for number, task in enumerate(tasks):
            inputs, outputs = zip(*task.pairs, strict=True)
            yield (
                number,
                {
                    "inputs": inputs,
                    "outputs": outputs,
                    "descriptions": task.descriptions,
                    "rule": task.rule,
                },
            )


def dataset() -> datasets.Dataset[dict[str, list[Task]]]:
    advice = f"Fetch {URL} yourself and pass its path as --data"
    features = "inputs and outputs as text"
    return datasets.Dataset(L3StringEditing, _read, features, "corpus", advice, has_checksums=True)


def _read(builder: tfds.core.DatasetBuilder) -> dict[str, list[Task]]:
    splits: dict[str, list[Task]] = {}
    for name, rows in builder.as_data_source().items():
        for row in rows:
            pairs = zip(row["inputs"], row["outputs"], strict=True)
            split, task = parse_record(
                {
                    "examples": [[word.decode(), output.decode()] for word, output in pairs],
                    "descriptions": [text.decode() for text in row.get("descriptions", ())],
                    "rule": row.get("rule", b"").decode(),
                    "split": name,
                }
            )
            splits.setdefault(str(split), []).append(task)
    return splits
