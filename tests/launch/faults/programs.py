"""Each `paper` preset's programs, traced for any devices without running them."""

import math
import tempfile
from pathlib import Path
from unittest import mock

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from launch import configs
from launch.runtime import devices as runtime
from launch.runtime.batching import Batching
from launch.tasks.listops import experiment as listops
from launch.tasks.navigation import experiment as navigation
from launch.tasks.shapes import experiment as shapes
from launch.tasks.shapes.features import FrontEnd
from launch.tasks.strings import experiment as strings
from launch.tasks.text import experiment as text
from launch.tasks.trees import predictor
from launch.tasks.trees.flags import TrainingFlags
from launch.training import stepping
from tests.launch.faults.tasks import data_flags

_GENERATED = {"strings": strings, "shapes": shapes, "navigation": navigation, "listops": listops}
_VGG = FrontEnd(lambda images: np.zeros((len(images), 3, 3, 512)))  # its features' shape


def size_of(tree):
    return sum(np.size(leaf) for leaf in jax.tree.leaves(tree))


def paper_experiment(task, chips, words):
    """On little data. The batch is rounded up to a multiple of the chips."""
    config = configs.load(f"{task}/paper")
    config.batch_size = chips * math.ceil(config.batch_size / chips)
    if task in _GENERATED:
        sizes = {"train_tasks": 20, "val_tasks": 2, "test_tasks": 2}
        sizes |= {"train_size": 500, "val_size": 64, "test_size": 1, "maps": 20}
        config.data.update({name: size for name, size in sizes.items() if name in config.data})
        with mock.patch.object(shapes, "open_front_end", lambda _: _VGG):
            return config, _GENERATED[task].make_experiment(config, TrainingFlags(data="generated"))
    vectors = "".join(f"w{number}{' 0.5' * 300}\n" for number in range(9))
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).joinpath("glove.txt").write_text(vectors)
        config.vectors.source, config.batches.ends = str(folder / "glove.txt"), (64,)
        source = data_flags(task, folder, words)[0].removeprefix("--data=")
        return config, text.make_experiment(config, TrainingFlags(data=source))


def programs(task, devices, precision="default", words=40):
    """The training step on the largest batch, and the search or the parser that validates."""
    with mock.patch.object(runtime, "is_accelerator", lambda: True):
        config, experiment = paper_experiment(task, len(devices), words)
    mesh = Mesh(np.array(devices), ("data",))
    whole, split = NamedSharding(mesh, PartitionSpec()), NamedSharding(mesh, PartitionSpec("data"))

    def abstract(tree, sharding):
        return jax.tree.map(
            lambda x: jax.ShapeDtypeStruct(x.shape, x.dtype, sharding=sharding), tree
        )

    key, step = jax.random.key(0), np.int32(1)
    state = jax.eval_shape(experiment.init, key)
    batches = [stepping.draw_batch(experiment, 0, number) for number in range(1, 60)]
    batch = max(batches, key=size_of)
    update = stepping.jit_update(experiment, split, precision)
    rest = abstract(batch, split), *abstract((key, step), whole)
    yield "step", update.trace(abstract(state, whole), *rest)

    class Caught(Exception):
        pass

    def catch(batching, function, items):
        raise Caught(function, max(items, key=size_of), batching.size // jax.device_count())

    fullest = mock.patch.object(predictor, "_SHORTEST_PADDING", 128)  # the most tokens at once
    with mock.patch.multiple(Batching, map=catch, stream=catch), fullest:
        try:
            experiment.evaluate(
                jax.tree.map(lambda x: np.zeros(x.shape, x.dtype), state["params"]), "test"
            )
        except Caught as caught:
            function, item, on_a_cpu = caught.args
    is_parser = function.func is predictor._predict
    rows = (config.eval_batch_size or (64 if is_parser else on_a_cpu)) * len(devices)
    items = jax.tree.map(lambda leaf: np.broadcast_to(leaf, (rows, *leaf.shape)), item)
    given = [
        abstract(argument, whole) if isinstance(argument, dict | jax.Array) else argument
        for argument in function.args
    ]
    yield "search", function.func.trace(*given, abstract(items, split))
