"""Our regeneration of the paper's lost data set, as a TFDS data set."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import tensorflow_datasets as tfds

from l3_jax.shapes.generator import IMAGES, generate_tasks
from l3_jax.shapes.rendering import SIDE
from l3_jax.shapes.tasks import Tasks
from launch.data import datasets
from launch.tasks.shapes.task_files import checked

SIZES = {"train": 9000, "val": 1000, "test": 1000}


class L3Shapeworld(tfds.core.GeneratorBasedBuilder):
    """Few-shot ShapeWorld with the parameters of Andreas, Klein and Levine, regenerated."""

    VERSION = tfds.core.Version("1.0.0")

    def _info(self) -> tfds.core.DatasetInfo:
        images = tfds.features.Tensor(
            shape=(IMAGES, SIDE, SIDE, 3), dtype=np.uint8, encoding="bytes"
        )
        return tfds.core.DatasetInfo(
            builder=self,
            description=self.__doc__,
            license="Apache-2.0",
            disable_shuffling=True,
            features=tfds.features.FeaturesDict(
                {
                    "images": images,  # the examples, then the query
                    "label": tfds.features.ClassLabel(num_classes=2),
                    "caption": tfds.features.Text(),
                }
            ),
        )

    def _split_generators(self, dl_manager: tfds.download.DownloadManager) -> dict[str, Any]:
        return {split: self._generate_examples(split) for split in SIZES}

    def _generate_examples(self, split: str) -> Iterator[tuple[int, dict[str, Any]]]:
        tasks = generate_tasks(split, SIZES[split])
        for number, (images, label, caption) in enumerate(zip(*tasks, strict=True)):
            yield number, {"images": images, "label": int(label), "caption": caption}


def dataset(source: str, wanted: Collection[str]) -> datasets.Dataset[dict[str, Tasks]]:

    def read_split(records: Any) -> Tasks:
        rows = list(records)
        images = np.array([row["images"] for row in rows])
        if images.shape[2:] != (SIDE, SIDE, 3) or images.dtype != np.uint8:
            raise ValueError(f"images must be bytes of shape (examples + 1, {SIDE}, {SIDE}, 3)")
        captions = [row.get("caption", b"").decode() for row in rows]
        return checked(
            Tasks(images, np.array([row["label"] == 1 for row in rows]), captions), source
        )

    def read(builder: tfds.core.DatasetBuilder) -> dict[str, Tasks]:
        splits = datasets.records_by_split(builder)
        return {split: read_split(rows) for split, rows in splits.items() if split in wanted}

    return datasets.Dataset(L3Shapeworld, read, "images and label", "data set")
