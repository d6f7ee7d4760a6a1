"""Our regeneration of the paper's lost data set, as a TFDS data set."""

from collections.abc import Collection
from typing import ClassVar

import numpy as np
import tensorflow_datasets as tfds

from l3_jax.shapes.generator import IMAGES, generate_tasks
from l3_jax.shapes.rendering import SIDE
from l3_jax.shapes.tasks import Tasks
from launch.data import datasets
from launch.tasks.shapes.task_files import checked

SIZES = {"train": 9000, "val": 1000, "test": 1000}


class L3Shapeworld(datasets.Builder):
    """Few-shot ShapeWorld with the parameters of Andreas, Klein and Levine, regenerated."""

    LICENSE = "Apache-2.0"
    FEATURES: ClassVar = {
        # The examples, then the query.
        "images": tfds.features.Tensor(
            shape=(IMAGES, SIDE, SIDE, 3), dtype=np.uint8, encoding="bytes"
        ),
        "label": tfds.features.ClassLabel(num_classes=2),
        "caption": tfds.features.Text(),
    }

    def rows_by_split(self, manager: datasets.DownloadManager) -> dict[str, datasets.Rows]:
        """Generates each split when it is written."""

        def rows(split: str) -> datasets.Rows:
            for images, label, caption in zip(*generate_tasks(split, SIZES[split]), strict=True):
                yield {"images": images, "label": int(label), "caption": caption}

        return {split: rows(split) for split in SIZES}


def dataset(source: str, wanted: Collection[str]) -> datasets.Dataset[dict[str, Tasks]]:
    """For `--data=paper`, and for any prepared data set with these features."""

    def read_split(records: datasets.Rows) -> Tasks:
        rows = list(records)
        images = np.array([row["images"] for row in rows])
        if images.shape[2:] != (SIDE, SIDE, 3) or images.dtype != np.uint8:
            raise ValueError(f"images must be bytes of shape (examples + 1, {SIDE}, {SIDE}, 3)")
        captions = [row.get("caption", b"").decode() for row in rows]
        return checked(
            Tasks(images, np.array([row["label"] == 1 for row in rows]), captions), source
        )

    def read(builder: tfds.core.DatasetBuilder) -> dict[str, Tasks]:
        splits = datasets.records_by_split(builder, wanted)
        return {split: read_split(rows) for split, rows in splits.items()}

    return datasets.Dataset(L3Shapeworld, read, "images and label", "data set")
