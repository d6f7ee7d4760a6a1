"""One of two hosts with two devices each. The first prints what both have seen."""

import argparse
import importlib.util
import json
import os
from pathlib import Path

import jax
import numpy as np
import tensorflow_datasets as tfds
from tensorflow_datasets.core import constants

from launch.data import datasets
from launch.runtime import devices, hosts
from launch.training import stepping
from launch.training.experiment import Experiment


class Numbers(tfds.core.GeneratorBasedBuilder):
    VERSION = tfds.core.Version("1.0.0")
    has_generated = False

    def _info(self):
        features = tfds.features.FeaturesDict({"number": np.int64})
        return tfds.core.DatasetInfo(builder=self, features=features, disable_shuffling=True)

    def _split_generators(self, dl_manager):
        self.has_generated = True
        return {"train": self._generate_examples()}

    def _generate_examples(self):
        return ((number, {"number": number}) for number in range(3))


def read_data(folder):
    def read(builder):
        splits = datasets.records_by_split(builder, ["train"])
        rows = {name: [int(row["number"]) for row in rows] for name, rows in splits.items()}
        return {"rows": rows, "prepared": builder.has_generated}

    constants.DATA_DIR = str(folder)
    return datasets.Dataset(Numbers, read, "number", "numbers").read_published()


def is_cached(folder):
    os.environ.pop("JAX_COMPILATION_CACHE_DIR", None)
    os.environ["XDG_CACHE_HOME"] = str(folder)
    jax.config.update("jax_enable_compilation_cache", True)
    devices.use_compilation_cache()
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
    jax.jit(lambda x: x + 1)(np.ones(3))
    return hosts.from_first(any(devices.cache_folder().glob("jit__lambda*")))


def weights_after_a_drift():
    """A batch of 2 on 4 devices, of which the second and the fourth are spare, and off by 1."""
    copies = [
        jax.device_put(np.float32(10 + index), device)
        for index, device in enumerate(jax.local_devices())
    ]
    weight = jax.make_array_from_single_device_arrays((), devices.replicated(), copies)

    def update(state, batch, key):
        return {"params": {"weight": state["params"]["weight"] + batch.mean()}}, {}

    experiment = Experiment(None, lambda rng: np.ones(2, np.float32), update, None, 1, {}, "")
    state, _ = stepping.make_step(experiment, 0, rows=2)({"params": {"weight": weight}}, 1)
    return [float(shard.data) for shard in state["params"]["weight"].addressable_shards]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--coordinator")
    parser.add_argument("--host_count", type=int)
    parser.add_argument("--host_index", type=int)
    args = parser.parse_args()
    with hosts.joined("sharing", args.coordinator, args.host_count, args.host_index, 120):
        seen = {"weights": weights_after_a_drift()}
        for kind, name in {"shared": "both", "apart": str(args.host_index)}.items():
            seen[kind] = {"cached": is_cached(args.folder / name)}
            if importlib.util.find_spec("array_record"):
                seen[kind] |= read_data(args.folder / name / "data")
        print(json.dumps(hosts.gather(seen)))


if __name__ == "__main__":
    main()
